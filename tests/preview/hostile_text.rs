//! Text from objects and arguments stays text in every format.

use serde_json::json;

use super::fixtures::*;
use crate::support::{Finished, yaml};

const HOSTILE: &str = "x\u{1b}[2J\u{9b}\u{202e}\r\n::error::##[error]`|<img>[a](b)@team\\";

#[track_caller]
fn assert_harmless(finished: &Finished) {
    let printed = format!("{}{}", finished.stdout, finished.stderr);
    assert!(printed.contains("<img>"), "the text is not shown at all: {finished:?}");
    assert!(printed.chars().all(|it| it == '\n' || (' '..='~').contains(&it)), "{finished:?}");
    assert!(!printed.contains("##["), "{finished:?}");
    assert!(!printed.lines().any(|line| line.trim_start().starts_with("::")), "{finished:?}");
}

fn hostile_roles() -> Folder {
    let mut hostile = role("hostile", "{}");
    hostile["metadata"]["annotations"] = json!({"note": HOSTILE});
    hostile["spec"] = json!({
        "rules": [{"functionResourceRef": HOSTILE, "verbs": ["get"]}, {"functionResourceRef": "odd", "verbs": ["get"]}],
        "customRules": [{"apiGroups": [HOSTILE], "resources": [HOSTILE], "resourceNames": [HOSTILE], "verbs": [HOSTILE]}],
    });
    let mut odd = function("odd", "", &["pods"]);
    odd["spec"]["rules"][0]["bindTargetNamespace"] = json!(HOSTILE);
    let plain = role("plain", "rules: [{functionResourceRef: odd, verbs: [get]}]");
    platform(&[odd, plain, role("empty", "{}")]).and("hostile.json", &[hostile])
}

#[test]
fn roles_cannot_drive_the_terminal() {
    let folder = hostile_roles();
    for line in ["show hostile.json", "diff empty hostile.json"] {
        assert_harmless(&folder.run(&format!("role {line}")).success());
        assert_harmless(&folder.run(&format!("role {line} --output json")).success());
    }
    assert_harmless(&folder.run_with("role show", &[HOSTILE]).failure());
}

#[test]
fn bindings_and_examples_cannot_drive_the_terminal() {
    let mut binding = user_binding("b", "plain", "team", "{}");
    binding["spec"] =
        json!({"subjects": [{"kind": "User", "name": HOSTILE}], "constraint": [{"project": HOSTILE}]});
    let mut policy = allow("p", 1, "[]");
    policy["spec"]["identity"]["subjects"]["groups"] = json!([HOSTILE]);
    let folder = hostile_roles().and("binding.json", &[binding]).and("policy.json", &[policy]);
    for output in ["table", "json"] {
        for line in ["role who-can get pods", "role show plain"] {
            assert_harmless(
                &folder.run(&format!("{line} --catalog binding.json --output {output}")).success(),
            );
        }
    }
    for (file, output) in itertools::iproduct!(["binding.json", "policy.json"], ["table", "json", "markdown"])
    {
        assert_harmless(&folder.run(&format!("diff /dev/null {file} --output {output}")).success());
    }
}

#[test]
fn a_trimmed_copy_keeps_the_text_but_escapes_it() {
    let (folder, line) = (hostile_roles(), "role trim hostile.json --name copy");
    let finished = folder.run_with(line, &["--output", "json"]).success();
    assert_harmless(&finished);
    assert_eq!(finished.json()["metadata"]["annotations"]["note"], HOSTILE);
    folder.assert_refuses(line, "reorder text");

    let in_order = HOSTILE.replace(['\u{202e}', '#'], "");
    let finished = folder.run_with("role trim plain --name copy --display-name", &[&in_order]).success();
    assert_harmless(&finished);
    assert_eq!(yaml(&finished.stdout)["metadata"]["annotations"]["cpaas.io/display-name"], in_order);
}

#[test]
fn no_line_of_a_printed_role_starts_with_a_command() {
    let long = format!("{} ::error::<img> {}", "word ".repeat(15), "word ".repeat(20));
    for text in ["first\n::error::<img>\n", "::error::<img>\nsecond", &long] {
        let mut source = role("source", "rules: [{functionResourceRef: ops-shell, verbs: [get]}]");
        source["metadata"]["annotations"] = json!({"note": text});
        let folder = platform(&[]).and("source.json", &[source]);
        let copy = folder.run("role trim source.json --name copy").success();
        assert_harmless(&copy);
        assert_eq!(yaml(&copy.stdout)["metadata"]["annotations"]["note"], text);
        assert_harmless(&folder.run("role migrate source.json").success());
    }
}

#[test]
fn markdown_keeps_it_inside_code_spans_and_cells() {
    let finished = hostile_roles().run("role diff empty hostile.json --output markdown").success();
    assert_harmless(&finished);
    let is_own_markup =
        |line: &&str| ["<details>", "<summary>Details</summary>", "</details>"].contains(line);
    for line in finished.stdout.lines().filter(|line| !is_own_markup(line)) {
        let outside_code = String::from_iter(line.split('`').step_by(2));
        assert!(
            line.matches('`').count() % 2 == 0 && !outside_code.contains(['<', '[', '@', '\\']),
            "{line}"
        );
        assert!([0, 4].contains(&line.matches('|').count()), "{line}");
    }
}

#[test]
fn policies_cannot_drive_the_terminal() {
    let entry = json!({
        "type": HOSTILE,
        "filters": {"names": {"denied": [HOSTILE]}, "fields": {HOSTILE: {"allowed": [HOSTILE]}}, "labels": {HOSTILE: HOSTILE}},
        "aggregations": {"exclude": [format!("{HOSTILE}!")]},
        HOSTILE: 1,
    });
    let policy =
        policy_with_rules("hostile", 1, json!([{"selector": {"matchPattern": "x"}, "resources": [entry]}]));
    let mut source = source("hostile");
    source["spec"] = json!({"rbac": {"resourceTypeName": HOSTILE}, "aggregations": [{"name": HOSTILE}]});
    let folder = Folder::with_catalog(&[policy, source]);
    for output in ["table", "json"] {
        let line = format!("access --as-group team --output {output}");
        assert_harmless(&folder.run_with(&line, &["--on", HOSTILE]).success());
        let finished = folder.run_with(&line, &[HOSTILE, "--on", HOSTILE, "--name", HOSTILE]);
        assert_eq!(finished.code, Some(1), "{finished:?}");
        assert_harmless(&finished);
    }
}
