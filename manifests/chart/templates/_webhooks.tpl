{{- define "rolegate.webhookMetadata" -}}
{{ include "rolegate.clusterMetadata" . }}
{{- if eq .Values.tls.source "certManager" }}
annotations:
  cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/{{ include "rolegate.name" . }}
{{- end }}
{{- end -}}

{{/* What both webhooks share. Takes the root context and "mutate" or "validate". */}}
{{- define "rolegate.webhook" -}}
{{- $root := first . -}}
name: {{ last . }}.rolegate.internal
admissionReviewVersions: [v1]
sideEffects: None
matchPolicy: Equivalent
failurePolicy: {{ $root.Values.webhook.failurePolicy }}
timeoutSeconds: {{ $root.Values.webhook.timeoutSeconds }}
clientConfig:
  service:
    namespace: {{ $root.Release.Namespace | quote }}
    name: {{ include "rolegate.name" $root }}
    port: {{ $root.Values.ports.service }}
    path: /{{ last . }}
  {{- if eq $root.Values.tls.source "existingSecret" }}
  caBundle: {{ required "set tls.existingSecret.caBundle to the PEM of the CA" $root.Values.tls.existingSecret.caBundle | b64enc }}
  {{- end }}
{{- end -}}

{{/* Takes the operations on the two cluster-scoped kinds. Deleting a policy is never intercepted. */}}
{{- define "rolegate.rules" -}}
- apiGroups: [auth.alauda.io]
  apiVersions: [v1beta1]
  resources: [roletemplates, functionresources]
  operations: [{{ . }}]
  scope: "*"
- apiGroups: [clusterpulse.io]
  apiVersions: [v1alpha1]
  resources: [monitoraccesspolicies]
  operations: [CREATE, UPDATE]
  scope: "*"
{{- end -}}

{{/* CEL: whether an update changes this field. Optional syntax would be shorter, but needs Kubernetes 1.29. */}}
{{- define "rolegate.changes" -}}
(has(object.{{ . }}) ? [object.{{ . }}] : []) != (has(oldObject.{{ . }}) ? [oldObject.{{ . }}] : [])
{{- end -}}
