groups:
  - name: rolegate
    rules:
      - alert: RolegateDown
        expr: absent(up{job="rolegate"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No rolegate replica answers, so roles, bindings and access policies cannot be written.

      # This metric comes from the API server, so it also shows unready pods, a wrong caBundle and a closed firewall.
      - alert: RolegateCallsFailing
        expr: |
          sum(rate(apiserver_admission_webhook_rejection_count{
            name=~"(mutate|validate).rolegate.internal", error_type="calling_webhook_error"}[5m])) > 0
        for: 6m
        labels: {severity: critical}
        annotations:
          summary: The API server fails writes because it cannot call rolegate.

      # Writes of ClusterRoles fail open, so only the API server knows that they were not checked.
      - alert: RolegateClusterRolesUnchecked
        expr: sum(rate(apiserver_admission_webhook_fail_open_count{name="clusterroles.rolegate.internal"}[5m])) > 0
        for: 6m
        labels: {severity: warning}
        annotations:
          summary: The API server admits ClusterRoles without an answer from rolegate.

      - alert: RolegateRejectionSpike
        expr: sum by (kind, rule) (increase(rolegate_rejections_total{job="rolegate", dry_run="false"}[10m])) > 20
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Over 20 writes of {{ $labels.kind }} in 10 minutes broke {{ $labels.rule }}.

      - alert: RolegateCertificateExpiring
        expr: rolegate_certificate_expiry_timestamp_seconds{job="rolegate"} - time() < 7 * 24 * 3600
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} serves a certificate that expires within 7 days."

      # The average also catches a watch that breaks again and again.
      - alert: RolegateCatalogStale
        expr: avg_over_time(rolegate_catalog_synced{job="rolegate"}[2m]) < 0.9
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot keep its copy of {{ $labels.kind }} up to date."

      - alert: RolegateReloadFailing
        expr: rolegate_reload_failing{job="rolegate"} == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot update its {{ $labels.source }}, and keeps using the last good one."

      - alert: RolegateEventsFailing
        expr: |
          rate(rolegate_events_total{job="rolegate", result="failed"}[30m]) > 0
            and ignoring (result) rate(rolegate_events_total{job="rolegate", result="written"}[30m]) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot write Events, so faults in stored objects do not show on those objects."

      - alert: RolegateLogLinesDropped
        expr: increase(rolegate_log_lines_dropped_total{job="rolegate"}[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has dropped log lines, because its output was not read fast enough."
