//! The objects beside a role, through which it could gain what it may not.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::stack::{OPERATOR, ROLEGATE, Stack, assert_mentions, furnished_plane, store, wait_until_allowed};
use crate::support::objects::{
    BindingForm, aggregating_role, binding, cluster_role, function_resource, labelled, official, permission,
    referring_role, role, user_binding,
};
use crate::support::{Api, Rolegate, Scratch, eventually, rules_in};

const AUTHOR: &str = "team-lead";

/// The author may write every ACP kind and ClusterRoles, and holds jobs and tokens. Contractors may not have Secrets.
static STACK: LazyLock<(Stack, Scratch)> = LazyLock::new(|| {
    let (plane, scratch) = (furnished_plane(), Scratch::new());
    let write = &["get", "list", "create", "update", "patch", "delete"];
    let rights = json!([
        permission("auth.alauda.io", "*", write),
        permission("rbac.authorization.k8s.io", "clusterroles", write),
        permission("batch", "jobs", &["*"]),
        permission("example.com", "tokens", &["*"]),
    ]);
    let admin = official(referring_role("platform-admin-system", &["*"], &["*"]), "platform");
    store(plane.api(), &[cluster_role("author", rights), binding("author", AUTHOR), admin]);
    wait_until_allowed(&plane, AUTHOR, "/apis/auth.alauda.io/v1/userbindings");
    let ban = "forbiddenPermissions: [{resources: [secrets, tokens.example.com], roles: ['contractor-*'], reason: no credentials}]";
    let config = scratch.write("config.yaml", ban);
    let rolegate = Rolegate::builder().cluster(plane.kubeconfig(ROLEGATE)).config(config).start();
    plane.register(&rolegate);
    (Stack { rolegate, plane }, scratch)
});

fn admin() -> Api {
    STACK.0.api_as(OPERATOR)
}

fn author() -> Api {
    STACK.0.api_as(AUTHOR)
}

fn granting(name: &str, group: &str, resource: &str) -> Value {
    labelled(cluster_role(name, json!([permission(group, resource, &["patch"])])), name, "true")
}

fn selecting(role: &str, name: &str) -> Value {
    aggregating_role(role, json!({name: "true"}))
}

#[test]
fn rejects_binding_oneself_to_the_platform_admin() {
    for form in [BindingForm::Labels, BindingForm::Spec] {
        let own = user_binding(form, "takeover", AUTHOR, "platform-admin-system", "platform", ["", "", ""]);
        author().create(&own).denied_by("privilege-escalation");
        admin().dry_run().create(&own).success();
    }
}

#[test]
fn rejects_binding_a_role_before_it_exists() {
    let early = user_binding(BindingForm::Labels, "early", AUTHOR, "not-yet-there", "platform", ["", "", ""]);
    author().create(&early).denied_by("privilege-escalation");
}

#[test]
fn rejects_taking_a_binding_over_through_its_annotation_or_its_labels() {
    let stored = user_binding(
        BindingForm::Labels,
        "stored",
        "someone",
        "platform-admin-system",
        "platform",
        ["", "", ""],
    );
    admin().create(&stored).success();
    for metadata in [
        json!({"annotations": {"auth.cpaas.io/user.email": AUTHOR}}),
        json!({"labels": {"auth.cpaas.io/group.name": "authors"}}),
    ] {
        author().patch(&stored, &json!({"metadata": metadata})).denied_by("privilege-escalation");
    }
    author().patch(&stored, &json!({"metadata": {"labels": {"team": "a"}}})).success();
    author().delete(&stored).success();
}

#[test]
fn rejects_a_selected_cluster_role_that_grants_everything_in_any_order() {
    store(&admin(), &[granting("widened", "", "pods"), selecting("before-widening", "widened")]);
    let refusal = STACK.0.kubectl_as(OPERATOR).apply(&granting("widened", "*", "*")).failure();
    assert_mentions(&refusal.stderr, &["[wildcard-grant]", "RoleTemplate \"before-widening\""]);

    // No pause between the two writes, so the watch may not have delivered the first.
    for round in 0..10 {
        let [first, second] = ["first", "second"].map(|order| format!("{order}-{round}"));
        admin().create(&selecting(&first, &first)).success();
        admin().create(&granting(&first, "*", "*")).denied_by("wildcard-grant");
        admin().create(&granting(&second, "*", "*")).success();
        admin().create(&selecting(&second, &second)).denied_by("wildcard-grant");
    }
}

#[test]
fn warns_when_an_update_widens_custom_roles() {
    let function = |resources: &[&str]| function_resource("growing", "batch", resources);
    store(&admin(), &[function(&["jobs"]), referring_role("grows", &["growing"], &["get"])]);
    let arguments = ["apply", "--server-side", "--force-conflicts", "--dry-run=server"];
    eventually("the warning", || {
        let applied =
            STACK.0.kubectl_as(OPERATOR).run_on(&arguments, &function(&["jobs", "cronjobs"])).success();
        rules_in(&applied.stderr) == ["widens-roles"] && applied.stderr.contains("\"grows\"")
    });
}

#[test]
fn rejects_swapping_the_content_of_a_function_resource() {
    let credentials = function_resource("credentials", "", &["secrets"]);
    admin().create(&credentials).success();
    author().apply(&function_resource("credentials", "batch", &["jobs"])).denied_by("privilege-escalation");
    author().delete(&credentials).denied_by("privilege-escalation");

    let own = function_resource("own-jobs", "batch", &["jobs"]);
    store(&author(), &[own.clone(), referring_role("own-jobs", &["own-jobs"], &["get"])]);
    author().delete(&own).denied_by("privilege-escalation");
}

#[test]
fn warns_that_every_verb_includes_escalate() {
    for (group, resource) in
        [("rbac.authorization.k8s.io", "clusterroles"), ("auth.alauda.io", "roletemplates")]
    {
        let role = role(resource, json!({"customRules": [permission(group, resource, &["*"])]}));
        let applied = STACK.0.kubectl_as(OPERATOR).apply(&role).success();
        assert_mentions(&applied.stderr, &["[dangerous-permission]", "escalate"]);
    }
}

#[test]
fn enforces_the_sites_ban_in_any_order_but_lets_an_upgrade_pass() {
    let refusal =
        STACK.0.kubectl_as(OPERATOR).apply(&referring_role("contractor-a", &["apps-settings"], &["patch"]));
    assert_mentions(&refusal.failure().stderr, &["[forbidden-permission]", "no credentials"]);

    admin().create(&selecting("contractor-b", "banned")).success();
    admin().create(&granting("banned", "", "secrets")).denied_by("forbidden-permission");

    admin().create(&referring_role("contractor-c", &["later"], &["patch"])).success();
    let later = function_resource("later", "example.com", &["tokens"]);
    author().create(&later).denied_by("forbidden-permission");
    let upgrade = STACK.0.kubectl_as(OPERATOR).apply(&later).success();
    assert_mentions(&upgrade.stderr, &["[forbidden-permission]", "contractor-c"]);
}
