//! What operators see of a write.

use serde_json::json;

use super::stack::{OPERATOR, ROLEGATE, Stack, furnished_plane, wait_for_catalog};
use crate::support::objects::{
    FORBIDDEN, READ, aggregating_role, cluster_role, labelled, permission, referring_role,
};
use crate::support::{Prometheus, Rolegate, Scratch, eventually};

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

#[test]
fn counts_each_label_that_it_adds_and_each_use_of_an_exemption() {
    let (plane, scratch) = (furnished_plane(), Scratch::new());
    let exemption =
        "exemptions: [{rules: [forbidden-reference], names: [excused], reason: it is being migrated}]";
    let config = scratch.write("config.yaml", exemption);
    let rolegate = Rolegate::builder().cluster(plane.kubeconfig(ROLEGATE)).config(config).start();
    plane.register(&rolegate);
    let count = |name, labels: &[(&str, &str)]| rolegate.metrics().get(name, labels).unwrap();
    let labels_added = || count("rolegate_labels_injected_total", &[("kind", "RoleTemplate")]);
    let before = labels_added();

    let excused = referring_role("excused", &[FORBIDDEN, FORBIDDEN], READ);
    let stored = plane.api().create(&excused).success().json();
    let number_of_labels = |role: &serde_json::Value| role["metadata"]["labels"].as_object().unwrap().len();
    let added = number_of_labels(&stored) - number_of_labels(&excused);
    assert!(added > 0);
    assert_eq!(labels_added() - before, added as f64);

    let mut labelled = referring_role("not-excused", &[FORBIDDEN], READ);
    labelled["metadata"]["labels"] = stored["metadata"]["labels"].clone();
    plane.api().create(&labelled).denied_by("forbidden-reference");
    assert_eq!(labels_added() - before, added as f64);
    assert_eq!(
        count("rolegate_exemptions_total", &[("kind", "RoleTemplate"), ("rule", "forbidden-reference")]),
        1.0
    );
    assert_eq!(count("rolegate_exemptions_total", &[]), 1.0);
    eventually("the reason to be logged", || {
        rolegate.logs().iter().any(|line| line["reasons"] == "it is being migrated")
    });
}

#[test]
fn a_fault_in_a_dependent_is_counted_under_the_written_kind_and_logged_with_its_name() {
    let selected = |rule| labelled(cluster_role("selected", json!([rule])), "team", "payments");
    let stack = Stack::start(&[
        selected(permission("batch", "jobs", READ)),
        aggregating_role("payer", json!({"team": "payments"})),
    ]);
    wait_for_catalog(&stack.rolegate, "RoleTemplate", 1);
    let labels = [("kind", "ClusterRole"), ("rule", "wildcard-grant"), ("dry_run", "false")];
    let rejections = || stack.rolegate.metrics().get("rolegate_rejections_total", &labels);
    assert_eq!(rejections(), Some(0.0), "the series must exist before its first event");

    stack.api().apply(&selected(permission("*", "*", READ))).denied_by("wildcard-grant");
    assert_eq!(rejections(), Some(1.0));
    eventually("a log line that names the role", || {
        let logs = stack.rolegate.logs();
        logs.iter().any(|line| line["kind"] == "ClusterRole" && line["dependents"] == "RoleTemplate/payer")
    });
}
