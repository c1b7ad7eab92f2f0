# Kubernetes would store this verb, and it would grant nothing.
apiVersion: auth.alauda.io/v1beta1
kind: RoleTemplate
metadata:
  name: mistyped-viewer
  labels:
    auth.cpaas.io/roletemplate.level: namespace
spec:
  rules:
    - functionResourceRef: apps-workloads
      verbs: [get, lsit]
