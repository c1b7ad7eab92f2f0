malformed-object:
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      rules:
        - {functionResourceRef: apps-workloads, verbs: get} # failing
        - {functionResourceRef: apps-workloads, verbs: [get]} # fixed

limit-exceeded:
  manifests: |
    kind: MonitorAccessPolicy
    metadata: {name: team-dev, namespace: clusterpulse}
    spec:
      identity: {subjects: {groups: [team-dev]}}
      access: {effect: Allow}
      scope:
        clusters:
          rules:
            - selector: {matchNames: [prod-eu]}
              resources:
                - type: volume
                  visibility: filtered
                  filters:
                    fields:
                      storageClass:
                        allowed: [fast]
                        denied: ['(\pL{30}\pN{30}){30}(\pL{30}\pN{30}){30}*'] # failing
                        denied: ['slow-*'] # fixed

check-unavailable:
  user: team-lead
  apiServerAway: true
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      rules:
        - {functionResourceRef: apps-settings, verbs: [update]} # failing
        - {functionResourceRef: apps-workloads, verbs: [get]} # fixed

unknown-field:
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      customRules:
        - {apiGroups: [""], resources: [configmaps], resourceName: [web], verbs: [get]} # failing
        - {apiGroups: [""], resources: [configmaps], resourceNames: [web], verbs: [get]} # fixed

legacy-spelling:
  manifests: |
    kind: RoleTemplate
    metadata: {name: team-dev}
    spec:
      customRules:
        - {apiGroup: apps, resources: [deployments], verbs: [get]} # failing
        - {apiGroups: [apps], resources: [deployments], verbs: [get]} # fixed
