# Gives the role "auditor" to the group "reviewers" in one namespace.
apiVersion: auth.alauda.io/v1
kind: UserBinding
metadata:
  name: reviewers-shop-web
  labels:
    auth.cpaas.io/role.name: auditor
    auth.cpaas.io/role.level: namespace
    auth.cpaas.io/group.name: reviewers
    cpaas.io/cluster: prod
    cpaas.io/project: shop
    cpaas.io/namespace: shop-web
