# A FunctionResource binds to a cluster or to a namespace; there is no project scope.
apiVersion: auth.alauda.io/v1beta1
kind: FunctionResource
metadata:
  name: network-routes
spec:
  rules:
    - apiGroup: gateway.networking.k8s.io
      resources: [httproutes]
      bindScope: project
      bindCluster: business
