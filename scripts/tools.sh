#!/usr/bin/env bash
# Finds the outside programs that tests use, and installs absent ones from conda-forge into .tools.
#
#   tools.sh install NAME...      install what is absent; fail if one cannot be had
#   tools.sh pin NAME             install the pinned version even if another is present
#   tools.sh missing NAME...      print those that are absent
#   tools.sh run NAME [ARG...]    install one if need be, and run it
set -euo pipefail

tools="$(cd "$(dirname "$0")/.." && pwd)/.tools"
# The same order as tests/support/tools.rs.
PATH="${KUBEBUILDER_ASSETS:+$KUBEBUILDER_ASSETS:}$PATH:$tools/bin"

conda_package() {
  case $1 in
    etcd) echo etcd=3.4.16 ;;
    kube-apiserver | kube-controller-manager) echo kubernetes-server=1.34.3 ;;
    kubectl) echo kubernetes-client=1.34.3 ;;
    helm) echo kubernetes-helm=4.2.0 ;;
    kustomize) echo kustomize=5.8.1 ;;
    flux) echo flux=2.8.8 ;;
    opa) echo opa=1.17.0 ;;
    conftest) echo conftest=0.68.0 ;;
    prometheus) echo prometheus=2.34.0 ;;
    shellcheck) echo shellcheck=0.11.0 ;;
    *) return 1 ;;
  esac
}

advice() {
  case $1 in
    promtool) echo "put it on PATH (Debian: the package prometheus)" ;;
    h2load) echo "put it on PATH (Debian: the package nghttp2-client)" ;;
    time | curl | openssl) echo "put it on PATH (Debian: the package $1)" ;;
    taskset | prlimit) echo "the benchmark needs Linux and util-linux" ;;
    *) echo "put it on PATH, or install micromamba, mamba or conda to have it fetched" ;;
  esac
}

is_present() {
  type -P "$1" > /dev/null
}

install_from_conda() {
  local name=$1 package installer prefix
  package=$(conda_package "$name") || return 1
  installer=$(type -P micromamba || type -P mamba || type -P conda) || return 1
  prefix="$tools/${package/=/-}"
  if [[ ! -x $prefix/bin/$name ]]; then
    echo "installing $package into .tools" >&2
    rm -rf "$prefix"
    "$installer" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$package" >&2 ||
      return 1
  fi
  mkdir -p "$tools/bin"
  ln -sf "../${prefix##*/}/bin/$name" "$tools/bin/$name"
}

install() {
  local name status=0
  for name; do
    if ! is_present "$name" && ! install_from_conda "$name"; then
      echo "$name is missing: $(advice "$name")" >&2
      status=1
    fi
  done
  return "$status"
}

case ${1:-} in
  install) install "${@:2}" ;;
  pin) install_from_conda "$2" ;;
  missing) for name in "${@:2}"; do is_present "$name" || echo "$name"; done ;;
  run) install "$2" && exec "${@:2}" ;;
  *)
    echo "usage: $0 install NAME... | pin NAME | missing NAME... | run NAME [ARG...]" >&2
    exit 2
    ;;
esac
