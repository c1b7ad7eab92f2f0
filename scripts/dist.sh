#!/usr/bin/env bash
# Writes the files of a release into a folder: an archive of the binary, the packaged chart, and their checksums.
set -euo pipefail

binary=${1:?usage: dist.sh BINARY FOLDER}
out=${2:?usage: dist.sh BINARY FOLDER}
project=$(dirname "$0")/..

version=$("$binary" --version | cut -d ' ' -f 2)
# The processor is named as in a container platform, such as linux/amd64.
name=rolegate-$version-$(uname -s | tr '[:upper:]' '[:lower:]')-$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/$name/completions" "$out"
cp "$binary" "$work/$name/rolegate"
cp "$project/LICENSE" "$work/$name"
"$binary" completions bash > "$work/$name/completions/rolegate.bash"
"$binary" completions zsh > "$work/$name/completions/_rolegate"
"$binary" completions fish > "$work/$name/completions/rolegate.fish"
tar -C "$work" --owner=0 --group=0 --numeric-owner --mode=a+rX -czf "$out/$name.tar.gz" "$name"

"$project/scripts/tools.sh" run helm package "$project/manifests/chart" --destination "$out" > /dev/null

# Archives that were built on other machines and copied here are listed too.
cd "$out"
sha256sum "rolegate-$version"-*.tar.gz "rolegate-$version.tgz" | tee SHA256SUMS
