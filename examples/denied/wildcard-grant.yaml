# The forbidden grant, spelled out instead of referred to.
apiVersion: auth.alauda.io/v1beta1
kind: RoleTemplate
metadata:
  name: reads-everything
  labels:
    auth.cpaas.io/roletemplate.level: namespace
spec:
  customRules:
    - apiGroups: ["*"]
      resources: ["*"]
      verbs: [get, list]
