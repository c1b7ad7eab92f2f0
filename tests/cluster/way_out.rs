//! Whatever is stored, it can be narrowed, relabelled and removed.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::stack::{OPERATOR, SHARED, Stack, TEAM_LEAD, assert_mentions, store};
use crate::support::objects::{
    FORBIDDEN, LEVEL, OFFICIAL, READ, function_resource, labelled, referring_role,
};
use crate::support::{Review, wait_for};

static OLDER: LazyLock<Stack> = LazyLock::new(|| {
    Stack::start(&["trimmed", "relabelled", "finalized", "widened", "terminating"].map(older_role))
});

/// Breaks today's rules, and has none of the default labels.
fn older_role(name: &str) -> Value {
    let mut role = referring_role(name, &["apps-workloads", FORBIDDEN], READ);
    role["metadata"] = json!({"name": name, "finalizers": ["example.com/cleanup"]});
    role
}

fn spec(references: &[&str], verbs: &[&str]) -> Value {
    json!({"spec": referring_role("", references, verbs)["spec"]})
}

#[test]
fn accepts_trimming_an_older_forbidden_role() {
    let trim = |patch: Value| {
        let arguments = ["patch", "roletemplate", "trimmed", "--type=merge", "-p", &patch.to_string()];
        OLDER.kubectl_as(TEAM_LEAD).run(&arguments).success().stderr
    };
    assert_mentions(&trim(spec(&[FORBIDDEN], READ)), &["Warning", "[forbidden-reference]"]);
    assert_mentions(&trim(spec(&[FORBIDDEN], &["get"])), &["Warning", "[forbidden-reference]"]);
    assert_eq!(trim(spec(&["apps-workloads"], READ)), "");
}

#[test]
fn accepts_relabelling_an_older_forbidden_role() {
    let relabelled =
        OLDER.kubectl_as(TEAM_LEAD).run(&["label", "roletemplate", "relabelled", "team=payments"]);
    assert_eq!(relabelled.success().stderr, "");
    assert_eq!(OLDER.api().stored(&older_role("relabelled"))["metadata"]["labels"]["team"], "payments");
}

#[test]
fn accepts_removing_the_finalizer_of_an_older_forbidden_role() {
    let role = older_role("finalized");
    let kubectl = OLDER.kubectl_as(TEAM_LEAD);
    kubectl.run(&["delete", "roletemplate", "finalized", "--wait=false"]).success();

    // The shipped match conditions keep this update from the webhook, so ask it as well.
    let old = OLDER.api().stored(&role);
    let mut new = old.clone();
    new["metadata"]["finalizers"] = json!([]);
    OLDER.rolegate.validate(&Review::update(&old, &new).by(TEAM_LEAD, &[])).allowed();

    let patch = r#"{"metadata": {"finalizers": null}}"#;
    kubectl.run(&["patch", "roletemplate", "finalized", "--type=merge", "-p", patch]).success();
    assert!(!OLDER.api().exists(&role));
}

#[test]
fn rejects_widening_an_older_forbidden_role() {
    let widen =
        |patch: Value| OLDER.api().patch(&older_role("widened"), &patch).denied_by("forbidden-reference");
    widen(spec(&[FORBIDDEN], &["get", "delete"]));
    widen(spec(&[FORBIDDEN, "*"], READ));
    widen(json!({"metadata": {"labels": {LEVEL: "platform"}}}));
}

#[test]
fn rejects_widening_a_role_that_is_being_deleted() {
    let role = older_role("terminating");
    OLDER.api().delete(&role).success();
    OLDER.api().patch(&role, &spec(&[FORBIDDEN], &["*"])).denied_by("forbidden-reference");
}

#[test]
fn deleting_what_is_still_in_use_only_warns() {
    let function = function_resource("used-function", "apps", &["deployments"]);
    let role = referring_role("used-role", &["used-function"], READ);
    let holder = json!({
        "apiVersion": "auth.alauda.io/v1",
        "kind": "UserBinding",
        "metadata": {"name": "role-holder"},
        "spec": {"roleRef": "used-role", "subjects": [{"kind": "Group", "name": "team"}]},
    });
    store(SHARED.api(), &[function.clone(), role.clone(), holder]);

    for (object, user) in [(&function, "used-role"), (&role, "role-holder")] {
        wait_for("the catalog to hold its user", || match SHARED.api().dry_run().delete(object).warned() {
            warned if warned == ["still-referenced"] => Ok(()),
            warned => Err(warned),
        });
        assert_mentions(
            &SHARED.api().delete(object).success().warnings.concat(),
            &["[still-referenced]", user],
        );
        assert!(!SHARED.api().exists(object));
    }
}

#[test]
fn an_admin_can_restore_a_built_in_role_before_what_it_refers_to() {
    let references = [FORBIDDEN, "restored-function"];
    let role = labelled(referring_role("project-admin-system", &references, &["*"]), OFFICIAL, "true");
    let operator = SHARED.api_as(OPERATOR);
    operator.create(&role).success();
    operator.create(&function_resource("restored-function", "apps", &["deployments"])).success();

    SHARED.api_as(TEAM_LEAD).delete(&role).denied_by("built-in-protected");
    operator.delete(&role).success();
}
