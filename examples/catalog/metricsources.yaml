apiVersion: v1
kind: Namespace
metadata:
  name: clusterpulse
---
# Defines the type `volume` for the policies of this namespace.
apiVersion: clusterpulse.io/v1alpha1
kind: MetricSource
metadata:
  name: volumes
  namespace: clusterpulse
spec:
  source:
    apiVersion: v1
    kind: PersistentVolumeClaim
  fields:
    - {name: storageClass, path: spec.storageClassName}
    - {name: phase, path: status.phase}
    - {name: bytes, path: status.capacity.storage, type: quantity}
  aggregations:
    - {name: volume_count, function: count}
    - {name: total_bytes, function: sum, field: bytes}
  rbac:
    resourceTypeName: volume
    filterableFields: [storageClass, phase]
