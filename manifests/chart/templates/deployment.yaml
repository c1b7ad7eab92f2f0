{{- $name := include "rolegate.name" . -}}
{{- $selfManaged := eq .Values.tls.source "selfManaged" -}}
{{- if has .Values.ports.metrics (list .Values.ports.webhook .Values.ports.service) }}
{{- fail "ports.metrics must differ from ports.webhook and ports.service" }}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "rolegate.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  minReadySeconds: 5
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  selector:
    matchLabels:
      {{- include "rolegate.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "rolegate.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ $name }}
      enableServiceLinks: false
      # The shutdown delay, plus the longest time that an API server waits for a review.
      terminationGracePeriodSeconds: {{ add .Values.shutdownDelaySeconds 35 }}
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- range $key, $value := pick .Values "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- if $value }}
      {{- dict $key $value | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              {{- include "rolegate.selector" $ | nindent 14 }}
        {{- end }}
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      containers:
        - name: rolegate
          image: {{ include "rolegate.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            - --cluster
            - --listen=:{{ .Values.ports.webhook }}
            - --metrics-listen=:{{ .Values.ports.metrics }}
            - --config=/etc/rolegate/config/config.yaml
            - --shutdown-delay={{ .Values.shutdownDelaySeconds }}s
            - --log-format=json
            - --log-level={{ .Values.logLevel }}
            {{- if $selfManaged }}
            - --tls-secret=$(POD_NAMESPACE)/{{ include "rolegate.tlsSecret" . }}
            - --webhook-configuration={{ $name }}
            {{- else }}
            - --tls-cert=/etc/rolegate/tls/tls.crt
            - --tls-key=/etc/rolegate/tls/tls.key
            {{- end }}
            {{- if .Values.tls.clientCA }}
            - --client-ca=/etc/rolegate/config/client-ca.crt
            {{- end }}
            {{- if not (include "rolegate.writesEvents" .) }}
            - --no-events
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  apiVersion: v1
                  fieldPath: metadata.namespace
          ports:
            - name: webhook
              containerPort: {{ .Values.ports.webhook }}
            - name: metrics
              containerPort: {{ .Values.ports.metrics }}
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 10
            timeoutSeconds: 5
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: config, mountPath: /etc/rolegate/config, readOnly: true}
            {{- if not $selfManaged }}
            - {name: tls, mountPath: /etc/rolegate/tls, readOnly: true}
            {{- end }}
      volumes:
        - name: config
          configMap:
            name: {{ $name }}
        {{- if not $selfManaged }}
        - name: tls
          secret:
            secretName: {{ include "rolegate.tlsSecret" . | quote }}
        {{- end }}
