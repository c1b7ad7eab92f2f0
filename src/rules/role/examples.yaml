forbidden-reference:
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      rules:
        - {functionResourceRef: apps-workloads, verbs: [get]}
        - {functionResourceRef: acp-namespace-resource-manage, verbs: [update]} # failing

rules-aggregation-conflict:
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      rules: # failing
        - {functionResourceRef: apps-workloads, verbs: [get]} # failing
      customRules: # fixed
        - {apiGroups: [apps], resources: [deployments], verbs: [get]} # fixed
      aggregationRules:
        - scope: business-ns
          clusterRoleSelectors:
            - matchLabels: {rbac.cpaas.io/aggregate-to-batch-operator: "true"}

wildcard-grant:
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      customRules:
        - {apiGroups: ["*"], resources: ["*"], verbs: [update]} # failing
        - {apiGroups: [apps], resources: ["*"], verbs: [update]} # fixed

invalid-level:
  manifests: |
    kind: RoleTemplate
    metadata:
      name: team-dev
      labels:
        auth.cpaas.io/roletemplate.level: team # failing
        auth.cpaas.io/roletemplate.level: project # fixed
    spec:
      rules:
        - {functionResourceRef: apps-workloads, verbs: [get]}

invalid-reference:
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      rules:
        - {functionResourceRef: apps-*, verbs: [get]} # failing
        - {functionResourceRef: apps-workloads, verbs: [get]} # fixed

invalid-verb:
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      rules:
        - {functionResourceRef: apps-workloads, verbs: [get, lsit]} # failing
        - {functionResourceRef: apps-workloads, verbs: [get, list]} # fixed

unusual-verb:
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      customRules:
        - {apiGroups: [apps], resources: [deployments], verbs: [restart]} # failing
        - {apiGroups: [apps], resources: [deployments], verbs: [patch]} # fixed

dangerous-permission:
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      customRules:
        - {apiGroups: [""], resources: [serviceaccounts], verbs: [get, impersonate]} # failing
        - {apiGroups: [""], resources: [serviceaccounts], verbs: [get]} # fixed

invalid-custom-rule:
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      customRules:
        - {resources: [pods], verbs: [get]} # failing
        - {apiGroups: [""], resources: [pods], verbs: [get]} # fixed

invalid-scope:
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      aggregationRules:
        - scope: namespace # failing
        - scope: business-ns # fixed
          clusterRoleSelectors:
            - matchLabels: {rbac.cpaas.io/aggregate-to-batch-operator: "true"}

invalid-selector:
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      aggregationRules:
        - scope: business-ns
          clusterRoleSelectors:
            - matchExpressions:
                - {key: rbac.cpaas.io/aggregate-to-batch-operator, operator: In} # failing
                - {key: rbac.cpaas.io/aggregate-to-batch-operator, operator: Exists} # fixed

selector-matches-everything:
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      aggregationRules:
        - scope: business-ns
          clusterRoleSelectors:
            - matchExpressions: [{key: restricted, operator: DoesNotExist}] # failing
            - matchLabels: {rbac.cpaas.io/aggregate-to-batch-operator: "true"} # fixed

selector-matches-nothing:
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      aggregationRules:
        - scope: business-ns
          clusterRoleSelectors:
            - matchLabels: {rbac.cpaas.io/aggregate-to-batch-operators: "true"} # failing
            - matchLabels: {rbac.cpaas.io/aggregate-to-batch-operator: "true"} # fixed

scope-label-mismatch:
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      aggregationRules:
        - scope: cluster # failing
        - scope: business-ns # fixed
          clusterRoleSelectors:
            - matchLabels: {rbac.cpaas.io/aggregate-to-scope-business-ns: "true"}

unknown-reference:
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      rules:
        - {functionResourceRef: apps-worklaods, verbs: [get]} # failing
        - {functionResourceRef: apps-workloads, verbs: [get]} # fixed

duplicate-reference:
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      rules:
        - {functionResourceRef: apps-workloads, verbs: [get]} # failing
        - {functionResourceRef: apps-workloads, verbs: [list]} # failing
        - {functionResourceRef: apps-workloads, verbs: [get, list]} # fixed

read-only-secrets:
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      rules:
        - {functionResourceRef: apps-workloads, verbs: [get]}
        - {functionResourceRef: apps-settings, verbs: [get]} # failing
      customRules: # fixed
        - {apiGroups: [""], resources: [configmaps], verbs: [get]} # fixed

empty-role:
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      rules: [] # failing
      rules: # fixed
        - {functionResourceRef: apps-workloads, verbs: [get]} # fixed

official-label:
  manifests: |
    kind: RoleTemplate
    metadata:
      name: team-dev
      labels:
        auth.cpaas.io/roletemplate.official: "true" # failing
        auth.cpaas.io/roletemplate.official: "false" # fixed
    spec:
      rules:
        - {functionResourceRef: apps-workloads, verbs: [get]}

name-too-long:
  manifests: |
    kind: RoleTemplate
    metadata:
      name: payments-platform-team-developers-with-read-access-to-all-workloads # failing
      name: payments-workload-viewer # fixed
    spec:
      rules:
        - {functionResourceRef: apps-workloads, verbs: [get]}

retired-method:
  config: 'acpVersion: "4.5"'
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      rules: # failing
        - {functionResourceRef: apps-workloads, verbs: [get]} # failing
      customRules: # fixed
        - {apiGroups: [apps], resources: [deployments], verbs: [get]} # fixed

built-in-protected:
  user: team-lead
  manifests: |
    kind: RoleTemplate
    metadata:
      name: namespace-developer-system # failing
      labels: {auth.cpaas.io/roletemplate.official: "true"} # failing
      name: team-dev # fixed
    spec:
      rules:
        - {functionResourceRef: apps-workloads, verbs: [get]}

privilege-escalation:
  user: team-lead
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      rules:
        - {functionResourceRef: apps-workloads, verbs: [get, delete]} # failing
        - {functionResourceRef: apps-workloads, verbs: [get]} # fixed

forbidden-permission:
  config: "forbiddenPermissions: [{resources: [secrets], reason: teams do not handle credentials}]"
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      rules:
        - {functionResourceRef: apps-workloads, verbs: [get, update]}
        - {functionResourceRef: apps-settings, verbs: [get]} # failing
