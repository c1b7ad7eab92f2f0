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
      customRules: # mended
        - {apiGroups: [apps], resources: [deployments], verbs: [get]} # mended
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
        - {apiGroups: [apps], resources: ["*"], verbs: [update]} # mended

invalid-level:
  manifests: |
    kind: RoleTemplate
    metadata:
      name: team-dev
      labels:
        auth.cpaas.io/roletemplate.level: team # failing
        auth.cpaas.io/roletemplate.level: project # mended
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
        - {functionResourceRef: apps-workloads, verbs: [get]} # mended

invalid-verb:
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      rules:
        - {functionResourceRef: apps-workloads, verbs: [get, lsit]} # failing
        - {functionResourceRef: apps-workloads, verbs: [get, list]} # mended

unusual-verb:
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      customRules:
        - {apiGroups: [apps], resources: [deployments], verbs: [restart]} # failing
        - {apiGroups: [apps], resources: [deployments], verbs: [patch]} # mended

dangerous-permission:
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      customRules:
        - {apiGroups: [""], resources: [serviceaccounts], verbs: [get, impersonate]} # failing
        - {apiGroups: [""], resources: [serviceaccounts], verbs: [get]} # mended

invalid-custom-rule:
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      customRules:
        - {resources: [pods], verbs: [get]} # failing
        - {apiGroups: [""], resources: [pods], verbs: [get]} # mended

invalid-scope:
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      aggregationRules:
        - scope: namespace # failing
        - scope: business-ns # mended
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
                - {key: rbac.cpaas.io/aggregate-to-batch-operator, operator: Exists} # mended

selector-matches-everything:
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      aggregationRules:
        - scope: business-ns
          clusterRoleSelectors:
            - matchExpressions: [{key: restricted, operator: DoesNotExist}] # failing
            - matchLabels: {rbac.cpaas.io/aggregate-to-batch-operator: "true"} # mended

selector-matches-nothing:
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      aggregationRules:
        - scope: business-ns
          clusterRoleSelectors:
            - matchLabels: {rbac.cpaas.io/aggregate-to-batch-operators: "true"} # failing
            - matchLabels: {rbac.cpaas.io/aggregate-to-batch-operator: "true"} # mended

scope-label-mismatch:
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      aggregationRules:
        - scope: cluster # failing
        - scope: business-ns # mended
          clusterRoleSelectors:
            - matchLabels: {rbac.cpaas.io/aggregate-to-scope-business-ns: "true"}

unknown-reference:
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      rules:
        - {functionResourceRef: apps-worklaods, verbs: [get]} # failing
        - {functionResourceRef: apps-workloads, verbs: [get]} # mended

duplicate-reference:
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      rules:
        - {functionResourceRef: apps-workloads, verbs: [get]} # failing
        - {functionResourceRef: apps-workloads, verbs: [list]} # failing
        - {functionResourceRef: apps-workloads, verbs: [get, list]} # mended

read-only-secrets:
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      rules:
        - {functionResourceRef: apps-workloads, verbs: [get]}
        - {functionResourceRef: apps-settings, verbs: [get]} # failing
      customRules: # mended
        - {apiGroups: [""], resources: [configmaps], verbs: [get]} # mended

empty-role:
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      rules: [] # failing
      rules: # mended
        - {functionResourceRef: apps-workloads, verbs: [get]} # mended

official-label:
  manifests: |
    kind: RoleTemplate
    metadata:
      name: team-dev
      labels:
        auth.cpaas.io/roletemplate.official: "true" # failing
        auth.cpaas.io/roletemplate.official: "false" # mended
    spec:
      rules:
        - {functionResourceRef: apps-workloads, verbs: [get]}

name-too-long:
  manifests: |
    kind: RoleTemplate
    metadata:
      name: payments-platform-team-developers-with-read-access-to-all-workloads # failing
      name: payments-workload-viewer # mended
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
      customRules: # mended
        - {apiGroups: [apps], resources: [deployments], verbs: [get]} # mended

built-in-protected:
  user: team-lead
  manifests: |
    kind: RoleTemplate
    metadata:
      name: namespace-developer-system # failing
      labels: {auth.cpaas.io/roletemplate.official: "true"} # failing
      name: team-dev # mended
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
        - {functionResourceRef: apps-workloads, verbs: [get]} # mended
