# Generated from manifests/chart by "make manifests". Do not edit.
apiVersion: v1
kind: Namespace
metadata:
  name: rolegate-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  namespace: "rolegate-system"
  name: rolegate
  labels:
    app.kubernetes.io/name: rolegate
    app.kubernetes.io/instance: "rolegate"
    app.kubernetes.io/version: "0.2.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: rolegate
      app.kubernetes.io/instance: "rolegate"
---
apiVersion: v1
kind: ServiceAccount
metadata:
  namespace: "rolegate-system"
  name: rolegate
  labels:
    app.kubernetes.io/name: rolegate
    app.kubernetes.io/instance: "rolegate"
    app.kubernetes.io/version: "0.2.0"
---
apiVersion: v1
kind: ConfigMap
metadata:
  namespace: "rolegate-system"
  name: rolegate
  labels:
    app.kubernetes.io/name: rolegate
    app.kubernetes.io/instance: "rolegate"
    app.kubernetes.io/version: "0.2.0"
data:
  config.yaml: |
    mode: enforce
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rolegate
  labels:
    app.kubernetes.io/name: rolegate
    app.kubernetes.io/instance: "rolegate"
    app.kubernetes.io/version: "0.2.0"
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
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  # rolegate may not create them, so a configuration that was deleted stays deleted.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [rolegate]
    verbs: [get, list, watch, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rolegate
  labels:
    app.kubernetes.io/name: rolegate
    app.kubernetes.io/instance: "rolegate"
    app.kubernetes.io/version: "0.2.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: rolegate
subjects:
  - kind: ServiceAccount
    namespace: "rolegate-system"
    name: rolegate
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  namespace: "rolegate-system"
  name: rolegate
  labels:
    app.kubernetes.io/name: rolegate
    app.kubernetes.io/instance: "rolegate"
    app.kubernetes.io/version: "0.2.0"
rules:
  # Together with a name, `create` allows only a server-side apply of that one Secret.
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [rolegate-tls]
    verbs: [get, list, watch, create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  namespace: "rolegate-system"
  name: rolegate
  labels:
    app.kubernetes.io/name: rolegate
    app.kubernetes.io/instance: "rolegate"
    app.kubernetes.io/version: "0.2.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: rolegate
subjects:
  - kind: ServiceAccount
    namespace: "rolegate-system"
    name: rolegate
---
apiVersion: v1
kind: Service
metadata:
  namespace: "rolegate-system"
  name: rolegate
  labels:
    app.kubernetes.io/name: rolegate
    app.kubernetes.io/instance: "rolegate"
    app.kubernetes.io/version: "0.2.0"
spec:
  selector:
    app.kubernetes.io/name: rolegate
    app.kubernetes.io/instance: "rolegate"
  ports:
    - name: webhook
      port: 443
      targetPort: webhook
    - name: metrics
      port: 9090
      targetPort: metrics
---
apiVersion: apps/v1
kind: Deployment
metadata:
  namespace: "rolegate-system"
  name: rolegate
  labels:
    app.kubernetes.io/name: rolegate
    app.kubernetes.io/instance: "rolegate"
    app.kubernetes.io/version: "0.2.0"
spec:
  replicas: 2
  minReadySeconds: 5
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: rolegate
      app.kubernetes.io/instance: "rolegate"
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: rolegate
        app.kubernetes.io/name: rolegate
        app.kubernetes.io/version: 0.2.0
    spec:
      serviceAccountName: rolegate
      enableServiceLinks: false
      # The shutdown delay, plus the longest time that an API server waits for a review.
      terminationGracePeriodSeconds: 40
      nodeSelector:
        kubernetes.io/os: linux
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: rolegate
              app.kubernetes.io/instance: "rolegate"
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: rolegate
              app.kubernetes.io/instance: "rolegate"
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: rolegate
          image: "rolegate:0.2.0"
          imagePullPolicy: IfNotPresent
          args:
            - serve
            - --cluster
            - --listen=:9443
            - --metrics-listen=:9090
            - --config=/etc/rolegate/config/config.yaml
            - --shutdown-delay=5s
            - --log-format=json
            - --log-level=info
            - --tls-secret=$(POD_NAMESPACE)/rolegate-tls
            - --webhook-configuration=rolegate
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  apiVersion: v1
                  fieldPath: metadata.namespace
          ports:
            - name: webhook
              containerPort: 9443
            - name: metrics
              containerPort: 9090
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 10
            timeoutSeconds: 5
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 100m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: config, mountPath: /etc/rolegate/config, readOnly: true}
      volumes:
        - name: config
          configMap:
            name: rolegate
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: rolegate
  labels:
    app.kubernetes.io/name: rolegate
    app.kubernetes.io/instance: "rolegate"
    app.kubernetes.io/version: "0.2.0"
webhooks:
  - name: mutate.rolegate.internal
    failurePolicy: Fail
    timeoutSeconds: 10
    reinvocationPolicy: IfNeeded
    admissionReviewVersions: [v1]
    sideEffects: None
    matchPolicy: Equivalent
    clientConfig:
      service:
        namespace: "rolegate-system"
        name: rolegate
        port: 443
        path: /mutate
    rules:
      - apiGroups: [auth.alauda.io]
        apiVersions: [v1beta1]
        resources: [roletemplates, functionresources]
        operations: [CREATE, UPDATE]
        scope: "*"
      - apiGroups: [clusterpulse.io]
        apiVersions: [v1alpha1]
        resources: [monitoraccesspolicies]
        operations: [CREATE, UPDATE]
        scope: "*"
    matchConditions:
      # Removing a finalizer works while rolegate is down. Every other write gets its default labels.
      - name: more-than-a-finalizer-removal
        expression: >-
          request.operation != 'UPDATE'
          || !has(oldObject.metadata.finalizers)
          || oldObject.metadata.finalizers.all(f, has(object.metadata.finalizers) && f in object.metadata.finalizers)
          || (has(object.metadata.labels) ? [object.metadata.labels] : []) != (has(oldObject.metadata.labels) ? [oldObject.metadata.labels] : [])
          || (has(object.spec) ? [object.spec] : []) != (has(oldObject.spec) ? [oldObject.spec] : [])
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: rolegate
  labels:
    app.kubernetes.io/name: rolegate
    app.kubernetes.io/instance: "rolegate"
    app.kubernetes.io/version: "0.2.0"
webhooks:
  # These kinds share one entry. An upgrade that added an entry would fail writes until a pod gave it a caBundle.
  - name: validate.rolegate.internal
    failurePolicy: Fail
    timeoutSeconds: 10
    admissionReviewVersions: [v1]
    sideEffects: None
    matchPolicy: Equivalent
    clientConfig:
      service:
        namespace: "rolegate-system"
        name: rolegate
        port: 443
        path: /validate
    rules:
      - apiGroups: [auth.alauda.io]
        apiVersions: [v1beta1]
        resources: [roletemplates, functionresources]
        operations: [CREATE, UPDATE, DELETE]
        scope: "*"
      # Deleting the other kinds is never intercepted, so that access can always be taken away.
      - apiGroups: [auth.alauda.io]
        apiVersions: [v1]
        resources: [userbindings]
        operations: [CREATE, UPDATE]
        scope: "*"
      - apiGroups: [clusterpulse.io]
        apiVersions: [v1alpha1]
        resources: [monitoraccesspolicies, metricsources]
        operations: [CREATE, UPDATE]
        scope: "*"
    matchConditions:
      # An update is skipped only if it changes nothing that a rule reads.
      - name: changes-what-is-granted
        expression: >-
          request.operation != 'UPDATE'
          || (has(object.spec) ? [object.spec] : []) != (has(oldObject.spec) ? [oldObject.spec] : [])
          || request.kind.kind == 'UserBinding' && (
          (has(object.metadata.labels) ? [object.metadata.labels] : []) != (has(oldObject.metadata.labels) ? [oldObject.metadata.labels] : [])
          || (has(object.metadata.annotations) ? [object.metadata.annotations] : []) != (has(oldObject.metadata.annotations) ? [oldObject.metadata.annotations] : []))
          || request.kind.kind == 'RoleTemplate'
          && ['auth.cpaas.io/roletemplate.level', 'auth.cpaas.io/roletemplate.official'].exists(key,
          (has(object.metadata.labels) && key in object.metadata.labels ? [object.metadata.labels[key]] : [])
          != (has(oldObject.metadata.labels) && key in oldObject.metadata.labels ? [oldObject.metadata.labels[key]] : []))
  # This entry fails open and waits only briefly, because rolegate being down must never block Kubernetes' own RBAC.
  - name: clusterroles.rolegate.internal
    failurePolicy: Ignore
    timeoutSeconds: 3
    admissionReviewVersions: [v1]
    sideEffects: None
    matchPolicy: Equivalent
    clientConfig:
      service:
        namespace: "rolegate-system"
        name: rolegate
        port: 443
        path: /validate
    rules:
      - apiGroups: [rbac.authorization.k8s.io]
        apiVersions: [v1]
        resources: [clusterroles]
        operations: [CREATE, UPDATE]
        scope: "*"
    matchConditions:
      # Roles select ClusterRoles by their labels.
      - name: has-labels
        expression: has(object.metadata.labels) && size(object.metadata.labels) > 0
      - name: not-a-system-role
        expression: "!object.metadata.name.startsWith('system:')"
      - name: changes-what-is-granted
        expression: >-
          request.operation != 'UPDATE'
          || (has(object.metadata.labels) ? [object.metadata.labels] : []) != (has(oldObject.metadata.labels) ? [oldObject.metadata.labels] : [])
          || (has(object.rules) ? [object.rules] : []) != (has(oldObject.rules) ? [oldObject.rules] : [])
          || (has(object.aggregationRule) ? [object.aggregationRule] : []) != (has(oldObject.aggregationRule) ? [oldObject.aggregationRule] : [])
