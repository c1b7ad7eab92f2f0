//! `rolegate role diff`.

use serde_json::{Value, json};

use super::fixtures::*;

fn custom(resources: &str, verbs: &str) -> String {
    format!("customRules: [{{apiGroups: [''], resources: [{resources}], verbs: [{verbs}]}}]")
}

fn between(old: Value, new: Value) -> Folder {
    platform(&[]).and("old.json", &[old]).and("new.json", &[new])
}

#[test]
fn compares_what_is_granted_not_how_it_is_written() {
    let split = "customRules: [{apiGroup: '', resources: [pods], verbs: [get]}, {apiGroup: '', resources: [nodes], verbs: [get]}]";
    for (old, new, gained, lost) in [
        (custom("pods, nodes", "get"), split.into(), &[][..], &[][..]),
        (custom("pods", "get, list"), custom("pods", "get, delete"), &["pods delete"], &["pods list"]),
        (custom("pods", "get"), custom("'*'", "get"), &["* get"], &[]),
        (custom("pods", "'*'"), custom("pods", "get"), &[], &["pods *"]),
    ] {
        let diff = between(role("r", &old), role("r", &new)).json("role diff old.json new.json");
        for (side, expected) in [("gained", gained), ("lost", lost)] {
            let found = diff["roles"].get(0).map_or(Vec::new(), |role| rows(&role[side]));
            assert_eq!(
                found,
                Vec::from_iter(expected.iter().map(|row| format!("{row} spec.customRules[0]"))),
                "{new}"
            );
        }
    }
}

#[test]
fn a_new_level_gains_everything_anew() {
    let old = role("r", &custom("pods", "get"));
    let new = changed(old.clone(), "metadata: {labels: {auth.cpaas.io/roletemplate.level: platform}}");
    let diff = &between(old, new).json("role diff old.json new.json")["roles"][0];
    assert_eq!(diff["gained"][0]["scope"], json!({"level": "platform"}));
    assert_eq!(diff["lost"][0]["scope"], json!({"level": "namespace"}));
}

#[test]
fn pairs_folders_by_name_and_sees_an_edited_function_resource() {
    let user = role("user", "rules: [{functionResourceRef: apps-workloads, verbs: [get]}]");
    let [same, gone, added] = ["same", "gone", "added"].map(|name| role(name, &custom("pods", "get")));
    let mut narrowed = function("apps-workloads", "apps", &["deployments", "daemonsets"]);
    narrowed["spec"]["rules"][0]["bindCluster"] = json!("business");
    let folder = platform(&[])
        .and("base/all.json", &[user.clone(), same.clone(), gone])
        .and("head/all.json", &[user, same, added, narrowed]);
    let diff = folder.json("role diff ./base ./head");
    let names = Vec::from_iter(
        diff["roles"].as_array().unwrap().iter().map(|it| (it["old"].as_str(), it["new"].as_str())),
    );
    assert_eq!(names, [(None, Some("added")), (Some("gone"), None), (Some("user"), Some("user"))]);
    assert_eq!(rows(&diff["roles"][2]["gained"]), ["daemonsets get spec.rules[0]"]);
    assert_eq!(
        rows(&diff["roles"][2]["lost"]),
        ["deployments get spec.rules[0]", "deployments/scale get spec.rules[0]"]
    );
}

#[test]
fn fail_on_gain_counts_what_the_catalog_cannot_show_yet() {
    let dead = |verbs| format!("rules: [{{functionResourceRef: to-come, verbs: [{verbs}]}}]");
    for (old, new, code) in [
        (custom("pods", "get"), custom("pods", "get, list"), 1),
        (custom("pods", "get, list"), custom("pods", "get"), 0),
        (dead("get"), dead("get, delete"), 1),
        (dead("'*'"), dead("get"), 0),
        (selecting("to-developer"), selecting("to-come"), 1),
        (selecting("to-developer"), selecting("to-developer"), 0),
    ] {
        let folder = between(role("r", &old), role("r", &new));
        assert_eq!(
            folder.run("role diff old.json new.json --fail-on-gain").code,
            Some(code),
            "{old} to {new}"
        );
    }
}
