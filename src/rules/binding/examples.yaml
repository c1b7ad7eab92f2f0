invalid-user-binding:
  manifests: |
    kind: UserBinding
    metadata: {name: shop-admins}
    spec:
      roleRef: team-admin
      scope: project
      constraint: [{project: shop}]
      subjects: [{kind: Team, name: shop-leads}] # failing
      subjects: [{kind: Group, name: shop-leads}] # fixed
    ---
    kind: RoleTemplate
    metadata: {name: team-admin, labels: {auth.cpaas.io/roletemplate.level: project}}
    spec:
      rules:
        - {functionResourceRef: apps-workloads, verbs: ["*"]}

inconsistent-binding:
  manifests: |
    kind: UserBinding
    metadata:
      name: shop-admins
      labels:
        auth.cpaas.io/role.name: team-admin
        auth.cpaas.io/role.level: project
        auth.cpaas.io/group.name: shop-leads
        cpaas.io/project: "" # failing
        cpaas.io/project: shop # fixed
    ---
    kind: RoleTemplate
    metadata: {name: team-admin, labels: {auth.cpaas.io/roletemplate.level: project}}
    spec:
      rules:
        - {functionResourceRef: apps-workloads, verbs: ["*"]}
