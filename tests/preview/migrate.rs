//! `rolegate role migrate`.

use serde_json::{Value, json};

use super::fixtures::*;
use crate::support::{rolegate_command, run, yaml};

const FAITHFUL: &str = "
rules:
  - {functionResourceRef: apps-workloads, verbs: [list, get]}
  - {functionResourceRef: ops-shell, verbs: [create]}
  - {functionResourceRef: gone, verbs: [get]}
customRules: [{apiGroups: [''], resources: [events], verbs: [list]}]";

/// A FunctionResource on `nodes`, with the YAML `binding` merged into its rule.
fn bound(name: &str, binding: &str) -> Value {
    let mut function = function(name, "", &["nodes"]);
    function["spec"]["rules"][0] = changed(function["spec"]["rules"][0].take(), binding);
    function
}

fn referring(name: &str, functions: &[&str]) -> Value {
    let mut role = role(name, "{}");
    role["spec"]["rules"] =
        functions.iter().map(|it| json!({"functionResourceRef": it, "verbs": ["get"]})).collect();
    role
}

/// Migrates `old.json` into `new.yaml`. Returns what it said, and what `diff` finds.
fn migrate(folder: &Folder, flags: &str) -> (String, Value) {
    let finished = folder.run(&format!("role migrate old.json {flags}")).success();
    folder.write("new.yaml", &finished.stdout);
    folder.write("4.5.yaml", "acpVersion: '4.5'");
    folder.run("check new.yaml --strict --config 4.5.yaml").success();
    (finished.stderr, folder.json("diff old.json new.yaml"))
}

#[test]
fn a_faithful_migration_gains_and_loses_nothing() {
    let source =
        changed(role("dev", FAITHFUL), "metadata: {uid: x, annotations: {cpaas.io/display-name: Developer}}");
    let folder = platform(std::slice::from_ref(&source)).and("old.json", &[source]);
    let (said, _) = migrate(&folder, "");
    assert!(said.contains(r#"spec.rules[2]: dropped "gone""#), "{said}");
    for command in ["diff", "role diff"] {
        let finished = folder.run(&format!("{command} old.json new.yaml --fail-on-gain")).success();
        assert_eq!(finished.stdout, "No permission is gained or lost.\n");
    }
    let labels = "{rolegate/role: dev, rolegate/scope: business-ns}";
    let rules = "[{apiGroups: [''], resources: [pods/exec], verbs: [create]},
                  {apiGroups: [apps], resources: [deployments, deployments/scale], verbs: [get, list]}]";
    let spec = format!(
        "rules: []\ncustomRules: [{{apiGroups: [''], resources: [events], verbs: [list]}}]\n\
         aggregationRules: [{{scope: business-ns, clusterRoleSelectors: [matchLabels: {labels}]}}]"
    );
    let expected = json!([
        cluster_role("rolegate:dev:business-ns", labels, rules),
        changed(role("dev", &spec), "metadata: {annotations: {cpaas.io/display-name: Developer}}"),
    ]);
    assert_eq!(folder.json("role migrate old.json")["items"], expected);
    assert_eq!(folder.json("role migrate dev")["items"], expected);
}

#[test]
fn it_passes_the_gate_in_a_repository_that_has_no_catalog() {
    let old = [referring("dev", &["ops-shell"]), function("ops-shell", "", &["pods/exec"])];
    let folder = platform(&[]).and("old.json", &old);
    migrate(&folder, "");
    let mut command = rolegate_command();
    run(command.current_dir(folder.path()).args(["diff", "old.json", "new.yaml", "--fail-on-gain"]))
        .success();
}

#[test]
fn a_limited_rule_needs_a_choice_and_the_diff_shows_exactly_that() {
    for limit in ["{bindCluster: global}", "{constraintScope: cluster}", "{bindTargetNamespace: operators}"] {
        let folder = platform(&[bound("limited", limit)])
            .and("old.json", &[referring("r", &["limited", "ops-shell"])]);
        folder.assert_refuses("role migrate old.json", "spec.rules[0] limited");

        let (said, diff) = migrate(&folder, "--limited-rules drop");
        assert!(said.starts_with("Dropped at") && said.contains("spec.rules[0] limited"), "{said}");
        assert_eq!(rows(&diff["roles"][0]["lost"]), ["nodes get spec.rules[0]"]);
        assert_eq!(diff["mayGain"], false);

        let (said, diff) = migrate(&folder, "--limited-rules widen");
        assert!(said.starts_with("Widened") && said.contains("spec.rules[0] limited"), "{said}");
        assert_eq!(
            rows(&diff["roles"][0]["gained"]),
            ["nodes get spec.aggregationRules[0].clusterRoleSelectors[0]"]
        );
        assert_eq!(diff["roles"][0]["lost"], json!([]));
    }
}

#[test]
fn a_limited_rule_that_adds_nothing_needs_no_choice() {
    let functions = [bound("limited", "{bindCluster: global}"), bound("unlimited", "{}")];
    let folder = platform(&functions).and("old.json", &[referring("r", &["limited", "unlimited"])]);
    assert_eq!(migrate(&folder, "").1["roles"], json!([]));
}

#[test]
fn a_rule_without_any_scope_is_never_widened() {
    let folder = platform(&[bound("nowhere", "{bindNamespacePart: ''}")])
        .and("old.json", &[referring("r", &["nowhere", "ops-shell"])]);
    folder.assert_refuses("role migrate old.json", "spec.rules[0] nowhere");
    let (said, diff) = migrate(&folder, "--limited-rules widen");
    assert!(said.starts_with("Dropped at") && !said.contains("Widened"), "{said}");
    assert_eq!((rows(&diff["roles"][0]["lost"]).len(), &diff["mayGain"]), (1, &json!(false)));
}

#[test]
fn a_folder_migrates_every_custom_role_under_a_label_of_its_own() {
    let [first, second] = ["a", "b"].map(|end| format!("{}{end}", "long.".repeat(20)));
    let built_in = changed(
        referring("namespace-admin-system", &["*"]),
        "metadata: {labels: {auth.cpaas.io/roletemplate.official: 'true'}}",
    );
    let custom = [
        referring(&first, &["ops-shell"]),
        referring(&second, &["apps-workloads"]),
        role("done", &selecting("to-auditor")),
    ];
    let folder = platform(&[]).and("old/custom.json", &custom).and("old/built-in.json", &[built_in]);
    folder.write("config.yaml", "rules: {name-too-long: warn}");
    let finished = folder.run("role migrate ./old --config config.yaml").success();
    assert!(finished.stderr.contains("namespace-admin-system is built in"), "{finished:?}");
    assert_eq!(finished.stdout.matches("kind: RoleTemplate").count(), 3);
    folder.write("new.yaml", &finished.stdout);
    assert_eq!(folder.json("diff old/custom.json new.yaml")["roles"], json!([]));
}

#[test]
fn a_url_rule_loses_the_group_that_kubernetes_would_refuse() {
    let health = bound("health", "{resources: null, nonResourceURLs: [/healthz], bindScope: cluster}");
    let folder = platform(&[health]).and("old.json", &[referring("r", &["health"])]);
    let rules = &folder.json("role migrate old.json")["items"][0]["rules"];
    assert_eq!(*rules, yaml("[{nonResourceURLs: [/healthz], verbs: [get]}]"));
}

#[test]
fn refuses_what_would_grant_more_in_silence() {
    let secrets = "[{apiGroups: [''], resources: [secrets], verbs: [get]}]";
    let folder = platform(&[
        referring("forbidden", &["acp-namespace-resource-manage"]),
        referring("star", &["*"]),
        referring("wildcard", &["look-alike"]),
        referring("dead", &["gone"]),
        referring("newer", &["odd"]),
        bound("odd", "{onlyIn: web}"),
        referring("faulty", &["mixed"]),
        bound("mixed", "{nonResourceURLs: [/x]}"),
        referring("squatted", &["ops-shell"]),
        cluster_role("squatter", "{rolegate/role: squatted, rolegate/scope: business-ns}", secrets),
        referring("taken", &["ops-shell"]),
        cluster_role("rolegate:taken:business-ns", "{}", secrets),
    ]);
    for (role, cause) in [
        ("forbidden", "not allowed in a custom role"),
        ("star", "not allowed in a custom role"),
        ("wildcard", "[wildcard-grant]"),
        ("dead", "nothing would be left"),
        ("newer", "onlyIn"),
        ("faulty", "has a fault"),
        ("squatted", r#""squatter" already exists"#),
        ("taken", r#""rolegate:taken:business-ns" already exists"#),
    ] {
        folder.assert_refuses(&format!("role migrate {role} --limited-rules widen"), cause);
    }
}
