# A namespace is in no namespace, so this filter is skipped and all of them show. It needs `names`.
apiVersion: clusterpulse.io/v1alpha1
kind: MonitorAccessPolicy
metadata:
  name: search-namespaces
  namespace: clusterpulse
spec:
  identity:
    subjects:
      groups: [search]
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
                namespaces:
                  allowed: ["search-*"]
