{{- $name := include "rolegate.name" . -}}
{{- $selfManaged := eq .Values.tls.source "selfManaged" -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "rolegate.metadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "rolegate.clusterMetadata" . | nindent 2 }}
rules:
  - apiGroups: [auth.alauda.io]
    resources: [roletemplates, functionresources, userbindings]
    verbs: [get, list, watch]
  - apiGroups: [clusterpulse.io]
    resources: [monitoraccesspolicies, metricsources]
    verbs: [get, list, watch]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles, clusterrolebindings]
    verbs: [get, list, watch]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  {{- if include "rolegate.writesEvents" . }}
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  {{- end }}
  {{- if $selfManaged }}
  # rolegate may not create them, so a configuration that was deleted stays deleted.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [{{ $name }}]
    verbs: [get, list, watch, patch]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  {{- include "rolegate.clusterMetadata" . | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    namespace: {{ .Release.Namespace | quote }}
    name: {{ $name }}
{{- if $selfManaged }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "rolegate.metadata" . | nindent 2 }}
rules:
  # Together with a name, `create` allows only a server-side apply of that one Secret.
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [{{ include "rolegate.tlsSecret" . }}]
    verbs: [get, list, watch, create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "rolegate.metadata" . | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    namespace: {{ .Release.Namespace | quote }}
    name: {{ $name }}
{{- end }}
