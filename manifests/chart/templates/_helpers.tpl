{{/* The name is cut short enough for every suffix to fit in 63 characters. */}}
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

{{/* The text ends inside `labels`, so that a caller can add its own. */}}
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

{{/* Not empty unless `events` is false. `helm upgrade --reuse-values` leaves out values that an older chart lacked. */}}
{{- define "rolegate.writesEvents" -}}
{{- if ne (toString .Values.events) "false" }}true{{ end -}}
{{- end -}}

{{/* Each source has its own Secret, so that after a change of source rolegate never reads the other source's data. */}}
{{- define "rolegate.tlsSecret" -}}
{{- if eq .Values.tls.source "existingSecret" -}}
{{- required "set tls.existingSecret.name" .Values.tls.existingSecret.name -}}
{{- else -}}
{{- include "rolegate.name" . }}-{{ eq .Values.tls.source "certManager" | ternary "serving" "tls" -}}
{{- end -}}
{{- end -}}
