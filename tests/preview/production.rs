//! Kubernetes' own aggregation controller, on what `role migrate` prints.

use itertools::iproduct;
use serde_json::{Value, json};

use super::corpus::{CorpusMigration, permissions_by_scope};
use super::fixtures::cluster_role;
use crate::support::{ControlPlane, eventually_eq};

/// The rules of a ClusterRole as one section of `role show`.
fn as_section(scope: &Value, rules: &Value) -> Value {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let mut rows = Vec::new();
    for rule in list(rules) {
        let names = rule["resourceNames"].as_array().cloned().unwrap_or(vec![Value::Null]);
        for (group, resource, name) in iproduct!(list(&rule["apiGroups"]), list(&rule["resources"]), names) {
            rows.push(json!({"group": group, "resource": resource, "name": name, "verbs": rule["verbs"]}));
        }
    }
    json!({"scope": {"scope": scope}, "permissions": rows})
}

#[test]
fn the_aggregated_rules_of_every_migrated_corpus_role_are_those_of_its_source() {
    let plane = ControlPlane::builder().controllers(&["clusterrole-aggregation"]).start();
    let mut expectations = Vec::new();
    // All the roles are in the cluster together, so a selector that picks up another role's rules would show.
    for (index, migration) in CorpusMigration::of_every_built_in_role().iter().enumerate() {
        let widens = index % 2 == 0;
        let mut objects = migration.migrate(if widens { "widen" } else { "drop" }).json()["items"].take();
        let role = objects.as_array_mut().unwrap().pop().unwrap();
        for object in objects.as_array().unwrap() {
            plane.api().create(object).success();
        }
        let aggregators = role["spec"]["aggregationRules"].as_array().unwrap().iter().map(|rule| {
            let mut aggregator =
                cluster_role(&format!("{index}-{}", rule["scope"].as_str().unwrap()), "{}", "[]");
            aggregator["aggregationRule"] = json!({"clusterRoleSelectors": rule["clusterRoleSelectors"]});
            plane.api().create(&aggregator).success();
            (rule["scope"].clone(), aggregator)
        });
        let is_unlimited = |scope: &Value| {
            let mut fields = scope.as_object().unwrap().keys();
            scope["bindCluster"] == "unlimit"
                && !fields.any(|it| it == "constraintScope" || it.starts_with("bindTarget"))
        };
        let source = migration.run("role show trimmed.json").json();
        let mut expected = permissions_by_scope(&source["scopes"], |scope| widens || is_unlimited(scope));
        expected.retain(|[scope, ..]| scope != "none");
        assert!(expected.len() > 100);
        expectations.push((Vec::from_iter(aggregators), expected));
    }
    for (aggregators, expected) in expectations {
        eventually_eq("the aggregated rules", expected, || {
            let sections =
                aggregators.iter().map(|(scope, it)| as_section(scope, &plane.api().stored(it)["rules"]));
            permissions_by_scope(&sections.collect(), |_| true)
        });
    }
}
