#!/usr/bin/env bash
# The end-to-end test: builds the image, starts a cluster of one node, and installs, uses and upgrades the chart.
# Everything runs in private namespaces with no route out. docs/development.md says what the machine needs.
set -euo pipefail
cd "$(dirname "$0")/.."

VERSION=$(sed -n 's/^appVersion: //p' manifests/chart/Chart.yaml)
export VERSION PREVIOUS_VERSION=0.1.0 PREVIOUS_COMMIT=8be70d3 E2E_PROFILE=${CARGO_PROFILE:-dev} E2E_CACHE=$PWD/.tools/e2e
logs=target/e2e

# The node's users are these ids of the machine. They own nothing here, so the node cannot change the machine.
first_id=1900000000
id_count=70000

cannot_run() {
  echo "make e2e cannot run here: $1" >&2
  exit 2
}

[[ $(uname -s) == Linux ]] || cannot_run "it needs Linux"
((EUID == 0)) || cannot_run "it needs root, to give a user namespace $id_count ids"
node_programs=(etcd kube-apiserver kube-controller-manager kube-scheduler kubelet kubectl helm
  containerd containerd-shim-runc-v2 ctr runc)
scripts/tools.sh install "${node_programs[@]}" buildah netavark cni-bridge \
  unshare nsenter setpriv ip ps hostname openssl curl jq git cc cargo || cannot_run "a program is missing"
unshare --user --mount --net --pid --fork true || cannot_run "the kernel does not allow new namespaces"
git cat-file -e "$PREVIOUS_COMMIT^{commit}" || cannot_run "the upgrade test needs the Git history: git fetch --unshallow"

E2E_WORK=$(mktemp -d -t rolegate-e2e.XXXXXX)
export E2E_WORK
clean_up() {
  # If this script was interrupted, the namespaces still run. Their processes need a moment to end.
  local running
  for running in $(jobs -pr); do
    kill -KILL "$running" && sleep 2
  done
  rm -rf "$logs"
  if [[ -d $E2E_WORK/logs ]]; then
    mkdir -p target && cp -r "$E2E_WORK/logs" "$logs" && echo "The logs are in $logs."
  fi
  rm -rf "$E2E_WORK"
}
trap clean_up EXIT

# When the first process of a PID namespace ends, the kernel ends all the others, and their mounts go with them.
isolated=(setpriv --pdeathsig KILL unshare --mount --net --pid --uts --ipc --fork --kill-child --mount-proc)

echo "== Build the images"
mkdir -p "$E2E_CACHE" "$E2E_WORK"/{previous,images,bin,cni,logs}
git archive "$PREVIOUS_COMMIT" | tar -x -C "$E2E_WORK/previous"
cargo fetch --quiet --locked
cargo fetch --quiet --locked --manifest-path "$E2E_WORK/previous/Cargo.toml"
"${isolated[@]}" e2e/images.sh &
wait $!

# The node's users may be unable to read this checkout, so they get a copy of what they need.
for program in "${node_programs[@]}"; do
  cp "$(scripts/tools.sh path "$program")" "$E2E_WORK/bin"
done
cp "$(dirname "$(scripts/tools.sh path cni-bridge)")"/{bridge,host-local,loopback} "$E2E_WORK/cni"
cp -r e2e manifests "$E2E_WORK"
chown -R "$first_id:$first_id" "$E2E_WORK"

# A process makes the user namespace, and an open descriptor keeps it after that process has ended.
coproc unshare --user sh -c 'echo; read -r _'
read -r -u "${COPROC[0]}"
for map in uid_map gid_map; do
  echo "0 $first_id $id_count" > "/proc/$COPROC_PID/$map"
done
exec {users}< "/proc/$COPROC_PID/ns/user"
echo >&"${COPROC[1]}"
wait

env --ignore-environment --chdir="$E2E_WORK" PATH="$E2E_WORK/bin:$PATH" HOME="$E2E_WORK" \
  VERSION="$VERSION" PREVIOUS_VERSION="$PREVIOUS_VERSION" \
  nsenter --user="/proc/self/fd/$users" "${isolated[@]}" e2e/scenario.sh &
wait $!

echo "== Check that nothing is left behind"
if ps -e -o uid=,pid=,args= | awk -v first="$first_id" -v count="$id_count" '$1 >= first && $1 < first + count' | grep . ||
  grep -F "$E2E_WORK" /proc/self/mountinfo; then
  echo "FAILED: the processes or mounts above are left" >&2
  exit 1
fi
echo "The end-to-end test passed."
