//! One long string that many entries lead to costs its length each time, and is charged so.

use serde_json::{Value, json};

use super::world::*;
use crate::support::objects::{READ, function_resource, referring_role};

#[track_caller]
fn assert_too_costly(world: &World, object: &Value) {
    assert!(outcome(&world.create(object)).contains("deny limit-exceeded"));
}

fn megabyte() -> Value {
    "x".repeat(1 << 20).into()
}

#[test]
fn rejects_a_long_selector_key_with_many_values() {
    let mut role = selecting("{}");
    role["spec"]["aggregationRules"][0]["clusterRoleSelectors"][0]["matchExpressions"] =
        json!([{"key": megabyte(), "operator": "In", "values": vec!["a"; 1000]}]);
    assert_too_costly(&World::new(), &role);
}

#[test]
fn rejects_many_references_to_a_long_binding() {
    let mut long = function_resource("long", "", &["pods"]);
    long["spec"]["rules"][0]["constraintScope"] = megabyte();
    let world = World::new().storing(&[long]).by("team-lead", &[]);
    assert_too_costly(&world, &referring_role("many", &["long"; 1000], READ));
}
