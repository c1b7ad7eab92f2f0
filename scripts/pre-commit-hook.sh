#!/usr/bin/env bash
# The pre-commit hook `rolegate`. pre-commit's own support for Rust ignores Cargo.lock, so this script does the build.
set -euo pipefail

project=$(cd "$(dirname "$0")/.." && pwd)
# Only the first run compiles. Link-time optimization would make that run minutes longer.
(cd "$project" && cargo build --quiet --locked --release --target-dir target \
  --config profile.release.lto=false --config profile.release.codegen-units=16)
exec "$project/target/release/rolegate" check "$@"
