# For clusters without Alauda's own definition. Never apply it over theirs.
# Fields are typed but have no enums or bounds, so that a bad value gets rolegate's explanation.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: functionresources.auth.alauda.io
spec:
  group: auth.alauda.io
  scope: Cluster
  names:
    kind: FunctionResource
    singular: functionresource
    plural: functionresources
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
              description: A named set of resources that roles attach verbs to.
              x-kubernetes-preserve-unknown-fields: true
              properties:
                rules:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      apiGroup: {type: string}
                      resources: {type: array, items: {type: string}}
                      resourceNames: {type: array, items: {type: string}}
                      nonResourceURLs: {type: array, items: {type: string}}
                      bindScope: {type: string}
                      bindCluster: {type: string}
                      bindNamespacePart: {type: string}
                      bindTargetCluster: {type: string}
                      bindTargetNamespace: {type: string}
                      bindTargetProject: {type: string}
                      constraintScope: {type: string}
