# Takes its permissions from the ClusterRoles that carry both labels.
apiVersion: auth.alauda.io/v1beta1
kind: RoleTemplate
metadata:
  name: batch-operator
  labels:
    auth.cpaas.io/roletemplate.level: namespace
spec:
  aggregationRules:
    - scope: business-ns
      clusterRoleSelectors:
        - matchLabels:
            rbac.cpaas.io/aggregate-to-batch-operator: "true"
            rbac.cpaas.io/aggregate-to-scope-business-ns: "true"
