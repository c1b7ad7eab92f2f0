# One team sees its own namespaces and their fast volumes, on production clusters.
apiVersion: clusterpulse.io/v1alpha1
kind: MonitorAccessPolicy
metadata:
  name: payments-volumes
  namespace: clusterpulse
spec:
  identity:
    subjects:
      groups: [payments]
  access:
    effect: Allow
  scope:
    clusters:
      rules:
        - selector:
            matchPattern: ^prod-
          resources:
            - type: namespaces
              visibility: filtered
              filters:
                names:
                  allowed: ["payments-*"]
            - type: volume
              visibility: filtered
              filters:
                namespaces:
                  allowed: ["payments-*"]
                  denied: [payments-vault]
                fields:
                  storageClass:
                    allowed: [fast]
              aggregations:
                include: [volume_count]
