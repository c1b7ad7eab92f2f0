# docs/install.md explains every value.

image:
  # Required: no image is published. `make image` builds one for your registry.
  repository: ""
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# rolegate's config file. Running pods pick up changes.
config:
  mode: enforce

# Write a Kubernetes Event on each stored object that breaks a rule.
events: true

logLevel: info
replicas: 2
shutdownDelaySeconds: 5
extraArgs: []

# The entry for ClusterRoles always fails open, and waits for at most 3 seconds.
webhook:
  failurePolicy: Fail
  timeoutSeconds: 10

tls:
  # selfManaged, certManager or existingSecret
  source: selfManaged
  certManager:
    # If this is empty, the chart adds a CA of its own.
    issuerRef: {}
  existingSecret:
    name: ""
    caBundle: ""
  clientCA: ""

hostNetwork: false
ports:
  webhook: 9443
  metrics: 9090
  service: 443

networkPolicy:
  enabled: false
  webhookFrom: []
  metricsFrom: []

monitoring:
  serviceMonitor: false
  alerts: false
  dashboard: false
  labels: {}

resources:
  requests:
    cpu: 100m
    memory: 64Mi
  limits:
    memory: 512Mi

# No user id is set here: the image has a numeric user, and OpenShift picks an id of its own.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault

priorityClassName: ""
podLabels: {}
podAnnotations: {}
nodeSelector:
  kubernetes.io/os: linux
tolerations: []
affinity: {}
