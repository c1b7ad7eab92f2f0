# That FunctionResource is every resource of every group.
apiVersion: auth.alauda.io/v1beta1
kind: RoleTemplate
metadata:
  name: team-developer
  labels:
    auth.cpaas.io/roletemplate.level: namespace
spec:
  rules:
    - functionResourceRef: apps-workloads
      verbs: ["*"]
    - functionResourceRef: acp-namespace-resource-manage
      verbs: [get, list, watch]
