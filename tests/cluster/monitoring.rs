//! What operators see of a write.

use serde_json::json;

use super::stack::{OPERATOR, Stack};
use crate::support::objects::{FORBIDDEN, READ, referring_role};
use crate::support::{Prometheus, eventually};

#[test]
fn prometheus_finds_a_rejection_by_kind_and_rule() {
    let stack = Stack::start(&[]);
    let prometheus = Prometheus::scraping(&[stack.rolegate.metrics_address]);
    let role = referring_role("counted", &[FORBIDDEN], READ);
    stack.api().dry_run().create(&role).denied_by("forbidden-reference");
    stack.kubectl().apply(&role).failure();

    let query = r#"sum by (kind, rule) (rolegate_rejections_total{dry_run="false"}) > 0"#;
    let samples = prometheus.wait_for_samples(query);
    assert_eq!(samples.len(), 1, "{samples:?}");
    assert_eq!(samples[0]["metric"], json!({"kind": "RoleTemplate", "rule": "forbidden-reference"}));
    assert_eq!(samples[0]["value"][1], "1");
}

#[test]
fn a_warning_is_also_a_log_line_and_a_counter() {
    let stack = Stack::start(&[]);
    let role = referring_role("unseen-warning", &["apps-workload"], READ);
    assert_eq!(stack.api_as(OPERATOR).create(&role).success().warned(), ["unknown-reference"]);

    let labels = [("kind", "RoleTemplate"), ("rule", "unknown-reference")];
    assert_eq!(stack.rolegate.metrics().sum("rolegate_warnings_total", &labels), 1.0);
    eventually("a log line with the object, the rule and the requester", || {
        let parts = ["unseen-warning", "unknown-reference", OPERATOR];
        stack.rolegate.logs().iter().any(|line| parts.iter().all(|part| line.to_string().contains(part)))
    });
}
