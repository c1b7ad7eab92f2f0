# For clusters without Alauda's own definition. Never apply it over theirs.
# Fields are typed but have no enums or bounds, so that a bad value gets rolegate's explanation.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: roletemplates.auth.alauda.io
spec:
  group: auth.alauda.io
  scope: Cluster
  names:
    kind: RoleTemplate
    singular: roletemplate
    plural: roletemplates
  versions:
    - name: v1beta1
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
              description: What the role grants.
              properties:
                rules:
                  type: array
                  description: Verbs on FunctionResources, by name.
                  items:
                    type: object
                    properties:
                      functionResourceRef: {type: string}
                      module: {type: string}
                      verbs: {type: array, items: {type: string}}
                customRules:
                  type: array
                  description: Permissions spelled as in a ClusterRole.
                  items:
                    type: object
                    properties:
                      apiGroups: {type: array, items: {type: string}}
                      apiGroup: {type: string}
                      resources: {type: array, items: {type: string}}
                      resourceNames: {type: array, items: {type: string}}
                      nonResourceURLs: {type: array, items: {type: string}}
                      verbs: {type: array, items: {type: string}}
                aggregationRules:
                  type: array
                  description: The rules of ClusterRoles, picked by label, and where each set applies.
                  items:
                    type: object
                    properties:
                      scope: {type: string}
                      clusterRoleSelectors:
                        type: array
                        items:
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
