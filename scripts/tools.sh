#!/usr/bin/env bash
# Finds the outside programs that the tests use, and installs the missing ones into .tools.
#
#   tools.sh install NAME...      Install what is missing. Fails if a program cannot be installed.
#   tools.sh missing NAME...      Print the names of the programs that are missing.
#   tools.sh path NAME            Print where a program is.
#   tools.sh run NAME [ARG...]    Install a program if it is missing, and run it.
#
# A program with a pinned version is never taken from PATH, so results do not depend on what the machine has.
# KUBEBUILDER_ASSETS can name a folder of programs to use instead.
# ROLEGATE_VERSIONS=oldest selects the oldest Kubernetes and Helm that are tested, whatever that folder holds.
set -euo pipefail

tools="$(cd "$(dirname "$0")/.." && pwd)/.tools"

case ${ROLEGATE_VERSIONS:-newest} in
  newest) kubernetes=1.34.3 helm=4.2.0 assets=${KUBEBUILDER_ASSETS:-} ;;
  oldest) kubernetes=1.29.4 helm=3.14.4 assets= ;;
  *)
    echo "ROLEGATE_VERSIONS must be newest or oldest, not $ROLEGATE_VERSIONS" >&2
    exit 2
    ;;
esac

# Sets `origin`, `package`, and `file`, which is where the program is once it is installed.
describe() {
  origin=conda
  case $1 in
    etcd) package=etcd=3.4.16 ;;
    kube-apiserver | kube-controller-manager | kube-scheduler | kubelet) package=kubernetes-server=$kubernetes ;;
    # `rolegate check` reads YAML the way this version does, so it stays the same for every API server.
    kubectl) package="kubernetes-client=1.34.3" ;;
    helm) package=kubernetes-helm=$helm ;;
    kustomize) package=kustomize=5.8.1 ;;
    flux) package=flux=2.8.8 ;;
    opa) package=opa=1.17.0 ;;
    conftest) package=conftest=0.68.0 ;;
    prometheus) package=prometheus=2.34.0 ;;
    shellcheck) package=shellcheck=0.11.0 ;;
    cargo-deny) package=cargo-deny=0.19.0 ;;
    buildah) package=buildah=1.43.0 ;;
    promtool) origin=debian package=prometheus file=usr/bin/$1 ;;
    containerd | containerd-shim-runc-v2 | ctr) origin=debian package=containerd file=usr/bin/$1 ;;
    runc) origin=debian package=runc file=usr/sbin/$1 ;;
    netavark) origin=debian package=netavark file=usr/lib/podman/$1 ;;
    cni-bridge) origin=debian package=containernetworking-plugins file=usr/lib/cni/bridge ;;
    *) origin=system ;;
  esac
  case $origin in
    conda) prefix=$tools/${package/=/-} file=$prefix/bin/$1 ;;
    debian) prefix=$tools/debian-$package file=$prefix/$file ;;
  esac
}

own_path() {
  describe "$1"
  if [[ -n $assets && -x $assets/$1 ]]; then
    echo "$assets/$1"
  else
    [[ $origin != system && -x $file ]] && echo "$file"
  fi
}

path() {
  own_path "$1" || { [[ $origin != conda ]] && type -P "$1"; }
}

install_from_conda() {
  local installer
  installer=$(type -P micromamba || type -P mamba || type -P conda) || return 1
  echo "installing $package into .tools" >&2
  rm -rf "$prefix"
  "$installer" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$package" >&2
}

# The package is only unpacked. That needs no root, and starts no service.
install_from_debian() (
  type -P apt-get > /dev/null || return 1
  echo "unpacking the Debian package $package into .tools" >&2
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  apt=(apt-get -qq -o "Dir::State::Lists=$work" -o "Dir::Cache=$work" -o "APT::Sandbox::User=$(id -un)")
  mkdir -p "$prefix" "$work/partial" && cd "$work" &&
    "${apt[@]}" update >&2 && "${apt[@]}" download "$package" >&2 && dpkg-deb --extract ./*.deb "$prefix"
)

install() {
  local name advice status=0
  for name; do
    own_path "$name" > /dev/null && continue
    case $origin in
      conda)
        install_from_conda || true
        advice="install micromamba, mamba or conda to have it fetched, or put it in the folder KUBEBUILDER_ASSETS"
        ;;
      debian)
        install_from_debian || true
        advice="put it on PATH (in Debian, it is in the package $package)"
        ;;
      system) advice="put it on PATH" ;;
    esac
    path "$name" > /dev/null && continue
    echo "$name is missing: $advice" >&2
    status=1
  done
  return "$status"
}

case ${1:-} in
  install) install "${@:2}" ;;
  missing) for name in "${@:2}"; do path "$name" > /dev/null || echo "$name"; done ;;
  path) path "$2" ;;
  run) install "$2" && exec "$(path "$2")" "${@:3}" ;;
  *)
    echo "usage: $0 install NAME... | missing NAME... | path NAME | run NAME [ARG...]" >&2
    exit 2
    ;;
esac
