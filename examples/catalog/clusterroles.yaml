# A ClusterRole offered for aggregation.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: job-runner
  labels:
    rbac.cpaas.io/aggregate-to-batch-operator: "true"
    rbac.cpaas.io/aggregate-to-scope-business-ns: "true"
rules:
  - apiGroups: [batch]
    resources: [jobs, cronjobs]
    verbs: [get, list, watch, create, delete]
---
# Team leads may write roles, but can hand out only what they hold: reading workloads.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: team-lead
rules:
  - apiGroups: [auth.alauda.io]
    resources: [roletemplates]
    verbs: [get, list, create, update, patch, delete]
  - apiGroups: [apps]
    resources: [deployments, statefulsets]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [pods, pods/log]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: team-lead
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: team-lead
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: User
    name: team-lead
