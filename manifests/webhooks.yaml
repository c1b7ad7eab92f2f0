# Generated from manifests/chart by "make manifests". Do not edit.
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: rolegate
  labels:
    app.kubernetes.io/name: rolegate
    app.kubernetes.io/instance: "rolegate"
    app.kubernetes.io/version: "0.1.0"
webhooks:
  - name: mutate.rolegate.internal
    admissionReviewVersions: [v1]
    sideEffects: None
    matchPolicy: Equivalent
    failurePolicy: Fail
    timeoutSeconds: 10
    clientConfig:
      service:
        namespace: "rolegate-system"
        name: rolegate
        port: 443
        path: /mutate
    reinvocationPolicy: IfNeeded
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
      # Removing a finalizer works with the webhook down. Every other write gets its default labels.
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
    app.kubernetes.io/version: "0.1.0"
webhooks:
  - name: validate.rolegate.internal
    admissionReviewVersions: [v1]
    sideEffects: None
    matchPolicy: Equivalent
    failurePolicy: Fail
    timeoutSeconds: 10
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
      - apiGroups: [clusterpulse.io]
        apiVersions: [v1alpha1]
        resources: [monitoraccesspolicies]
        operations: [CREATE, UPDATE]
        scope: "*"
    matchConditions:
      # Skips only updates that no rule judges: the spec and these two labels are as they were.
      - name: changes-what-is-granted
        expression: >-
          request.operation != 'UPDATE'
          || (has(object.spec) ? [object.spec] : []) != (has(oldObject.spec) ? [oldObject.spec] : [])
          || ['auth.cpaas.io/roletemplate.level', 'auth.cpaas.io/roletemplate.official'].exists(key,
          (has(object.metadata.labels) && key in object.metadata.labels ? [object.metadata.labels[key]] : [])
          != (has(oldObject.metadata.labels) && key in oldObject.metadata.labels ? [oldObject.metadata.labels[key]] : []))
