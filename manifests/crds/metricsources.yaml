# For clusters without ClusterPulse's own definition. Never apply it over theirs.
# Fields are typed but have no enums or bounds, so that a bad value gets rolegate's explanation.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: metricsources.clusterpulse.io
spec:
  group: clusterpulse.io
  scope: Namespaced
  names:
    kind: MetricSource
    singular: metricsource
    plural: metricsources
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
              description: A resource type to collect, and the name that policies know it by.
              properties:
                source:
                  type: object
                  properties:
                    apiVersion: {type: string}
                    kind: {type: string}
                    scope: {type: string, default: Namespaced}
                    namespaces:
                      type: object
                      properties:
                        include: {type: array, items: {type: string}}
                        exclude: {type: array, items: {type: string}}
                    labelSelector:
                      type: object
                      properties:
                        matchLabels: {type: object, additionalProperties: {type: string}}
                        matchExpressions:
                          type: array
                          items:
                            type: object
                            properties:
                              key: {type: string}
                              operator: {type: string}
                              values: {type: array, items: {type: string}}
                fields:
                  type: array
                  items:
                    type: object
                    properties:
                      name: {type: string}
                      path: {type: string}
                      type: {type: string, default: string}
                      default: {type: string}
                computed:
                  type: array
                  items:
                    type: object
                    properties:
                      name: {type: string}
                      expression: {type: string}
                      type: {type: string, default: float}
                aggregations:
                  type: array
                  items:
                    type: object
                    properties:
                      name: {type: string}
                      function: {type: string}
                      field: {type: string}
                      groupBy: {type: string}
                      percentile: {type: integer}
                      filter:
                        type: object
                        properties:
                          field: {type: string}
                          operator: {type: string}
                          value: {type: string}
                collection:
                  type: object
                  properties:
                    intervalSeconds: {type: integer, default: 60}
                    timeoutSeconds: {type: integer, default: 30}
                    batchSize: {type: integer, default: 500}
                    maxResources: {type: integer, default: 5000}
                    parallelism: {type: integer, default: 3}
                    retryAttempts: {type: integer, default: 3}
                rbac:
                  type: object
                  properties:
                    resourceTypeName: {type: string}
                    filterableFields: {type: array, items: {type: string}}
                    filterAggregations: {type: boolean, default: true}
