//! What ClusterPulse shows. `tests/gain` compares the search itself with brute force.

use serde_json::{Value, json};

use super::Trees;
use crate::preview::fixtures::*;
use crate::support::{rolegate_command, run};

fn on(policy: Value, pattern: &str) -> Value {
    let mut policy = policy;
    policy["spec"]["scope"]["clusters"]["rules"][0]["selector"] = json!({"matchPattern": pattern});
    policy
}

/// Checks that there is a gain, and that `access` shows each example after the change and hides it before.
#[track_caller]
fn assert_confirmed_gain(old: &[Value], new: &[Value]) {
    let [old, new] = [old, new].map(|policies| [policies, &[source("pvc")]].concat());
    let trees = Trees::new(&old, &new);
    let diff = trees.diff();
    let gained = diff["visibility"]["gained"].as_array().unwrap();
    assert!(!gained.is_empty(), "{diff:#}");
    for gain in gained {
        let arguments: Vec<String> = serde_json::from_value(gain["accessArguments"].clone()).unwrap();
        let shows = |side| {
            let mut command = rolegate_command();
            command.current_dir(trees.scratch.path()).arg("access").args(&arguments);
            let answer = run(command.args(["--catalog", side, "--output", "json"])).json();
            let asked =
                if gain["target"]["type"].is_null() { &answer["cluster"] } else { &answer["types"][0] };
            match gain["target"]["aggregation"].as_str() {
                Some(name) => {
                    answer["types"][0]["aggregations"].is_array()
                        && shown_aggregations(&answer).contains(&name)
                }
                None => asked["verdict"] != "hidden",
            }
        };
        assert_eq!((shows("old"), shows("new")), (false, true), "{gain:#}");
    }
}

#[test]
fn every_way_to_weaken_a_deny_is_a_gain_that_access_confirms() {
    let (open, block) = (on(allow("open", 10, "[{type: pvc}]"), "."), on(deny("block", 20, "[]"), "^prod"));
    let old = [open.clone(), block.clone()];
    assert_confirmed_gain(&old, std::slice::from_ref(&open));
    for weaker in [
        changed(block.clone(), "spec: {access: {enabled: false}}"),
        changed(block.clone(), "spec: {identity: {priority: 5}}"),
        changed(block.clone(), "spec: {identity: {subjects: {groups: [taem]}}}"),
        on(block.clone(), "^prod-"),
    ] {
        assert_confirmed_gain(&old, &[open.clone(), weaker]);
    }
}

#[test]
fn deleting_a_deny_is_undecided_if_the_allows_may_be_elsewhere() {
    let block = [on(deny("block", 20, "[]"), "^prod")];
    let diff = Trees::new(&block, &[]).diff();
    assert_eq!(each(&diff["undecided"], "object"), [r#"MonitorAccessPolicy "clusterpulse/block""#]);
    Trees::new(&block, &[]).with_catalog(&block).assert_no_change();
    Trees::new(&[], &block).assert_no_change();
}

#[test]
fn a_deny_without_a_namespace_may_stand_beside_any_allow() {
    let (open, mut block) = (on(allow("open", 10, "[]"), "."), on(deny("block", 20, "[]"), "^prod"));
    block["metadata"].as_object_mut().unwrap().remove("namespace");
    let trees = Trees::new(&[block], &[]).with_catalog(&[open]);
    assert_eq!(each(&trees.diff()["undecided"], "object"), [r#"MonitorAccessPolicy "block""#]);
    let placed = trees.run("diff old new --namespace clusterpulse --output json").json();
    assert_eq!(each(&placed["visibility"]["gained"], "policy"), ["open"]);
}

#[test]
fn a_wider_filter_is_a_gain_that_access_confirms() {
    for (old, new) in [
        (
            "{type: pvc, filters: {namespaces: {allowed: [app-*]}}}",
            "{type: pvc, filters: {namespaces: {allowed: [app*]}}}",
        ),
        ("{type: pvc, filters: {fields: {phase: {denied: [Lost]}}}}", "{type: pvc}"),
        ("{type: pvc, aggregations: {include: [total_pvcs]}}", "{type: pvc}"),
        ("{type: nodes, filters: {labels: {pool: web}}}", "{type: nodes}"),
    ] {
        assert_confirmed_gain(&[allow("p", 1, &format!("[{old}]"))], &[allow("p", 1, &format!("[{new}]"))]);
    }
}

#[test]
fn a_respelt_pattern_is_no_change_and_a_narrower_one_is_a_loss() {
    let with = |pattern| [on(allow("p", 1, "[]"), pattern)];
    Trees::new(&with("^(dev|test)$"), &with("^test$|^dev$")).assert_no_change();
    let diff = Trees::new(&with("^(dev|test)$"), &with("^dev$")).diff();
    assert_eq!(diff["mayGain"], false);
    assert_eq!(each(&diff["visibility"]["lost"], "example"), [r#"group "team" on cluster "test""#]);
}

#[test]
fn a_field_that_reads_another_path_is_undecided() {
    let policy = allow("p", 1, "[{type: pvc, filters: {fields: {phase: {denied: [Lost]}}}}]");
    let mut moved = source("pvc");
    moved["spec"]["fields"][1]["path"] = json!("status.other");
    let diff = Trees::new(&[policy.clone(), source("pvc")], &[policy, moved]).diff();
    assert_eq!(each(&diff["undecided"], "object"), [r#"MetricSource "clusterpulse/pvc""#]);
}

#[test]
fn a_change_to_the_old_map_of_resources_is_undecided() {
    let with = |visibility| [allow("p", 1, &format!("{{nodes: {{visibility: {visibility}}}}}"))];
    let diff = Trees::new(&with("none"), &with("all")).diff();
    assert_eq!(each(&diff["undecided"], "object"), [r#"MonitorAccessPolicy "clusterpulse/p""#]);
    assert!(each(&diff["undecided"], "cause")[0].contains("0.x"), "{diff:#}");
}
