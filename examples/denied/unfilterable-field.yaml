# The MetricSource collects `bytes` but does not list it in filterableFields.
apiVersion: clusterpulse.io/v1alpha1
kind: MonitorAccessPolicy
metadata:
  name: small-volumes
  namespace: clusterpulse
spec:
  identity:
    subjects:
      groups: [storage]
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
                fields:
                  bytes:
                    allowed: ["0"]
