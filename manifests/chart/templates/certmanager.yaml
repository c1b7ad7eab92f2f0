{{- if eq .Values.tls.source "certManager" -}}
{{- $name := include "rolegate.name" . -}}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "rolegate.metadata" . | nindent 2 }}
spec:
  secretName: {{ include "rolegate.tlsSecret" . }}
  dnsNames: [{{ $name }}.{{ .Release.Namespace }}.svc]
  usages: [digital signature, server auth]
  privateKey: {algorithm: ECDSA, rotationPolicy: Always}
  issuerRef:
    {{- .Values.tls.certManager.issuerRef | default (dict "name" $name) | toYaml | nindent 4 }}
{{- if not .Values.tls.certManager.issuerRef }}
---
# With a self-signed certificate, each renewal would change the caBundle before the pods had the new certificate.
# A CA that keeps its key avoids that.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "rolegate.metadata" . | nindent 2 }}
spec:
  ca:
    secretName: {{ $name }}-ca
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  namespace: {{ .Release.Namespace | quote }}
  name: {{ $name }}-ca
  labels:
    {{- include "rolegate.labels" . | nindent 4 }}
spec:
  isCA: true
  commonName: rolegate CA
  secretName: {{ $name }}-ca
  duration: 87600h
  privateKey: {algorithm: ECDSA, rotationPolicy: Never}
  issuerRef:
    name: {{ $name }}-root
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  namespace: {{ .Release.Namespace | quote }}
  name: {{ $name }}-root
  labels:
    {{- include "rolegate.labels" . | nindent 4 }}
spec:
  selfSigned: {}
{{- end }}
{{- end }}
