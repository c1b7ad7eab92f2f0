//! Permissions by role, whichever object changed.

use serde_json::{Value, json};

use super::Trees;
use crate::preview::fixtures::*;

const READS_LOGS: &str = "rules: [{functionResourceRef: shop-logs, verbs: [get]}]";

fn logs(resources: &[&str]) -> Value {
    function("shop-logs", "", resources)
}

fn viewer(rules: &str) -> Value {
    cluster_role("shop-view", "{to-auditor: 'true'}", rules)
}

const GET_PODS: &str = "[{apiGroups: [''], resources: [pods], verbs: [get]}]";
const EVERYTHING: &str = "[{apiGroups: ['*'], resources: ['*'], verbs: ['*']}]";

#[test]
fn a_function_widens_a_role_that_is_only_in_the_catalog() {
    let built_in = changed(
        role("platform-auditor-system", "rules: [{functionResourceRef: '*', verbs: [list]}]"),
        "metadata: {labels: {auth.cpaas.io/roletemplate.official: 'true'}}",
    );
    let binding = user_binding("b", "shop-reader", "support", &in_namespace("web"));
    let trees = Trees::new(&[logs(&["pods/log"])], &[logs(&["pods/log", "secrets"])]).with_catalog(&[
        role("shop-reader", READS_LOGS),
        built_in,
        binding,
    ]);
    let diff = trees.diff();
    assert_eq!(each(&diff["roles"], "new"), ["platform-auditor-system", "shop-reader"]);
    assert_eq!(rows(&diff["roles"][1]["gained"]), ["secrets get spec.rules[0]"]);
    let holder = &diff["roles"][1]["boundTo"][0];
    assert_eq!((&holder["name"], &holder["place"]["namespace"]), (&json!("support"), &json!("web")));

    let of_roles = trees.run("role diff ./old ./new --fail-on-gain --output json");
    assert_eq!((of_roles.code, of_roles.json()), (Some(1), json!({"roles": diff["roles"]})));
}

#[test]
fn a_deleted_function_is_gone_from_the_catalog_too() {
    let trees =
        Trees::new(&[logs(&["pods/log"])], &[]).with_catalog(&[role("r", READS_LOGS), logs(&["pods/log"])]);
    let diff = trees.diff();
    assert_eq!(rows(&diff["roles"][0]["lost"]), ["pods/log get spec.rules[0]"]);
    assert_eq!(diff["mayGain"], false);
}

#[test]
fn a_selected_role_widens_the_role_that_selects_it() {
    let auditor = role("shop-auditor", &selecting("to-auditor"));
    let diff = Trees::new(&[auditor.clone(), viewer(GET_PODS)], &[auditor, viewer(EVERYTHING)]).diff();
    assert_eq!(rows(&diff["roles"][0]["gained"]), ["* * spec.aggregationRules[0].clusterRoleSelectors[0]"]);
    assert_eq!((&diff["roles"][0]["lost"], &diff["undecided"]), (&json!([]), &json!([])));
}

#[test]
fn only_a_wider_selector_is_a_gain() {
    let with = |values: &str| {
        let selector = format!("{{matchExpressions: [{{key: team, operator: In, values: [{values}]}}]}}");
        [role("r", &format!("aggregationRules: [{{scope: cluster, clusterRoleSelectors: [{selector}]}}]"))]
    };
    let between = |old, new| Trees::new(&with(old), &with(new)).with_catalog(&[viewer(GET_PODS)]);
    between("a, b", "b, a").assert_no_change();
    between("a, b", "b").assert_no_change();
    between("a, b", "b, a").run("role diff ./old ./new --fail-on-gain").success();
    assert_eq!(between("a", "a, b").diff()["mayGain"], true);
}

#[test]
fn a_reference_that_can_grant_more_later_is_a_gain() {
    for (name, note) in [("*", "created later"), ("to-come", "no FunctionResource in the catalog")] {
        let wider = format!(
            "rules: [{{functionResourceRef: shop-logs, verbs: [get]}}, {{functionResourceRef: '{name}', verbs: [get]}}]"
        );
        let diff = Trees::new(&[role("r", READS_LOGS)], &[role("r", &wider)])
            .with_catalog(&[logs(&["pods"])])
            .diff();
        assert_eq!((&diff["mayGain"], &diff["roles"][0]["gained"]), (&json!(true), &json!([])));
        assert!(diff["roles"][0]["notes"][0].as_str().unwrap().contains(note), "{diff:#}");
    }
}

#[test]
fn the_default_level_comes_from_the_config() {
    let spec = "customRules: [{apiGroups: [''], resources: [pods], verbs: [get]}]";
    let unlabelled = changed(role("r", spec), "metadata: {labels: null}");
    let trees = Trees::new(&[unlabelled], &[role("r", spec)]);
    trees.assert_no_change();
    trees
        .scratch
        .write("config.yaml", "defaultLabels: {RoleTemplate: {auth.cpaas.io/roletemplate.level: project}}");
    for command in ["diff", "role diff"] {
        let said = trees.run(&format!("{command} ./old ./new --config config.yaml")).success().stdout;
        assert!(said.contains(r#"the level changes from "project" to "namespace""#), "{said}");
    }
    let shown = trees.run("role show ./old --config config.yaml --output json").json();
    assert_eq!(shown["level"], "project");
}

#[test]
fn a_bound_cluster_role_gains_directly_and_through_aggregation() {
    let top = changed(
        cluster_role("top", "{}", "[]"),
        "aggregationRule: {clusterRoleSelectors: [matchLabels: {to-auditor: 'true'}]}",
    );
    let catalog =
        [top, cluster_role_binding("a", "top", &["ops"]), cluster_role_binding("b", "shop-view", &["dev"])];
    let diff = Trees::new(&[viewer(GET_PODS)], &[viewer(EVERYTHING)]).with_catalog(&catalog).diff();
    assert_eq!(each(&diff["clusterRoles"], "new"), ["shop-view", "top"]);
    assert_eq!(rows(&diff["clusterRoles"][0]["gained"]), ["* * rules[0]"]);
    assert_eq!(rows(&diff["clusterRoles"][1]["gained"]), ["* * aggregationRule.clusterRoleSelectors[0]"]);
    assert_eq!(each(&diff["clusterRoles"][1]["boundTo"], "name"), ["ops"]);
}

#[test]
fn without_a_catalog_it_does_not_vouch_for_what_others_may_use() {
    let offered = cluster_role("extra", "{rbac.authorization.k8s.io/aggregate-to-view: 'true'}", GET_PODS);
    for (old, new) in [
        (vec![logs(&["pods/log"])], logs(&["secrets"])),
        (vec![viewer(GET_PODS)], viewer(EVERYTHING)),
        (vec![], offered),
        (vec![allow("p", 1, "[]")], allow("p", 1, "[{type: pvc}]")),
    ] {
        let diff = Trees::new(&old, &[new]).diff();
        assert!(each(&diff["undecided"], "cause")[0].contains("--catalog"), "{diff:#}");
    }
    Trees::new(&[logs(&["pods/log", "secrets"])], &[logs(&["secrets"])]).assert_no_change();
    Trees::new(&[viewer(GET_PODS)], &[viewer(EVERYTHING)])
        .with_catalog(&[logs(&["pods"])])
        .assert_no_change();
}

#[test]
fn what_cannot_be_read_is_never_an_all_clear() {
    let malformed =
        role("r", "customRules: [{apiGroups: [''], resources: [pods], resourceNames: x, verbs: [get]}]");
    let diff = Trees::new(&[], &[malformed]).diff();
    assert!(each(&diff["undecided"], "cause")[0].contains("resourceNames"), "{diff:#}");

    let trees = Trees::new(&[viewer(GET_PODS)], &[viewer(GET_PODS)]);
    trees.scratch.write("old/broken.yaml", "kind: MonitorAccessPolicy\nspec: [");
    assert!(each(&trees.diff()["undecided"], "cause")[0].contains("broken.yaml"));
    assert_eq!(trees.run("diff new old").code, Some(2));
}

#[test]
fn each_copy_is_compared_with_its_own_base() {
    let with = |verbs| {
        [role("r", &format!("customRules: [{{apiGroups: [''], resources: [pods], verbs: [{verbs}]}}]"))]
    };
    let trees = Trees::new(&[], &[])
        .and("old/prod/r.yaml", &with("get"))
        .and("old/staging/r.yaml", &with("get, delete"))
        .and("new/prod/r.yaml", &with("get, delete"))
        .and("new/staging/r.yaml", &with("delete"));
    let diff = trees.diff();
    assert_eq!(each(&diff["roles"], "file"), ["new/prod/r.yaml", "new/staging/r.yaml"]);
    assert_eq!(rows(&diff["roles"][0]["gained"]), ["pods delete spec.customRules[0]"]);
    assert_eq!(rows(&diff["roles"][1]["lost"]), ["pods get spec.customRules[0]"]);

    let only_prod = trees.and("new/staging/r.yaml", &with("get, delete")).diff();
    assert_eq!(each(&only_prod["roles"], "file"), ["new/prod/r.yaml"]);
}

#[test]
fn a_catalog_that_includes_the_new_files_does_not_hide_what_they_add() {
    let added = [logs(&["pods"]), user_binding("b", "r", "team", &in_namespace("web"))];
    let trees = Trees::new(&[logs(&["pods"])], &added);
    assert_eq!(trees.run("diff old new --catalog . --fail-on-gain").code, Some(1));
}
