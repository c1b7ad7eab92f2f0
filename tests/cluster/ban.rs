//! Every other way to write "all resources of all groups" is refused, to an admin too.

use serde_json::json;

use super::stack::{OPERATOR, SHARED, Stack, TEAM_LEAD, assert_mentions};
use crate::support::objects::{
    FORBIDDEN, OFFICIAL, READ, aggregating_role, binding, cluster_role, function_resource, labelled,
    permission, referring_role, role,
};
use crate::support::{ADMIN, eventually};

#[test]
fn rejects_a_reference_to_everything() {
    SHARED
        .api_as(OPERATOR)
        .create(&referring_role("star", &["*"], &["get"]))
        .denied_by("forbidden-reference");
}

#[test]
fn rejects_wildcard_custom_rules_in_either_spelling() {
    for rule in
        [permission("*", "*", &["get"]), json!({"apiGroup": "*", "resources": ["*"], "verbs": ["get"]})]
    {
        let role = role("spelled-out", json!({"customRules": [rule]}));
        SHARED.api_as(OPERATOR).create(&role).denied_by("wildcard-grant");
    }
}

#[test]
fn rejects_the_empty_resource_name_which_kubernetes_matches_with_every_list() {
    let mut rule = permission("*", "*", &["list"]);
    rule["resourceNames"] = json!([""]);
    let admin = SHARED.api_as(ADMIN);
    admin.create(&cluster_role("nameless", json!([rule]))).success();
    admin.create(&binding("nameless", "nameless")).success();
    let holder = admin.http.with_header("impersonate-user", "nameless");
    eventually("its holder to list every Secret", || holder.is_ok("/api/v1/secrets"));

    let operator = SHARED.api_as(OPERATOR);
    operator.create(&role("nameless", json!({"customRules": [rule]}))).denied_by("wildcard-grant");
    let mut look_alike = function_resource("nameless", "*", &["*"]);
    look_alike["spec"]["rules"][0]["resourceNames"] = json!([""]);
    operator.create(&look_alike).denied_by("wildcard-grant");
}

#[test]
fn rejects_a_look_alike_function_resource_before_or_after_its_role() {
    let operator = SHARED.api_as(OPERATOR);
    let look_alike = function_resource("look-alike", "*", &["*"]);
    operator.create(&look_alike).denied_by("wildcard-grant");
    operator.create(&referring_role("waits-for-look-alike", &["look-alike"], &["*"])).success();
    operator.create(&look_alike).denied_by("wildcard-grant");
}

#[test]
fn rejects_editing_a_function_resource_into_a_look_alike_before_or_after_its_role() {
    let operator = SHARED.api_as(OPERATOR);
    let widened = function_resource("harmless-at-first", "*", &["*"]);
    operator.create(&function_resource("harmless-at-first", "apps", &["deployments"])).success();
    operator.apply(&widened).denied_by("wildcard-grant");
    operator.create(&referring_role("waits-for-edit", &["harmless-at-first"], &["*"])).success();
    operator.apply(&widened).denied_by("wildcard-grant");
}

#[test]
fn rejects_a_reference_to_a_look_alike_older_than_the_webhook() {
    let stack = Stack::start(&[function_resource("older-look-alike", "*", &["*"])]);
    let refusal = stack.api().create(&referring_role("borrower", &["older-look-alike"], READ));
    assert_mentions(&refusal.denied_by("wildcard-grant").message(), &["older-look-alike"]);
}

#[test]
fn rejects_a_selector_that_picks_up_cluster_admin() {
    let role = aggregating_role("picks-admin", json!({"kubernetes.io/bootstrapping": "rbac-defaults"}));
    let refusal = SHARED.api_as(OPERATOR).create(&role).denied_by("wildcard-grant");
    assert_mentions(&refusal.message(), &["cluster-admin"]);
    SHARED
        .api_as(OPERATOR)
        .create(&aggregating_role("picks-all", json!({})))
        .denied_by("selector-matches-everything");
}

#[test]
fn rejects_a_forged_official_label() {
    let forged = |name| labelled(referring_role(name, &[FORBIDDEN], READ), OFFICIAL, "true");
    SHARED.api_as(OPERATOR).create(&forged("not-built-in")).denied_by("forbidden-reference");
    SHARED.api_as(TEAM_LEAD).create(&forged("namespace-admin-system")).denied_by("built-in-protected");
}

#[test]
fn rejects_turning_a_custom_role_into_a_built_in_one() {
    let team_lead = SHARED.api_as(TEAM_LEAD);
    let squatter = referring_role("platform-auditor-system", &["apps-workloads"], READ);
    team_lead.create(&squatter).success();
    let relabel = json!({"metadata": {"labels": {OFFICIAL: "true"}}});
    team_lead.patch(&squatter, &relabel).denied_by("built-in-protected");
}
