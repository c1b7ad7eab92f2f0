still-referenced:
  deleted: true
  manifests: |
    kind: FunctionResource
    metadata: {name: apps-jobs}
    spec:
      rules:
        - {apiGroup: batch, resources: [jobs], bindScope: namespace, bindCluster: unlimit}
    ---
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      rules:
        - {functionResourceRef: apps-workloads, verbs: [get]}
        - {functionResourceRef: apps-jobs, verbs: [get]} # failing

invalid-binding:
  manifests: |
    kind: FunctionResource
    metadata: {name: apps-jobs}
    spec:
      rules:
        - {apiGroup: batch, resources: [jobs], bindScope: project, bindCluster: unlimit} # failing
        - {apiGroup: batch, resources: [jobs], bindScope: namespace, bindCluster: unlimit} # fixed

invalid-resource-rule:
  manifests: |
    kind: FunctionResource
    metadata: {name: apps-jobs}
    spec:
      rules:
        - {apiGroup: batch, bindScope: namespace, bindCluster: unlimit} # failing
        - {apiGroup: batch, resources: [jobs], bindScope: namespace, bindCluster: unlimit} # fixed

widens-roles:
  updated: true
  manifests: |
    kind: FunctionResource
    metadata: {name: apps-jobs}
    spec:
      rules:
        - {apiGroup: batch, resources: [jobs, cronjobs], bindScope: namespace, bindCluster: unlimit} # failing
        - {apiGroup: batch, resources: [jobs], bindScope: namespace, bindCluster: business} # fixed
    ---
    kind: FunctionResource
    metadata: {name: apps-jobs}
    spec:
      rules:
        - {apiGroup: batch, resources: [jobs], bindScope: namespace, bindCluster: unlimit}
    ---
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      rules:
        - {functionResourceRef: apps-jobs, verbs: [get]}
