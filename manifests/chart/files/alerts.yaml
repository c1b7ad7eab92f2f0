groups:
  - name: rolegate
    rules:
      - alert: RolegateDown
        expr: absent(up{job="rolegate"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No rolegate replica answers, so roles and access policies cannot be written.

      # From the API server, so it also sees unready pods, a wrong caBundle and a closed firewall.
      - alert: RolegateCallsFailing
        expr: |
          sum(rate(apiserver_admission_webhook_rejection_count{
            name=~"(mutate|validate).rolegate.internal", error_type="calling_webhook_error"}[5m])) > 0
        for: 6m
        labels: {severity: critical}
        annotations:
          summary: The API server fails writes because it cannot call rolegate.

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

      - alert: RolegateCatalogStale
        expr: rolegate_catalog_synced{job="rolegate"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot watch {{ $labels.kind }}, and judges by what it last saw."

      - alert: RolegateReloadFailing
        expr: rolegate_reload_failing{job="rolegate"} == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot update its {{ $labels.source }}, and runs on the last good one."
