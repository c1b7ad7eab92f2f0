#!/usr/bin/env bash
# Runs every test that this machine can, and ends by saying which it could not.
set -euo pipefail
cd "$(dirname "$0")/.."

skips=()
not_run=()

# Leaves out the tests whose path holds FILTER unless every PROGRAM can be had.
needs() {
  local filter=$1 missing
  shift
  scripts/tools.sh install "$@" || true
  missing=$(scripts/tools.sh missing "$@" | xargs)
  if [[ -n $missing ]]; then
    skips+=(--skip "$filter")
    not_run+=("tests named *$filter*, for want of: $missing")
  fi
}

control_plane=(etcd kube-apiserver kubectl)
needs cluster:: "${control_plane[@]}"
needs production:: "${control_plane[@]}" kube-controller-manager helm kustomize prometheus
needs with_tools:: "${control_plane[@]}" kustomize opa curl openssl
needs flux flux
needs prometheus prometheus
needs promtool promtool

status=0
if ((${#not_run[@]} > 0)) && [[ ${CI:-} == true ]]; then
  status=1
fi

# The corpus is other people's data, so no checkout has it: its absence fails nothing.
if [[ -z ${ROLEGATE_CORPUS:-} ]]; then
  skips+=(--skip corpus)
  not_run+=("tests named *corpus*: ROLEGATE_CORPUS does not name a folder of vendor objects")
fi

cargo test --locked --lib || status=1
cargo test --locked --doc || status=1
# The odd expansion lets bash 3.2 take an empty array.
cargo test --locked --test suite -- ${skips[@]+"${skips[@]}"} || status=1

if ((${#not_run[@]} > 0)); then
  echo "NOT RUN:"
  printf '  %s\n' "${not_run[@]}"
  echo "With micromamba, mamba or conda on PATH, 'make test' fetches every program but promtool, curl and openssl."
  echo "Or put them on PATH or in KUBEBUILDER_ASSETS. See docs/development.md. With CI=true a missing one is a failure."
fi
exit "$status"
