#!/usr/bin/env bash
# Builds the images of the test with buildah, and writes them as archives into $E2E_WORK/images.
# run.sh starts it in namespaces of its own, with no network.
set -euo pipefail
(($$ == 1)) || { echo "Run this through 'make e2e'." >&2; exit 2; }

# buildah keeps its cache mounts under TMPDIR. Everything else that it stores goes away with these namespaces.
export TMPDIR=$E2E_CACHE
mount -t tmpfs tmpfs /run
mount -t tmpfs tmpfs /var/lib
work=/var/lib/e2e
mkdir "$work"
echo '{"default": [{"type": "insecureAcceptAnything"}]}' > "$work/policy.json"
# buildah does not start without its network helper, although these builds use no network.
CONTAINERS_HELPER_BINARY_DIR=$(dirname "$(scripts/tools.sh path netavark)")
export CONTAINERS_HELPER_BINARY_DIR
policy=(--signature-policy "$work/policy.json")

buildah() {
  nice -n 15 "$(scripts/tools.sh path buildah)" --root "$work/storage" --runroot "$work/run" --storage-driver vfs "$@"
}

# By default buildah asks for higher limits than this process may have.
limits=(--ulimit "nofile=1024:1024" --ulimit "nproc=4096:4096")

# build NAME FOLDER [FLAG...]
build() {
  buildah build "${policy[@]}" "${limits[@]}" --isolation chroot --pull=never --tag "localhost/$1" "${@:3}" "$2"
}

# save NAME FILE
save() {
  rm -f "$work/image.tar"
  buildah push "${policy[@]}" --quiet "localhost/$1" "docker-archive:$work/image.tar:localhost/$1"
  mv "$work/image.tar" "$2"
}

# The stand-in for the Rust image is nearly empty. This machine's compilers and crates are mounted into it.
cargo_home=${CARGO_HOME:-$HOME/.cargo}
toolchain=$(rustc --print sysroot)
volumes=()
for folder in /usr /etc/alternatives "$toolchain" "$cargo_home"; do
  [[ ! -d $folder ]] || volumes+=(--volume "$folder:$folder:ro")
done
mkdir -p "$work/builder/root/tmp"
for folder in bin lib lib64; do
  ln -s "usr/$folder" "$work/builder/root/$folder"
done
cat > "$work/builder/Dockerfile" << END
FROM scratch
COPY root /
ENV PATH=$toolchain/bin:/usr/bin CARGO_HOME=$cargo_home CARGO_NET_OFFLINE=true
END
build builder "$work/builder" --quiet

# build_rolegate VERSION FOLDER PROFILE FILE
build_rolegate() {
  build "rolegate:$1" "$2" --file Dockerfile "${volumes[@]}" \
    --build-arg BUILD_IMAGE=localhost/builder --build-arg "CARGO_PROFILE=$3"
  save "rolegate:$1" "$4"
}

# The previous release never changes, so its image is built once. Its own Dockerfile cannot take a local base image.
previous=$E2E_CACHE/$PREVIOUS_COMMIT.tar
[[ -f $previous ]] || build_rolegate "$PREVIOUS_VERSION" "$E2E_WORK/previous" dev "$previous"
cp "$previous" "$E2E_WORK/images"
build_rolegate "$VERSION" . "$E2E_PROFILE" "$E2E_WORK/images/current.tar"

# Every pod has a sandbox container, which only has to sleep.
mkdir "$work/pause"
cc -static -x c -o "$work/pause/pause" - <<< $'#include <unistd.h>\nint main(void) { return pause(); }'
printf '%s\n' 'FROM scratch' 'COPY pause /' 'USER 65535' 'ENTRYPOINT ["/pause"]' > "$work/pause/Dockerfile"
build pause:1 "$work/pause" --quiet
save pause:1 "$E2E_WORK/images/pause.tar"
