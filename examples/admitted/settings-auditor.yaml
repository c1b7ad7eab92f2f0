# Admitted with the warning read-only-secrets: apps-settings includes Secrets.
apiVersion: auth.alauda.io/v1beta1
kind: RoleTemplate
metadata:
  name: settings-auditor
  labels:
    auth.cpaas.io/roletemplate.level: namespace
spec:
  rules:
    - functionResourceRef: apps-settings
      verbs: [get, list, watch]
  customRules:
    - apiGroups: [events.k8s.io]
      resources: [events]
      verbs: [get, list, watch]
