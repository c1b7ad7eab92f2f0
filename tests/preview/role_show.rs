//! `rolegate role show`.

use serde_json::json;

use super::fixtures::*;
use crate::support::{project_path, rolegate_command, run, run_with_input};

const MIXED: &str = "
rules: [{functionResourceRef: apps-workloads, verbs: ['*']}, {functionResourceRef: gone, verbs: [get]}]
customRules:
  - {apiGroups: [''], resources: [secrets], resourceNames: [tls], verbs: [get]}
  - {nonResourceURLs: [/healthz/*], verbs: [get]}";

#[test]
fn lists_permissions_by_scope_with_their_entries() {
    let folder = platform(&[role("mixed", MIXED), role("selecting", &selecting("to-auditor"))]);
    let shown = folder.json("role show mixed");
    assert_eq!(
        rows(&shown["scopes"]),
        [
            "deployments * spec.rules[0]",
            "deployments/scale * spec.rules[0]",
            "secrets get spec.customRules[0]",
            "/healthz/* get spec.customRules[1]"
        ]
    );
    let binding = json!({"bindScope": "namespace", "bindCluster": "unlimit", "bindNamespacePart": "common"});
    assert_eq!(
        [&shown["scopes"][0]["scope"], &shown["scopes"][1]["scope"]],
        [&binding, &json!({"level": "namespace"})]
    );
    assert_eq!(shown["unresolved"], json!(["gone"]));

    let section = &folder.json("role show selecting")["scopes"][0];
    assert_eq!(section["scope"], json!({"scope": "business-ns"}));
    assert_eq!(each(&section["permissions"], "through"), ["job-viewer"]);
}

#[test]
fn lists_generated_cluster_roles_and_user_bindings() {
    let binding = |name: &str, role: &str| json!({"apiVersion": "auth.alauda.io/v1", "kind": "UserBinding", "metadata": {"name": name}, "spec": {"roleRef": role}});
    let generated = cluster_role("generated", "{auth.cpaas.io/role.relative: mixed}", "[]");
    let folder =
        platform(&[role("mixed", MIXED), generated, binding("ours", "mixed"), binding("theirs", "other")]);
    let shown = folder.json("role show mixed");
    assert_eq!(
        (&shown["generatedClusterRoles"], &shown["userBindings"]),
        (&json!(["generated"]), &json!(["ours"]))
    );
}

#[test]
fn lists_bindings_by_subject_and_place() {
    let folder =
        platform(&[role("mixed", MIXED), user_binding("9f86d081", "mixed", "support", &in_namespace("web"))]);
    let shown = folder.run("role show mixed").success().stdout;
    let row = Vec::from_iter(shown.lines().last().unwrap().split_whitespace()).join(" ");
    assert_eq!(row, "group support cluster=prod namespace=web project=shop 9f86d081");
}

#[test]
fn can_answers_yes_or_no_in_words_and_status() {
    let folder = platform(&[role("mixed", MIXED)]);
    for (question, answer, code) in [
        ("delete deployments.apps", "yes", 0),
        ("update deployments.apps/scale", "yes", 0),
        ("update deployments.apps/status", "no", 1),
        ("get /healthz/etcd", "yes", 0),
        ("get secrets", "no", 1),
        ("get secrets --resource-name tls", "yes", 0),
        ("get secrets --resource-name other", "no", 1),
    ] {
        let finished = folder.run(&format!("role show mixed --can {question}"));
        assert_eq!((finished.stdout.lines().next(), finished.code), (Some(answer), Some(code)), "{question}");
    }
    let can = folder.json("role show mixed --can get secrets");
    assert_eq!(each(&can["namedOnly"][0]["permissions"], "name"), ["tls"]);
}

#[test]
fn rejects_a_question_whose_no_would_mislead() {
    let folder = platform(&[
        role("mixed", MIXED),
        role("batch", "customRules: [{apiGroups: [batch], resources: [jobs], verbs: [get]}]"),
        role("broken", "customRules: [{resourceNames: x, verbs: [get]}]"),
    ]);
    folder.assert_refuses("role show mixed --can get secret", r#"did you mean "secrets""#);
    folder.assert_refuses("role show mixed --can get deployments", "add its group");
    folder.assert_refuses("role show mixed --can GET secrets", r#"did you mean "get""#);
    folder.assert_refuses("role show batch --can get jobs.btach", r#"did you mean "jobs.batch""#);
    folder.assert_refuses("role show mixd", r#"did you mean "mixed""#);
    folder.assert_refuses("role show catalog.json", "several roles");
    folder.assert_refuses("role show broken", "spec.customRules[0].resourceNames");

    let finished = run(rolegate_command()
        .args(["role", "show"])
        .arg(project_path("examples/admitted/workload-viewer.yaml")));
    assert!(finished.failure().stderr.contains("needs FunctionResources"));
}

#[test]
fn reads_standard_input_and_the_objects_beside_the_role() {
    let input = format!("{}\n---\n{}", role("mixed", MIXED), function("gone", "", &["nodes"]));
    run_with_input(rolegate_command().args(["role", "show", "-", "--can", "get", "nodes"]), input).success();
}

#[test]
fn rejects_a_rule_whose_lists_multiply_past_the_limit() {
    let names = Vec::from_iter((0..2000).map(|index| format!("n{index}")));
    let mut huge = role("huge", "{}");
    huge["spec"]["customRules"] = json!([{"apiGroups": names, "resources": names, "verbs": ["get"]}]);
    let folder = platform(&[huge]);
    folder.assert_refuses("role show huge", "work limit");
    folder.run("role show huge --can get n1.n2").success();
}
