apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  {{- include "rolegate.webhookMetadata" . | nindent 2 }}
webhooks:
  - name: mutate.rolegate.internal
    failurePolicy: {{ .Values.webhook.failurePolicy }}
    timeoutSeconds: {{ .Values.webhook.timeoutSeconds }}
    reinvocationPolicy: IfNeeded
    {{- include "rolegate.webhookClient" (list . "mutate") | nindent 4 }}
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
          || {{ include "rolegate.changes" "metadata.labels" }}
          || {{ include "rolegate.changes" "spec" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  {{- include "rolegate.webhookMetadata" . | nindent 2 }}
webhooks:
  # These kinds share one entry. An upgrade that added an entry would fail writes until a pod gave it a caBundle.
  - name: validate.rolegate.internal
    failurePolicy: {{ .Values.webhook.failurePolicy }}
    timeoutSeconds: {{ .Values.webhook.timeoutSeconds }}
    {{- include "rolegate.webhookClient" (list . "validate") | nindent 4 }}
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
          || {{ include "rolegate.changes" "spec" }}
          || request.kind.kind == 'UserBinding' && (
          {{ include "rolegate.changes" "metadata.labels" }}
          || {{ include "rolegate.changes" "metadata.annotations" }})
          || request.kind.kind == 'RoleTemplate'
          && ['auth.cpaas.io/roletemplate.level', 'auth.cpaas.io/roletemplate.official'].exists(key,
          (has(object.metadata.labels) && key in object.metadata.labels ? [object.metadata.labels[key]] : [])
          != (has(oldObject.metadata.labels) && key in oldObject.metadata.labels ? [oldObject.metadata.labels[key]] : []))
  # This entry fails open and waits only briefly, because rolegate being down must never block Kubernetes' own RBAC.
  - name: clusterroles.rolegate.internal
    failurePolicy: Ignore
    timeoutSeconds: {{ min .Values.webhook.timeoutSeconds 3 }}
    {{- include "rolegate.webhookClient" (list . "validate") | nindent 4 }}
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
          || {{ include "rolegate.changes" "metadata.labels" }}
          || {{ include "rolegate.changes" "rules" }}
          || {{ include "rolegate.changes" "aggregationRule" }}
