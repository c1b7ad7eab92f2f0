# No labels: the webhook adds the level and marks the role as custom.
apiVersion: auth.alauda.io/v1beta1
kind: RoleTemplate
metadata:
  name: workload-viewer
spec:
  rules:
    - functionResourceRef: apps-workloads
      verbs: [get, list, watch]
