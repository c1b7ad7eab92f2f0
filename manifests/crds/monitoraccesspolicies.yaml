# For clusters without ClusterPulse's own definition. Never apply it over theirs.
# Fields are typed but have no enums or bounds, so that a bad value gets rolegate's explanation.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: monitoraccesspolicies.clusterpulse.io
spec:
  group: clusterpulse.io
  scope: Namespaced
  names:
    kind: MonitorAccessPolicy
    singular: monitoraccesspolicy
    plural: monitoraccesspolicies
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
            spec:
              type: object
              description: Which clusters and resources some subjects may see.
              properties:
                identity:
                  type: object
                  properties:
                    priority: {type: integer, default: 100}
                    subjects:
                      type: object
                      properties:
                        users: {type: array, items: {type: string}}
                        groups: {type: array, items: {type: string}}
                        serviceAccounts:
                          type: array
                          items:
                            type: object
                            properties:
                              name: {type: string}
                              namespace: {type: string, default: default}
                access:
                  type: object
                  properties:
                    effect: {type: string}
                    enabled: {type: boolean, default: true}
                lifecycle:
                  type: object
                  properties:
                    validity:
                      type: object
                      properties:
                        notBefore: {type: string}
                        notAfter: {type: string}
                scope:
                  type: object
                  properties:
                    clusters:
                      type: object
                      properties:
                        default: {type: string, default: none}
                        rules:
                          type: array
                          items:
                            type: object
                            properties:
                              selector:
                                type: object
                                description: Keeps unknown keys, so that rolegate can move bare labels under matchLabels.
                                x-kubernetes-preserve-unknown-fields: true
                                properties:
                                  matchNames: {type: array, items: {type: string}}
                                  matchLabels: {type: object, additionalProperties: {type: string}}
                                  matchPattern: {type: string}
                              permissions:
                                type: object
                                properties:
                                  view: {type: boolean}
                                  viewMetrics: {type: boolean}
                              resources:
                                type: array
                                items:
                                  type: object
                                  properties:
                                    type: {type: string}
                                    visibility: {type: string, default: all}
                                    filters:
                                      type: object
                                      properties:
                                        namespaces:
                                          type: object
                                          properties:
                                            allowed: {type: array, items: {type: string}}
                                            denied: {type: array, items: {type: string}}
                                        names:
                                          type: object
                                          properties:
                                            allowed: {type: array, items: {type: string}}
                                            denied: {type: array, items: {type: string}}
                                        labels: {type: object, additionalProperties: {type: string}}
                                        fields:
                                          type: object
                                          additionalProperties:
                                            type: object
                                            properties:
                                              allowed: {type: array, items: {type: string}}
                                              denied: {type: array, items: {type: string}}
                                    aggregations:
                                      type: object
                                      properties:
                                        include: {type: array, items: {type: string}}
                                        exclude: {type: array, items: {type: string}}
