# The webhook takes the module and function labels from the name.
apiVersion: auth.alauda.io/v1beta1
kind: FunctionResource
metadata:
  name: network-ingresses
spec:
  rules:
    - apiGroup: networking.k8s.io
      resources: [ingresses]
      bindScope: namespace
      bindCluster: business
