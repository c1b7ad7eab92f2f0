apiVersion: v1
kind: Service
metadata:
  {{- include "rolegate.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "rolegate.selector" . | nindent 4 }}
  ports:
    - name: webhook
      port: {{ .Values.ports.service }}
      targetPort: webhook
    - name: metrics
      port: {{ .Values.ports.metrics }}
      targetPort: metrics
