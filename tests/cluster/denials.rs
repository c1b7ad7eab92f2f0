//! What a user of kubectl is told.

use std::fs;

use serde_json::json;

use super::stack::{SHARED, assert_mentions};
use crate::support::objects::{FORBIDDEN, OFFICIAL, READ, labelled, referring_role, restorable};
use crate::support::{objects_in, project_path, rules_in};

fn example(name: &str) -> String {
    fs::read_to_string(project_path("examples").join(name)).unwrap()
}

#[test]
fn rejects_the_forbidden_reference_naming_rule_field_and_fix() {
    let manifest = example("denied/forbidden-reference.yaml");
    let refusal = SHARED.kubectl().apply(&manifest).failure();
    let finding = "[forbidden-reference] spec.rules[1].functionResourceRef";
    assert_mentions(&refusal.stderr, &["(Forbidden)", "\"team-developer\"", finding, FORBIDDEN, "remove"]);
    assert!(!SHARED.api().exists(&crate::support::yaml(&manifest)));
}

#[test]
fn rejects_references_beside_aggregation() {
    let refusal = SHARED.kubectl().apply(&example("denied/rules-aggregation-conflict.yaml")).failure();
    assert_mentions(&refusal.stderr, &["[rules-aggregation-conflict] spec.", "aggregationRules"]);
}

#[test]
fn rejects_a_renamed_export_of_a_built_in_role() {
    let built_in =
        labelled(referring_role("namespace-developer-system", &[FORBIDDEN], &["*"]), OFFICIAL, "true");
    SHARED.kubectl().apply(&built_in).success();

    let export = SHARED.kubectl().run(&["get", "roletemplate", "namespace-developer-system", "-o=json"]);
    let mut copy = restorable(export.success().json());
    copy["metadata"]["name"] = "developer-copy".into();
    let refusal = SHARED.kubectl().apply(&copy).failure();
    assert_mentions(&refusal.stderr, &["[forbidden-reference] spec.rules[0]", "[official-label]"]);
}

#[test]
fn rejects_each_denied_example_by_the_rule_in_its_name() {
    let files: Vec<_> = fs::read_dir(project_path("examples/denied")).unwrap().map(Result::unwrap).collect();
    assert!(!files.is_empty());
    for file in files.iter().map(fs::DirEntry::path) {
        let reply = SHARED.api().create(&objects_in(&file)[0]);
        assert_eq!(reply.denials(), [file.file_stem().unwrap().to_str().unwrap()], "{reply:?}");
    }
}

#[test]
fn accepts_the_admitted_examples_with_only_the_advertised_warning() {
    let applied = SHARED.kubectl().apply_path(project_path("examples/admitted")).success();
    assert_eq!(rules_in(&applied.stderr), ["read-only-secrets"], "{}", applied.stderr);
}

#[test]
fn one_denial_lists_every_fault_in_a_stable_order() {
    let mut role = referring_role("many-faults", &[FORBIDDEN, "Not A Name"], &["lsit"]);
    role["spec"]["customRules"] = json!([{"verbs": ["get"]}]);
    let first = SHARED.api().create(&role);
    assert_eq!(
        first.denials(),
        ["forbidden-reference", "invalid-custom-rule", "invalid-reference", "invalid-verb"]
    );
    for _ in 0..10 {
        assert_eq!(SHARED.api().create(&role).message(), first.message());
    }
}

#[test]
fn every_warned_rule_survives_the_api_servers_warning_budget() {
    let dead: Vec<String> = (0..300).map(|number| format!("retired-feature-{number}")).collect();
    let mut role = labelled(referring_role("many-warnings", &dead, READ), OFFICIAL, "true");
    role["spec"]["customRules"] = json!([{"apiGroup": "", "resources": ["pods"], "verbs": ["archive"]}]);
    let reply = SHARED.api().dry_run().create(&role).success();
    assert_eq!(reply.warned(), ["legacy-spelling", "official-label", "unknown-reference", "unusual-verb"]);
}

#[test]
fn a_control_character_in_a_value_does_not_lose_its_warning() {
    let rule = json!({"apiGroups": [""], "resources": ["pods"], "verbs": ["arch\nive\u{1b}[2J"]});
    let role = crate::support::objects::role("odd-verb", json!({"customRules": [rule]}));
    assert_eq!(SHARED.api().dry_run().create(&role).success().warned(), ["unusual-verb"]);
}

#[test]
fn a_forced_apply_that_is_denied_leaves_the_live_object() {
    let role = referring_role("forced", &["apps-workloads"], READ);
    SHARED.kubectl().apply(&role).success();
    let before = SHARED.api().stored(&role);

    let refusal =
        SHARED.kubectl().run_on(&["apply", "--force"], &referring_role("forced", &[FORBIDDEN], READ));
    assert_mentions(&refusal.failure().stderr, &["[forbidden-reference]"]);
    assert_eq!(SHARED.api().stored(&role), before);
}

#[test]
fn accepts_managed_fields_nested_deeper_than_a_json_tree_allows() {
    let role = referring_role("deeply-managed", &["apps-workloads"], READ).to_string();
    let fields = format!("{}{{}}{}", r#"{"f:a":"#.repeat(2000), "}".repeat(2000));
    let managed = format!(
        r#""metadata":{{"managedFields":[{{"manager":"deep","operation":"Update",
            "apiVersion":"auth.alauda.io/v1beta1","fieldsType":"FieldsV1","fieldsV1":{fields}}}],"#
    );
    let body = role.replace(r#""metadata":{"#, &managed);
    let stored =
        SHARED.api().http.post("/apis/auth.alauda.io/v1beta1/roletemplates", body).unwrap().success();
    assert_mentions(&stored.text, &[OFFICIAL, &r#"{"f:a":"#.repeat(2000)]);
}

#[test]
fn the_readme_shows_a_real_refusal() {
    let readme = std::fs::read_to_string(project_path("README.md")).unwrap();
    let example = readme.split("```shell-session\n$ kubectl ").nth(1).unwrap().split("```").next().unwrap();
    let (arguments, expected) = example.split_once('\n').unwrap();
    let mut kubectl = SHARED.kubectl().command();
    let refusal = crate::support::run(kubectl.args(arguments.split(' ')).current_dir(project_path("")));
    assert_eq!(refusal.failure().stderr, expected);
}
