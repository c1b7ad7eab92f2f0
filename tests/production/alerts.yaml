# For `promtool test rules`. Each alert has a series that must fire it, and a similar one that must not.
rule_files: [../../manifests/chart/files/alerts.yaml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="rolegate", instance="a"}', values: 1 0x20}
      - {series: 'up{job="rolegate", instance="b"}', values: 1x10 0x10}
    alert_rule_test:
      - {alertname: RolegateDown, eval_time: 10m}
      - alertname: RolegateDown
        eval_time: 14m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No rolegate replica answers, so roles, bindings and access policies cannot be written."}

  - interval: 1m
    input_series:
      - series: apiserver_admission_webhook_rejection_count{name="mutate.rolegate.internal", error_type="calling_webhook_error"}
        values: 0 0 1x18 2+1x10
      - series: apiserver_admission_webhook_rejection_count{name="validate.rolegate.internal", error_type="no_error"}
        values: 0+9x30
    alert_rule_test:
      - {alertname: RolegateCallsFailing, eval_time: 7m}
      - {alertname: RolegateCallsFailing, eval_time: 20m}
      - alertname: RolegateCallsFailing
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: The API server fails writes because it cannot call rolegate.}

  - interval: 1m
    input_series:
      - series: rolegate_rejections_total{job="rolegate", kind="RoleTemplate", rule="wildcard-grant", dry_run="false"}
        values: 0+5x20
      - series: rolegate_rejections_total{job="rolegate", kind="RoleTemplate", rule="invalid-verb", dry_run="false"}
        values: 0+1x20
      - series: rolegate_rejections_total{job="rolegate", kind="RoleTemplate", rule="invalid-verb", dry_run="true"}
        values: 0+50x20
    alert_rule_test:
      - alertname: RolegateRejectionSpike
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, kind: RoleTemplate, rule: wildcard-grant}
            exp_annotations: {summary: Over 20 writes of RoleTemplate in 10 minutes broke wildcard-grant.}

  - interval: 1m
    input_series:
      - {series: 'rolegate_certificate_expiry_timestamp_seconds{job="rolegate", instance="a"}', values: 518400x20}
      - {series: 'rolegate_certificate_expiry_timestamp_seconds{job="rolegate", instance="b"}', values: 691200x20}
    alert_rule_test:
      - alertname: RolegateCertificateExpiring
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: rolegate, instance: a}
            exp_annotations: {summary: a serves a certificate that expires within 7 days.}

  - interval: 1m
    input_series:
      - {series: 'rolegate_catalog_synced{job="rolegate", instance="a", kind="ClusterRole"}', values: 1 0x10}
      - {series: 'rolegate_catalog_synced{job="rolegate", instance="b", kind="ClusterRole"}', values: 1x7 0x3}
      - {series: 'rolegate_catalog_synced{job="rolegate", instance="c", kind="UserBinding"}', values: 1 0 1 0 1 0 1 0 1 0 1}
    alert_rule_test:
      - alertname: RolegateCatalogStale
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, job: rolegate, instance: a, kind: ClusterRole}
            exp_annotations: {summary: a cannot keep its copy of ClusterRole up to date.}
          - exp_labels: {severity: warning, job: rolegate, instance: c, kind: UserBinding}
            exp_annotations: {summary: c cannot keep its copy of UserBinding up to date.}

  - interval: 1m
    input_series:
      - {series: 'rolegate_reload_failing{job="rolegate", instance="a", source="config"}', values: 0 1x10}
      - {series: 'rolegate_reload_failing{job="rolegate", instance="a", source="certificate"}', values: 1x8 0x2}
    alert_rule_test:
      - alertname: RolegateReloadFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, job: rolegate, instance: a, source: config}
            exp_annotations: {summary: "a cannot update its config, and keeps using the last good one."}

  - interval: 1m
    input_series:
      - series: apiserver_admission_webhook_fail_open_count{name="clusterroles.rolegate.internal"}
        values: 0 0 1x18 2+1x10
      - series: apiserver_admission_webhook_fail_open_count{name="other.example.com"}
        values: 0+9x30
    alert_rule_test:
      - {alertname: RolegateClusterRolesUnchecked, eval_time: 7m}
      - {alertname: RolegateClusterRolesUnchecked, eval_time: 20m}
      - alertname: RolegateClusterRolesUnchecked
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: The API server admits ClusterRoles without an answer from rolegate.}

  - interval: 1m
    input_series:
      - {series: 'rolegate_events_total{job="rolegate", instance="a", result="failed"}', values: 0+1x20}
      - {series: 'rolegate_events_total{job="rolegate", instance="a", result="written"}', values: 0x20}
      - {series: 'rolegate_events_total{job="rolegate", instance="b", result="failed"}', values: 0+1x20}
      - {series: 'rolegate_events_total{job="rolegate", instance="b", result="written"}', values: 0+1x20}
    alert_rule_test:
      - alertname: RolegateEventsFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: rolegate, instance: a, result: failed}
            exp_annotations: {summary: "a cannot write Events, so faults in stored objects do not show on those objects."}

  - interval: 1m
    input_series:
      - {series: 'rolegate_log_lines_dropped_total{job="rolegate", instance="a"}', values: 0x15 7x5}
      - {series: 'rolegate_log_lines_dropped_total{job="rolegate", instance="b"}', values: 0 7x20}
    alert_rule_test:
      - alertname: RolegateLogLinesDropped
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: rolegate, instance: a}
            exp_annotations: {summary: "a has dropped log lines, because its output was not read fast enough."}
