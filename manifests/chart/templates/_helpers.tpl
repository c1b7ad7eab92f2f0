{{/* Short enough for every suffix to fit in 63 characters. */}}
{{- define "rolegate.name" -}}
{{- contains "rolegate" .Release.Name | ternary .Release.Name (printf "%s-rolegate" .Release.Name) | trunc 53 | trimSuffix "-" -}}
{{- end -}}

{{- define "rolegate.selector" -}}
app.kubernetes.io/name: rolegate
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "rolegate.labels" -}}
{{ include "rolegate.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end -}}

{{/* Ends inside `labels`, so that a caller can add its own. */}}
{{- define "rolegate.clusterMetadata" -}}
name: {{ include "rolegate.name" . }}
labels:
  {{- include "rolegate.labels" . | nindent 2 }}
{{- end -}}

{{- define "rolegate.metadata" -}}
namespace: {{ .Release.Namespace | quote }}
{{ include "rolegate.clusterMetadata" . }}
{{- end -}}

{{- define "rolegate.monitoringMetadata" -}}
{{ include "rolegate.metadata" . }}
{{- with .Values.monitoring.labels }}
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end -}}

{{- define "rolegate.image" -}}
{{- required "set image.repository to where you pushed the image from `make image`" .Values.image.repository -}}
:{{ .Values.image.tag | default .Chart.AppVersion }}{{ with .Values.image.digest }}@{{ . }}{{ end -}}
{{- end -}}

{{/* Each source has a Secret of its own, so that a change of source never meets the other's data. */}}
{{- define "rolegate.tlsSecret" -}}
{{- if eq .Values.tls.source "existingSecret" -}}
{{- required "set tls.existingSecret.name" .Values.tls.existingSecret.name -}}
{{- else -}}
{{- include "rolegate.name" . }}-{{ eq .Values.tls.source "certManager" | ternary "serving" "tls" -}}
{{- end -}}
{{- end -}}
