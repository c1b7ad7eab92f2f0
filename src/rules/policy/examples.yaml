invalid-value:
  manifests: |
    kind: MonitorAccessPolicy
    metadata: {name: team-dev, namespace: clusterpulse}
    spec:
      identity: {subjects: {groups: [team-dev]}}
      access: {effect: allow} # failing
      access: {effect: Allow} # fixed
      scope:
        clusters:
          rules:
            - selector: {matchNames: [prod-eu]}

invalid-validity:
  manifests: |
    kind: MonitorAccessPolicy
    metadata: {name: team-dev, namespace: clusterpulse}
    spec:
      identity: {subjects: {groups: [team-dev]}}
      access: {effect: Allow}
      lifecycle:
        validity: {notAfter: "2099-12-31"} # failing
        validity: {notAfter: "2099-12-31T23:59:59Z"} # fixed
      scope:
        clusters:
          rules:
            - selector: {matchNames: [prod-eu]}

expired-policy:
  manifests: |
    kind: MonitorAccessPolicy
    metadata: {name: team-dev, namespace: clusterpulse}
    spec:
      identity: {subjects: {groups: [team-dev]}}
      access: {effect: Allow}
      lifecycle:
        validity: {notAfter: "2020-12-31T23:59:59Z"} # failing
        validity: {notAfter: "2099-12-31T23:59:59Z"} # fixed
      scope:
        clusters:
          rules:
            - selector: {matchNames: [prod-eu]}

no-subjects:
  manifests: |
    kind: MonitorAccessPolicy
    metadata: {name: team-dev, namespace: clusterpulse}
    spec:
      identity: {subjects: {groups: []}} # failing
      identity: {subjects: {groups: [team-dev]}} # fixed
      access: {effect: Allow}
      scope:
        clusters:
          rules:
            - selector: {matchNames: [prod-eu]}

broad-subject:
  manifests: |
    kind: MonitorAccessPolicy
    metadata: {name: team-dev, namespace: clusterpulse}
    spec:
      identity: {subjects: {groups: ["system:authenticated"]}} # failing
      identity: {subjects: {groups: [team-dev]}} # fixed
      access: {effect: Allow}
      scope:
        clusters:
          rules:
            - selector: {matchNames: [prod-eu]}

empty-cluster-selector:
  manifests: |
    kind: MonitorAccessPolicy
    metadata: {name: team-dev, namespace: clusterpulse}
    spec:
      identity: {subjects: {groups: [team-dev]}}
      access: {effect: Allow}
      scope:
        clusters:
          rules:
            - selector: {} # failing
            - selector: {matchPattern: ".*"} # fixed

invalid-pattern:
  manifests: |
    kind: MonitorAccessPolicy
    metadata: {name: team-dev, namespace: clusterpulse}
    spec:
      identity: {subjects: {groups: [team-dev]}}
      access: {effect: Allow}
      scope:
        clusters:
          rules:
            - selector: {matchPattern: "*-prod"} # failing
            - selector: {matchPattern: "-prod$"} # fixed

misleading-pattern:
  manifests: |
    kind: MonitorAccessPolicy
    metadata: {name: team-dev, namespace: clusterpulse}
    spec:
      identity: {subjects: {groups: [team-dev]}}
      access: {effect: Allow}
      scope:
        clusters:
          rules:
            - selector: {matchPattern: "prod-*"} # failing
            - selector: {matchPattern: "^prod-"} # fixed

ineffective-filter:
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
                - type: namespaces
                  visibility: filtered
                  filters: {namespaces: {allowed: [team-dev]}} # failing
                  filters: {names: {allowed: [team-dev]}} # fixed

ineffective-deny:
  manifests: |
    kind: MonitorAccessPolicy
    metadata: {name: team-dev, namespace: clusterpulse}
    spec:
      identity: {subjects: {groups: [team-dev]}}
      access: {effect: Deny}
      scope:
        clusters:
          rules:
            - selector: {matchLabels: {environment: production}} # failing
            - selector: {matchPattern: "^prod-"} # fixed

unenforced-setting:
  manifests: |
    kind: MonitorAccessPolicy
    metadata: {name: team-dev, namespace: clusterpulse}
    spec:
      identity: {subjects: {groups: [team-dev]}}
      access: {effect: Allow}
      scope:
        clusters:
          rules:
            - selector: {matchLabels: {environment: production}} # failing
            - selector: {matchPattern: "^prod-"} # fixed

unfilterable-field:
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
                  filters: {fields: {bytes: {allowed: ["1024"]}}} # failing
                  filters: {fields: {phase: {allowed: [Bound]}}} # fixed

duplicate-resource-type:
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
                - {type: nodes, visibility: none}
                - {type: nodes, visibility: all} # failing

unknown-resource-type:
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
                - {type: volumes} # failing
                - {type: volume} # fixed

unknown-aggregation:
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
                  aggregations: {include: [count]} # failing
                  aggregations: {include: [volume_count]} # fixed

contradictory-setting:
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
                - type: operators
                  visibility: all # failing
                  visibility: filtered # fixed
                  filters: {namespaces: {allowed: [team-dev]}}

policy-conflict:
  manifests: |
    kind: MonitorAccessPolicy
    metadata: {name: team-dev, namespace: clusterpulse}
    spec:
      identity: {priority: 600, subjects: {groups: [team-dev]}} # failing
      identity: {priority: 200, subjects: {groups: [team-dev]}} # fixed
      access: {effect: Allow}
      scope:
        clusters:
          rules:
            - selector: {matchNames: [prod-eu]}
    ---
    kind: MonitorAccessPolicy
    metadata: {name: no-production, namespace: clusterpulse}
    spec:
      identity: {priority: 500, subjects: {groups: [team-dev]}}
      access: {effect: Deny}
      scope:
        clusters:
          rules:
            - selector: {matchPattern: "^prod-"}

unfiltered-aggregations:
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
                - type: job
                  visibility: filtered
                  filters: {namespaces: {allowed: [team-dev]}}
                  aggregations: {exclude: [job_count]} # fixed
    ---
    kind: MetricSource
    metadata: {name: jobs, namespace: clusterpulse}
    spec:
      source: {apiVersion: batch/v1, kind: Job}
      fields: [{name: failed, path: status.failed, type: integer}]
      aggregations: [{name: job_count, function: count}]
      rbac: {resourceTypeName: job, filterAggregations: false}

forbidden-access:
  config: "forbiddenAccess: [{groups: [contractors], clusters: ['prod-*'], reason: production data stays in house}]"
  manifests: |
    kind: MonitorAccessPolicy
    metadata: {name: team-dev, namespace: clusterpulse}
    spec:
      identity: {priority: 100, subjects: {groups: [team-dev]}}
      access: {effect: Allow}
      scope:
        clusters:
          rules:
            - selector: {matchNames: [prod-eu]}
    ---
    kind: MonitorAccessPolicy
    metadata: {name: no-contractors, namespace: clusterpulse}
    spec:
      identity: {priority: 50, subjects: {groups: [contractors]}} # failing
      identity: {priority: 900, subjects: {groups: [contractors]}} # fixed
      access: {effect: Deny}
      scope:
        clusters:
          rules:
            - selector: {matchPattern: ^prod-}

legacy-resources:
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
                nodes: {visibility: none} # failing
                - {type: nodes, visibility: none} # fixed
