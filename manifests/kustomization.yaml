# Generated from manifests/chart by "make manifests". Do not edit.
# Use it as a base, and point the image "rolegate" at your registry: see docs/install.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - install.yaml
