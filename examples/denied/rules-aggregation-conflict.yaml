# A role takes references or aggregation, not both.
apiVersion: auth.alauda.io/v1beta1
kind: RoleTemplate
metadata:
  name: two-methods
  labels:
    auth.cpaas.io/roletemplate.level: namespace
spec:
  rules:
    - functionResourceRef: apps-workloads
      verbs: [get]
  aggregationRules:
    - scope: business-ns
      clusterRoleSelectors:
        - matchLabels:
            rbac.cpaas.io/aggregate-to-batch-operator: "true"
