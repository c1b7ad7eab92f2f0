#!/usr/bin/env bash
# Runs every test that this machine can run. At the end, it lists the tests that were left out, and why.
set -euo pipefail
cd "$(dirname "$0")/.."

skips=()
not_run=()

# leave_out FILTER REASON: skips the tests that have FILTER in their path.
leave_out() {
  skips+=(--skip "$1")
  not_run+=("tests named *$1*: $2")
}

# needs FILTER PROGRAM...: installs the programs, and skips the tests if one cannot be installed.
needs() {
  local filter=$1 missing
  shift
  scripts/tools.sh install "$@" || true
  missing=$(scripts/tools.sh missing "$@" | xargs)
  [[ -z $missing ]] || leave_out "$filter" "these programs are missing: $missing"
}

control_plane=(etcd kube-apiserver kubectl)
needs cluster:: "${control_plane[@]}"
needs production:: "${control_plane[@]}" kube-controller-manager helm kustomize prometheus jq
needs with_tools:: "${control_plane[@]}" helm kustomize opa curl openssl git
needs flux flux
needs prometheus prometheus
needs promtool promtool
needs user_namespace unshare nsenter ip curl

unshare --map-root-user --mount --net true 2> /dev/null ||
  leave_out user_namespace "this machine does not let this user create user namespaces"

descriptors=8192
[[ $(ulimit -Sn) == unlimited ]] || (($(ulimit -Sn) >= descriptors)) || ulimit -Sn $descriptors 2> /dev/null ||
  leave_out many_descriptors "they need $descriptors open files, and the hard limit is $(ulimit -Hn)"

status=0
if ((${#not_run[@]} > 0)) && [[ ${CI:-} == true ]]; then
  status=1
fi

# The corpus is the vendors' data and is not part of the repository, so it is not an error if it is missing.
if [[ -z ${ROLEGATE_CORPUS:-} && -d ../shared/corpus ]]; then
  export ROLEGATE_CORPUS=../shared/corpus
fi
[[ -n ${ROLEGATE_CORPUS:-} ]] || leave_out corpus "ROLEGATE_CORPUS does not name a folder of vendor objects"

cargo test --locked --lib || status=1
cargo test --locked --doc || status=1
# bash 3.2 needs this form to expand an empty array.
cargo test --locked --test suite -- ${skips[@]+"${skips[@]}"} || status=1

if ((${#not_run[@]} > 0)); then
  echo "NOT RUN:"
  printf '  %s\n' "${not_run[@]}"
  echo "docs/development.md says how to run them. With CI=true, leaving out any but the corpus tests is a failure."
fi
exit "$status"
