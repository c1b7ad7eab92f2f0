apiVersion: clusterpulse.io/v1alpha1
kind: MonitorAccessPolicy
metadata:
  name: support
  namespace: clusterpulse
spec:
  identity:
    subjects:
      groups: [support]
  access:
    effect: Allow
  scope:
    clusters:
      rules:
        - selector:
            matchPattern: ^prod-
          resources:
            - type: volume
              visibility: filtered
              filters:
                namespaces:
                  denied: ["kube-*"]
