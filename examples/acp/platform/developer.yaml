# A small stand-in for ACP's built-in developer role. The real one has many more references.
apiVersion: auth.alauda.io/v1beta1
kind: RoleTemplate
metadata:
  name: namespace-developer-system
  labels:
    auth.cpaas.io/roletemplate.level: namespace
    auth.cpaas.io/roletemplate.official: "true"
spec:
  rules:
    - {functionResourceRef: acp-namespace-resource-manage, verbs: [get, list, watch]}
    - {functionResourceRef: demo-workloads, verbs: ["*"]}
    - {functionResourceRef: demo-settings, verbs: ["*"]}
    - {functionResourceRef: demo-terminal, verbs: ["*"]}
    - {functionResourceRef: demo-dashboards, verbs: [get, list, watch]}
