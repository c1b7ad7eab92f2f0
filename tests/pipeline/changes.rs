//! `rolegate check` on a change: `--base`, `--prune` and `--as`.

use std::process::Command;

use serde_json::{Value, json};

use super::{assert_verdict, case, check, check_case, findings, verdict, verdict_of};
use crate::support::objects::{
    FORBIDDEN, LEVEL, OFFICIAL, READ, aggregating_role, binding, cluster_role, field_policy,
    function_resource, labelled, list, metric_source, permission, referring_role, role,
};
use crate::support::run;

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
    let (code, mut found) = verdict(&files, &format!("{arguments} --prune"));
    found.dedup();
    assert_eq!(code, 1);
    assert_eq!(
        found,
        [
            "gone deny privilege-escalation",
            "gone warn still-referenced",
            "cluster-admin-system deny built-in-protected"
        ]
    );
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

#[test]
fn reports_the_fault_that_a_cluster_role_causes_in_an_unchanged_role() {
    let finished = check_case("selected-role-widens", "change --base base --output json");
    let report = finished.json();
    let (role, finding) = findings(&report).find(|(_, finding)| finding["action"] == "deny").unwrap();
    assert_eq!(
        json!([finished.code, role["file"], finding["rule"], finding["line"]]),
        json!([1, "change/role.yaml", "wildcard-grant", 7])
    );
    check_case("selected-role-widens", "change --base change --strict").success();
}

#[test]
fn reports_the_fault_in_a_dependent_wherever_it_is() {
    let role = aggregating_role("auditor", json!({"team": "a"}));
    let mut annotated = role.clone();
    annotated["metadata"]["annotations"] = json!({"note": "only this changes"});
    let narrow = labelled(cluster_role("view", json!([permission("", "pods", READ)])), "team", "a");
    let files = [
        ("role.json", &*role.to_string()),
        ("annotated.json", &annotated.to_string()),
        ("narrow.json", &narrow.to_string()),
        ("wide.json", &labelled(everything("view"), "team", "a").to_string()),
    ];
    for arguments in [
        "wide.json --base narrow.json --catalog role.json",
        "wide.json --catalog narrow.json --catalog role.json",
        "wide.json --base narrow.json --base role.json",
        "wide.json annotated.json --base narrow.json --base role.json",
    ] {
        let (code, mut found) = verdict(&files, arguments);
        found.retain(|finding| finding.contains(" deny "));
        assert_eq!((code, found), (1, vec!["auditor deny wildcard-grant".to_owned()]), "{arguments}");
    }
}

#[test]
fn an_unprivileged_requester_cannot_widen_a_selected_cluster_role_by_offering_it_for_aggregation() {
    let selected = |role| labelled(role, "team", "a");
    let narrow = selected(cluster_role("view", json!([permission("", "pods", READ)])));
    let wide = labelled(selected(everything("view")), "rbac.cpaas.io/aggregate-to-x", "true");
    let files = [
        ("old.json", &*list(&[aggregating_role("auditor", json!({"team": "a"})), narrow]).to_string()),
        ("new.json", &wide.to_string()),
    ];
    let denies = |requester| {
        let (code, found) =
            verdict(&files, &format!("new.json --base old.json --catalog catalog --as {requester}"));
        (code, found.contains(&"auditor deny wildcard-grant".to_owned()))
    };
    assert_eq!(denies("team-lead"), (1, true));
    assert_eq!(denies("admin --as-group system:masters"), (0, false));
}

#[test]
fn rejects_renaming_a_field_that_an_unchanged_policy_filters_by() {
    let with =
        |field| list(&[field_policy("by-tier", "disk", "tier"), metric_source("disk", &[field])]).to_string();
    let files = [("old.json", &*with("tier")), ("new.json", &with("class"))];
    assert_verdict(&files, "new.json --base old.json", 1, &["by-tier deny unfilterable-field"]);
}

#[test]
fn an_object_that_is_pruned_is_gone_from_the_catalog() {
    let own = function_resource("own", "apps", &["deployments"]).to_string();
    let files = [("old.json", &*own), ("new.json", &referring_role("user", &["own"], READ).to_string())];
    assert_verdict(&files, "new.json --base old.json --catalog old.json", 0, &[]);
    let expected = ["user warn unknown-reference", "own warn still-referenced"];
    assert_verdict(&files, "new.json --base old.json --catalog old.json --prune", 0, &expected);
}

#[test]
fn does_not_call_an_object_missing_without_a_catalog() {
    let own = function_resource("own", "apps", &["deployments"]);
    let change = list(&[referring_role("user", &["own", "of-the-vendor"], READ), own]).to_string();
    assert_verdict(&[("change.json", &change)], ". --strict", 0, &[]);
}

#[test]
fn lists_every_permission_that_the_requester_lacks() {
    let resources = Vec::from_iter((0..40).map(|number| format!("things{number}x")));
    let rules =
        Value::from_iter(resources.iter().map(|resource| permission("example.com", resource, &["get"])));
    let role = role("wide", json!({"customRules": rules})).to_string();
    let text = check(&[("role.json", &role)], ". --catalog catalog --as team-lead").failure().stdout;
    let messages = String::from_iter(text.lines().filter(|line| !line.contains(" | ")));
    assert!(messages.contains("privilege-escalation"), "{text}");
    assert!(resources.iter().all(|resource| messages.contains(resource)), "{text}");
}

#[test]
fn compares_rendered_trees_from_pipes() {
    let script = r#""$0" check <(cat $1/staging/role.yaml) --base <(cat $2/role.yaml) --output json"#;
    let compare = |new, old| {
        let mut bash = Command::new("bash");
        bash.current_dir(case("folder-per-cluster"));
        run(bash.args(["-c", script, env!("CARGO_BIN_EXE_rolegate"), new, old]))
    };
    assert_eq!(verdict_of(&compare("change", "base/staging")), (0, vec![]));
    assert_eq!(
        verdict_of(&compare("change", "base/prod")),
        (1, vec!["shop-team deny forbidden-reference".into()])
    );
    for failed_render in [compare("absent", "base/prod"), compare("change", "absent")] {
        assert!(
            failed_render.code == Some(2) && failed_render.stderr.contains("is empty"),
            "{failed_render:?}"
        );
    }
}
