# What roles refer to. A real platform ships a few hundred of these.
apiVersion: auth.alauda.io/v1beta1
kind: FunctionResource
metadata:
  name: apps-workloads
spec:
  rules:
    - apiGroup: apps
      resources: [deployments, statefulsets]
      bindScope: namespace
      bindCluster: unlimit
      bindNamespacePart: common
    - apiGroup: ""
      resources: [pods, pods/log]
      bindScope: namespace
      bindCluster: unlimit
      bindNamespacePart: common
---
apiVersion: auth.alauda.io/v1beta1
kind: FunctionResource
metadata:
  name: apps-settings
spec:
  rules:
    - apiGroup: ""
      resources: [configmaps, secrets]
      bindScope: namespace
      bindCluster: unlimit
      bindNamespacePart: common
---
# Everything in a namespace. Only built-in roles may refer to it.
apiVersion: auth.alauda.io/v1beta1
kind: FunctionResource
metadata:
  name: acp-namespace-resource-manage
spec:
  rules:
    - apiGroup: "*"
      resources: ["*"]
      bindScope: namespace
      bindCluster: unlimit
      bindNamespacePart: common
