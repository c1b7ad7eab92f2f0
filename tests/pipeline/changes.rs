//! `rolegate check` on a change: `--base`, `--prune` and `--as`.

use serde_json::{Value, json};

use super::{assert_verdict, check};
use crate::support::objects::{
    FORBIDDEN, LEVEL, OFFICIAL, READ, aggregating_role, binding, cluster_role, function_resource, labelled,
    list, permission, referring_role, role,
};

fn secret_reader() -> Value {
    role("reader", json!({"customRules": [permission("", "secrets", &["get", "update"])]}))
}

fn everything(name: &str) -> Value {
    cluster_role(name, json!([permission("*", "*", &["*"])]))
}

#[test]
fn judges_an_object_of_the_base_as_an_update() {
    let with = |verbs| referring_role("old", &[FORBIDDEN], verbs).to_string();
    let (before, narrower, wider) = (with(&["get", "update"]), with(&["update"]), with(&["*"]));
    let files = [
        ("base/moved.json", &*before),
        ("same.json", &before),
        ("narrower.json", &narrower),
        ("wider.json", &wider),
    ];
    assert_verdict(&files, "same.json", 1, &["old deny forbidden-reference"]);
    assert_verdict(&files, "same.json --base base", 0, &[]);
    assert_verdict(&files, "narrower.json --base base", 0, &["old warn forbidden-reference"]);
    assert_verdict(&files, "wider.json --base base", 1, &["old deny forbidden-reference"]);
}

#[test]
fn a_dropped_label_comes_back_with_its_old_value() {
    let before = labelled(referring_role("old", &[FORBIDDEN], READ), LEVEL, "cluster");
    let mut after = before.clone();
    after["metadata"]["labels"].take();
    assert_verdict(
        &[("old.json", &before.to_string()), ("new.json", &after.to_string())],
        "new.json --base old.json",
        0,
        &[],
    );
}

#[test]
fn accepts_the_change_that_fixes_a_broken_base() {
    let finished = check(
        &[("old.yaml", "a: ["), ("new.json", &secret_reader().to_string())],
        "new.json --base old.yaml",
    );
    assert!(finished.success().stderr.contains("left out of --base: old.yaml:1"));
}

#[test]
fn judges_deletions_only_when_pruning() {
    let user = referring_role("user", &["gone"], READ);
    let built_in = labelled(referring_role("cluster-admin-system", &["*"], &["*"]), OFFICIAL, "true");
    let before = list(&[user.clone(), function_resource("gone", "apps", &["deployments"]), built_in]);
    let files = [("old.json", &*before.to_string()), ("new.json", &*user.to_string())];
    let arguments = "new.json --base old.json --catalog catalog --catalog old.json --as team-lead";
    assert_verdict(&files, arguments, 0, &[]);
    let expected = ["gone warn still-referenced", "cluster-admin-system deny built-in-protected"];
    assert_verdict(&files, &format!("{arguments} --prune"), 1, &expected);
}

#[test]
fn rejects_a_grant_that_the_requester_does_not_hold() {
    let files = [("role.json", &*secret_reader().to_string())];
    assert_verdict(&files, ". --catalog catalog", 0, &[]);
    assert_verdict(&files, ". --catalog catalog --as team-lead", 1, &["reader deny privilege-escalation"]);
    assert_verdict(&files, ". --catalog catalog --as team-lead --as-group system:masters", 0, &[]);
}

#[test]
fn gives_the_requester_the_groups_that_the_api_server_would() {
    for (group, user) in [
        ("system:authenticated", "anyone"),
        ("system:serviceaccounts:flux", "system:serviceaccount:flux:sync"),
    ] {
        let mut to_group = binding("all", group);
        to_group["subjects"][0]["kind"] = "Group".into();
        let files = [
            ("role.json", &*secret_reader().to_string()),
            ("rights.json", &*list(&[everything("all"), to_group]).to_string()),
        ];
        assert_verdict(&files, &format!("role.json --catalog rights.json --as {user}"), 0, &[]);
        let denied = ["reader deny privilege-escalation"];
        assert_verdict(&files, "role.json --catalog rights.json --as system:anonymous", 1, &denied);
    }
}

#[test]
fn rejects_a_change_that_would_vouch_for_itself() {
    let rights =
        list(&[cluster_role("held", json!([])), binding("held", "author"), everything("all")]).to_string();
    for voucher in [binding("all", "author"), everything("held")] {
        let files = [
            ("rights.json", &*rights),
            ("role.json", &secret_reader().to_string()),
            ("voucher.json", &voucher.to_string()),
        ];
        let denied = ["reader deny privilege-escalation"];
        assert_verdict(&files, "voucher.json role.json --catalog rights.json --as author", 1, &denied);
        assert_verdict(&files, "role.json --catalog rights.json --catalog voucher.json --as author", 0, &[]);
    }
}

#[test]
fn rejects_a_selector_that_picks_up_a_checked_cluster_role() {
    let change =
        list(&[aggregating_role("wide", json!({"team": "a"})), labelled(everything("new"), "team", "a")]);
    assert_verdict(
        &[("change.json", &change.to_string())],
        ". --catalog catalog",
        1,
        &["wide deny wildcard-grant"],
    );
}
