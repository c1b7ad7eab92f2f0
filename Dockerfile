FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo build --release --locked --bin rolegate \
 && scripts/image-root.sh target/release/rolegate /image

FROM scratch
COPY --from=build /image /
# Numeric, so that the kubelet can check runAsNonRoot.
USER 65532:65532
EXPOSE 9443 9090
ENTRYPOINT ["/rolegate"]
CMD ["--help"]
