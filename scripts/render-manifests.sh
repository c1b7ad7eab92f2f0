#!/usr/bin/env bash
# Renders the plain manifests from the chart, into manifests/ or the folder given.
set -euo pipefail

scripts=$(dirname "$0")
manifests=$scripts/../manifests
out=${1:-$manifests}
namespace=rolegate-system
notice='# Generated from manifests/chart by "make manifests". Do not edit.'

# Helm versions differ in the blank lines that they leave.
render() {
  "$scripts/tools.sh" run helm template rolegate "$manifests/chart" --namespace "$namespace" \
    --kube-version 1.28.0 --set image.repository=rolegate "$@" | grep -v -e '^# Source: ' -e '^$'
}

{
  cat <<YAML
$notice
apiVersion: v1
kind: Namespace
metadata:
  name: $namespace
  labels:
    pod-security.kubernetes.io/enforce: restricted
YAML
  render
} >"$out/install.yaml"

{
  echo "$notice"
  render --show-only templates/webhooks.yaml
} >"$out/webhooks.yaml"

cat >"$out/kustomization.yaml" <<YAML
$notice
# Use it as a base, and point the image "rolegate" at your registry: see docs/install.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - install.yaml
YAML
