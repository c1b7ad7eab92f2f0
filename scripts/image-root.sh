#!/usr/bin/env bash
# Lays out the image's whole file system in a folder: the binary and the libraries that it loads.
# The Dockerfile and the tests both use it, so the tests run the root that ships.
set -euo pipefail

binary=${1:?usage: image-root.sh BINARY FOLDER}
root=${2:?usage: image-root.sh BINARY FOLDER}

install -D --mode=755 "$binary" "$root/rolegate"
ldd "$binary" | grep -o '/[^ ]*' | while read -r library; do
  install -D --mode=755 "$library" "$root$library"
done
