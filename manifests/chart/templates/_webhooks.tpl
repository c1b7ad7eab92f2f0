{{- define "rolegate.webhookMetadata" -}}
{{ include "rolegate.clusterMetadata" . }}
{{- if eq .Values.tls.source "certManager" }}
annotations:
  cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/{{ include "rolegate.name" . }}
{{- end }}
{{- end -}}

{{/* How the API server calls rolegate. Takes the root context, and "mutate" or "validate". */}}
{{- define "rolegate.webhookClient" -}}
{{- $root := first . -}}
admissionReviewVersions: [v1]
sideEffects: None
matchPolicy: Equivalent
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

{{/* A CEL expression that is true if an update changes this field. The shorter `?.` syntax needs Kubernetes 1.29. */}}
{{- define "rolegate.changes" -}}
(has(object.{{ . }}) ? [object.{{ . }}] : []) != (has(oldObject.{{ . }}) ? [oldObject.{{ . }}] : [])
{{- end -}}
