apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  {{- include "rolegate.webhookMetadata" . | nindent 2 }}
webhooks:
  - {{ include "rolegate.webhook" (list . "mutate") | indent 4 | trim }}
    reinvocationPolicy: IfNeeded
    rules:
      {{- include "rolegate.rules" "CREATE, UPDATE" | nindent 6 }}
    matchConditions:
      # Removing a finalizer works with the webhook down. Every other write gets its default labels.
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
  - {{ include "rolegate.webhook" (list . "validate") | indent 4 | trim }}
    rules:
      {{- include "rolegate.rules" "CREATE, UPDATE, DELETE" | nindent 6 }}
    matchConditions:
      # Skips only updates that no rule judges: the spec and these two labels are as they were.
      - name: changes-what-is-granted
        expression: >-
          request.operation != 'UPDATE'
          || {{ include "rolegate.changes" "spec" }}
          || ['auth.cpaas.io/roletemplate.level', 'auth.cpaas.io/roletemplate.official'].exists(key,
          (has(object.metadata.labels) && key in object.metadata.labels ? [object.metadata.labels[key]] : [])
          != (has(oldObject.metadata.labels) && key in oldObject.metadata.labels ? [oldObject.metadata.labels[key]] : []))
