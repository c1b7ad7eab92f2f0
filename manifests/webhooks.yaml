# Generated from manifests/chart by "make manifests". Do not edit.
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: rolegate
  labels:
    app.kubernetes.io/name: rolegate
    app.kubernetes.io/instance: "rolegate"
    app.kubernetes.io/version: "0.2.0"
webhooks:
  - name: mutate.rolegate.internal
    failurePolicy: Fail
    timeoutSeconds: 10
    reinvocationPolicy: IfNeeded
    admissionReviewVersions: [v1]
    sideEffects: None
    matchPolicy: Equivalent
    clientConfig:
      service:
        namespace: "rolegate-system"
        name: rolegate
        port: 443
        path: /mutate
    rules:
      - apiGroups: [auth.alauda.io]
        apiVersions: [v1beta1]
        resources: [roletemplates, functionresources]
        operations: [CREATE, UPDATE]
        scope: "*"
      - apiGroups: [clusterpulse.io]
        apiVersions: [v1alpha1]
        resources: [monitoraccesspolicies]
        operations: [CREATE, UPDATE]
        scope: "*"
    matchConditions:
      # Removing a finalizer works while rolegate is down. Every other write gets its default labels.
      - name: more-than-a-finalizer-removal
        expression: >-
          request.operation != 'UPDATE'
          || !has(oldObject.metadata.finalizers)
          || oldObject.metadata.finalizers.all(f, has(object.metadata.finalizers) && f in object.metadata.finalizers)
          || (has(object.metadata.labels) ? [object.metadata.labels] : []) != (has(oldObject.metadata.labels) ? [oldObject.metadata.labels] : [])
          || (has(object.spec) ? [object.spec] : []) != (has(oldObject.spec) ? [oldObject.spec] : [])
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: rolegate
  labels:
    app.kubernetes.io/name: rolegate
    app.kubernetes.io/instance: "rolegate"
    app.kubernetes.io/version: "0.2.0"
webhooks:
  # These kinds share one entry. An upgrade that added an entry would fail writes until a pod gave it a caBundle.
  - name: validate.rolegate.internal
    failurePolicy: Fail
    timeoutSeconds: 10
    admissionReviewVersions: [v1]
    sideEffects: None
    matchPolicy: Equivalent
    clientConfig:
      service:
        namespace: "rolegate-system"
        name: rolegate
        port: 443
        path: /validate
    rules:
      - apiGroups: [auth.alauda.io]
        apiVersions: [v1beta1]
        resources: [roletemplates, functionresources]
        operations: [CREATE, UPDATE, DELETE]
        scope: "*"
      # Deleting the other kinds is never intercepted, so that access can always be taken away.
      - apiGroups: [auth.alauda.io]
        apiVersions: [v1]
        resources: [userbindings]
        operations: [CREATE, UPDATE]
        scope: "*"
      - apiGroups: [clusterpulse.io]
        apiVersions: [v1alpha1]
        resources: [monitoraccesspolicies, metricsources]
        operations: [CREATE, UPDATE]
        scope: "*"
    matchConditions:
      # An update is skipped only if it changes nothing that a rule reads.
      - name: changes-what-is-granted
        expression: >-
          request.operation != 'UPDATE'
          || (has(object.spec) ? [object.spec] : []) != (has(oldObject.spec) ? [oldObject.spec] : [])
          || request.kind.kind == 'UserBinding' && (
          (has(object.metadata.labels) ? [object.metadata.labels] : []) != (has(oldObject.metadata.labels) ? [oldObject.metadata.labels] : [])
          || (has(object.metadata.annotations) ? [object.metadata.annotations] : []) != (has(oldObject.metadata.annotations) ? [oldObject.metadata.annotations] : []))
          || request.kind.kind == 'RoleTemplate'
          && ['auth.cpaas.io/roletemplate.level', 'auth.cpaas.io/roletemplate.official'].exists(key,
          (has(object.metadata.labels) && key in object.metadata.labels ? [object.metadata.labels[key]] : [])
          != (has(oldObject.metadata.labels) && key in oldObject.metadata.labels ? [oldObject.metadata.labels[key]] : []))
  # This entry fails open and waits only briefly, because rolegate being down must never block Kubernetes' own RBAC.
  - name: clusterroles.rolegate.internal
    failurePolicy: Ignore
    timeoutSeconds: 3
    admissionReviewVersions: [v1]
    sideEffects: None
    matchPolicy: Equivalent
    clientConfig:
      service:
        namespace: "rolegate-system"
        name: rolegate
        port: 443
        path: /validate
    rules:
      - apiGroups: [rbac.authorization.k8s.io]
        apiVersions: [v1]
        resources: [clusterroles]
        operations: [CREATE, UPDATE]
        scope: "*"
    matchConditions:
      # Roles select ClusterRoles by their labels.
      - name: has-labels
        expression: has(object.metadata.labels) && size(object.metadata.labels) > 0
      - name: not-a-system-role
        expression: "!object.metadata.name.startsWith('system:')"
      - name: changes-what-is-granted
        expression: >-
          request.operation != 'UPDATE'
          || (has(object.metadata.labels) ? [object.metadata.labels] : []) != (has(oldObject.metadata.labels) ? [oldObject.metadata.labels] : [])
          || (has(object.rules) ? [object.rules] : []) != (has(oldObject.rules) ? [oldObject.rules] : [])
          || (has(object.aggregationRule) ? [object.aggregationRule] : []) != (has(oldObject.aggregationRule) ? [oldObject.aggregationRule] : [])
