//! Stored objects that break a rule: the gauge, and `rolegate audit`.

use serde_json::json;

use super::stack::{ROLEGATE, Stack, assert_mentions};
use crate::support::objects::{FORBIDDEN, READ, field_policy, metric_source, referring_role};
use crate::support::{eventually_eq, rolegate_command, run};

#[test]
fn the_gauge_and_the_command_follow_the_stored_objects() {
    let older = referring_role("older", &[FORBIDDEN], &["create"]);
    let stack = Stack::start(&[older.clone(), metric_source("disk", &["tier"])]);
    let expect_gauge = |kind, rule, action, objects: f64| {
        let labels = [("kind", kind), ("rule", rule), ("action", action)];
        eventually_eq(rule, objects, || stack.rolegate.metrics().sum("rolegate_violations", &labels));
    };
    let audit = |arguments: &[&str]| {
        run(rolegate_command().env("KUBECONFIG", stack.kubeconfig(ROLEGATE)).arg("audit").args(arguments))
    };
    expect_gauge("RoleTemplate", "forbidden-reference", "deny", 1.0);

    // The policy is valid when it is written. It becomes faulty while the webhook is turned off.
    stack.api().create(&field_policy("by-tier", "disk", "tier")).success();
    stack.unregister();
    stack.api().apply(&metric_source("disk", &["zone"])).success();
    stack.register(&stack.rolegate);
    expect_gauge("MonitorAccessPolicy", "unfilterable-field", "deny", 1.0);
    stack.api().create(&referring_role("dead-ends", &["retired-a", "retired-b"], READ)).success();
    expect_gauge("RoleTemplate", "unknown-reference", "warn", 1.0);
    assert_eq!(stack.rolegate.metrics().sum("rolegate_violations", &[]), 3.0);

    let report = audit(&["--output", "json"]);
    assert_eq!(report.code, Some(1), "{report:?}");
    let mut found = Vec::new();
    for object in report.json()["objects"].as_array().unwrap() {
        for finding in object["findings"].as_array().unwrap() {
            found.push(
                json!([object["name"], object["allowed"], finding["rule"], finding["action"]]).to_string(),
            );
        }
    }
    found.sort();
    found.dedup();
    let expected = [
        r#"["by-tier",false,"unfilterable-field","deny"]"#,
        r#"["dead-ends",true,"unknown-reference","warn"]"#,
        r#"["older",false,"forbidden-reference","deny"]"#,
    ];
    assert_eq!(found, expected);
    assert_mentions(&audit(&[]).stdout, &["older", "forbidden-reference", "spec.rules[0]"]);

    stack.api().delete(&older).success();
    stack.api().apply(&metric_source("disk", &["zone", "tier"])).success();
    expect_gauge("RoleTemplate", "forbidden-reference", "deny", 0.0);
    expect_gauge("MonitorAccessPolicy", "unfilterable-field", "deny", 0.0);
    assert_eq!(audit(&[]).code, Some(0), "warnings alone do not fail an audit");

    stack.kill_api_server();
    assert_eq!(audit(&[]).code, Some(2), "an unreachable cluster is not a clean one");
}
