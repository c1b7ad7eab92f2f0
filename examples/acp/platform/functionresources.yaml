# This one grants everything, so no custom role may refer to it.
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
---
# Workloads and their logs.
apiVersion: auth.alauda.io/v1beta1
kind: FunctionResource
metadata:
  name: demo-workloads
spec:
  rules:
    - apiGroup: ""
      resources: [pods, pods/log]
      bindScope: namespace
      bindCluster: unlimit
      bindNamespacePart: common
    - apiGroup: apps
      resources: [deployments]
      bindScope: namespace
      bindCluster: unlimit
      bindNamespacePart: common
---
# Its name does not say that it includes Secrets.
apiVersion: auth.alauda.io/v1beta1
kind: FunctionResource
metadata:
  name: demo-settings
spec:
  rules:
    - apiGroup: ""
      resources: [configmaps, secrets]
      bindScope: namespace
      bindCluster: unlimit
      bindNamespacePart: common
---
# A shell in a container.
apiVersion: auth.alauda.io/v1beta1
kind: FunctionResource
metadata:
  name: demo-terminal
spec:
  rules:
    - apiGroup: ""
      resources: [pods/exec]
      bindScope: namespace
      bindCluster: unlimit
      bindNamespacePart: common
---
# This rule applies only on the management cluster, which aggregation cannot express.
apiVersion: auth.alauda.io/v1beta1
kind: FunctionResource
metadata:
  name: demo-dashboards
spec:
  rules:
    - apiGroup: demo.example.com
      resources: [dashboards]
      bindScope: cluster
      bindCluster: global
      bindNamespacePart: ""
