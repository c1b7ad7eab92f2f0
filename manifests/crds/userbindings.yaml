# For clusters without Alauda's own definition. Never apply it over theirs.
# Nothing is required: a UserBinding can say everything in its labels and annotations, and have no `spec`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: userbindings.auth.alauda.io
spec:
  group: auth.alauda.io
  scope: Cluster
  names:
    kind: UserBinding
    singular: userbinding
    plural: userbindings
  versions:
    - name: v1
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
              description: Who holds a RoleTemplate, and where.
              properties:
                roleRef: {type: string}
                scope: {type: string}
                subjects:
                  type: array
                  items:
                    type: object
                    properties:
                      kind: {type: string}
                      name: {type: string}
                constraint:
                  type: array
                  items:
                    type: object
                    properties:
                      cluster: {type: string}
                      project: {type: string}
                      namespace: {type: string}
