#!/usr/bin/env bash
# Writes everything that the image holds into a folder: the binary, the libraries that it loads, and its user.
set -euo pipefail

binary=${1:?usage: image-root.sh BINARY FOLDER}
root=${2:?usage: image-root.sh BINARY FOLDER}

install -D --mode=755 "$binary" "$root/rolegate"
ldd "$binary" | grep -o '/[^ ]*' | while read -r library; do
  install -D --mode=755 "$library" "$root$library"
done

# The kubelet passes on only the image's user id. Without this entry, containerd would use group 0.
mkdir -p "$root/etc"
echo 'rolegate:x:65532:65532::/:/rolegate' > "$root/etc/passwd"
