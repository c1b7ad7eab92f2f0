# The image that compiles rolegate. Point it at your own mirror if Docker Hub cannot be reached.
ARG BUILD_IMAGE=docker.io/library/rust:1.95-bookworm

FROM $BUILD_IMAGE AS build
# The cargo profile. `dev` builds much faster, and makes a slow binary that is only good for tests.
ARG CARGO_PROFILE=release
ARG TARGETARCH
WORKDIR /src
COPY . .
# The cache can hold a build of another checkout with newer files, so `touch` makes cargo compile this one.
RUN --mount=type=cache,id=rolegate-$TARGETARCH,target=/cache,sharing=locked \
    touch src/lib.rs src/main.rs \
 && cargo install --locked --path . --profile "$CARGO_PROFILE" --target-dir /cache --root /installed \
 && scripts/image-root.sh /installed/bin/rolegate /image

FROM scratch
COPY --from=build /image /
# The user is a number, so that the kubelet can check runAsNonRoot.
USER 65532:65532
EXPOSE 9443 9090
ENTRYPOINT ["/rolegate"]
CMD ["--help"]
