//! Changes to policies, one kind at a time.

use rolegate::visibility::gain::Cause;
use serde_json::{Value, json};

use super::fixtures::{allow, deny, described, gains, listing, with};

#[test]
fn every_way_to_weaken_a_deny_is_a_gain() {
    let (open, block) = (allow("open", 100, "staff", "."), deny("block", 500, "interns", "^prod-"));
    let old = [open.clone(), block.clone()];
    let gained = [r#"the cluster by open: group "staff" and group "interns" on cluster "prod-a""#];
    assert_eq!(described(&old, std::slice::from_ref(&open)), gained);
    for (path, value) in [
        ("access/enabled", json!(false)),
        ("identity/priority", json!(100)),
        ("identity/subjects/groups/0", json!("intern")),
        ("scope/clusters/rules/0/selector/matchPattern", json!("^prod-eu-")),
        ("lifecycle/validity/notAfter", json!("next year")),
    ] {
        assert_eq!(described(&old, &[open.clone(), with(block.clone(), path, value)]), gained, "{path}");
    }
    let mut moved = block;
    moved["metadata"]["namespace"] = "elsewhere".into();
    assert_eq!(described(&old, &[open.clone(), moved]), gained);
    assert_eq!(gains(&old, &[open]).shown[0].hidden_by.as_deref(), Some("block"));
}

#[test]
fn another_spelling_is_no_change_in_either_direction() {
    let filtered = |pattern, allowed| {
        listing(allow("a", 1, "g", pattern), "namespaces", json!({"names": {"allowed": allowed}}))
    };
    let old = [filtered("^dev-", json!(["app-*"])), deny("d", 2, "g", "^dev-(a|b)$")];
    let new = [
        filtered("^(dev-[a-z0-9.-]+)$", json!(["app-?*", "app-1"])),
        with(
            deny("renamed", 7, "g", ""),
            "scope/clusters/rules/0/selector/matchNames",
            json!(["dev-b", "dev-a"]),
        ),
    ];
    assert!(gains(&old, &new).is_empty() && gains(&new, &old).is_empty());
}

#[test]
fn a_gain_may_start_later() {
    let (open, block) = (allow("open", 1, "g", "^a$"), deny("block", 2, "g", "."));
    let until = |time: &str| with(block.clone(), "lifecycle/validity/notAfter", time);
    assert_eq!(
        described(&[open.clone(), block.clone()], &[open.clone(), until("2031-05-01T00:00:00Z")]),
        [r#"the cluster by open: group "g" on cluster "a", at 2031-05-01T00:00:01Z"#]
    );
    assert!(gains(&[open.clone(), block.clone()], &[open.clone(), until("9999-12-31T23:59:59Z")]).is_empty());
    assert!(gains(&[], &[with(open, "lifecycle/validity/notAfter", "2020-01-01T00:00:00Z")]).is_empty());
}

#[test]
fn a_wider_filter_is_reported_beside_a_new_cluster() {
    let policy = |pattern, allowed| {
        listing(allow("a", 1, "g", pattern), "operators", json!({"namespaces": {"allowed": [allowed]}}))
    };
    assert_eq!(
        described(&[policy("^dev$", "team-a")], &[policy("^(dev|a)$", "team-*")]),
        [
            r#"the cluster by a: group "g" on cluster "a""#,
            r#"type "operators" by a: group "g" on cluster "dev", namespace "team-b""#
        ]
    );
}

#[test]
fn a_default_for_one_group_lifts_the_filters_of_another() {
    let strict = listing(allow("strict", 1, "staff", "^a$"), "nodes", json!({"labels": {"tier": "public"}}));
    let lifting = with(allow("lifting", 2, "guests", "^$"), "scope/clusters/default", "allow");
    assert_eq!(
        described(std::slice::from_ref(&strict), &[strict.clone(), lifting]),
        [r#"type "nodes" by lifting: group "guests" and group "staff" on cluster "a", label "tier" = "a""#]
    );
}

#[test]
fn a_request_has_only_one_user() {
    let naming = |policy, user| with(policy, "identity/subjects", json!({"users": [user]}));
    let open = naming(allow("open", 1, "", "."), "ann");
    assert!(gains(&[open.clone(), naming(deny("block", 2, "", "."), "bob")], &[open]).is_empty());
}

#[test]
fn ties_that_show_everything_between_them_leave_nothing_to_gain() {
    let nodes =
        |name, pattern, names| listing(allow(name, 1, "g", pattern), "nodes", json!({"names": names}));
    let (first, all) = (nodes("first", "^a", json!({"allowed": ["a*"]})), allow("all", 1, "g", "^a"));
    let rest = |pattern| nodes("rest", pattern, json!({"denied": ["a*"]}));
    assert!(gains(&[first.clone(), rest("^a")], std::slice::from_ref(&all)).is_empty());
    assert_eq!(
        described(&[first, rest("^a$")], &[all]),
        [r#"type "nodes" by all: group "g" on cluster "aa", name "b""#]
    );
}

#[test]
fn subjects_that_no_policy_tells_apart_share_one_gain() {
    let groups = Vec::from_iter((0..1000).map(|number| format!("team-{number}")));
    let gains = gains(&[], &[with(allow("a", 1, "", "."), "identity/subjects/groups", groups)]);
    assert_eq!((gains.shown.len(), gains.shown[0].subjects.len()), (6, 1000));
}

#[test]
fn what_cannot_be_decided_counts_as_a_gain() {
    let causes =
        |policy| Vec::from_iter(gains(&[], &[policy]).unproven.into_iter().map(|it| (it.name, it.cause)));
    assert_eq!(causes(allow("hard", 1, "g", "a.{40}$")), [("hard".into(), Cause::WorkLimit)]);
    let broken = listing(allow("broken", 1, "g", "^$|^a"), "nodes", json!({"names": {"allowed": ["(*"]}}));
    let old = [listing(broken.clone(), "nodes", json!({"names": {"allowed": ["a"]}}))];
    assert_eq!(gains(&old, &[broken]).unproven[0].cause, Cause::InvalidFilter("broken".into()));
}

#[test]
fn breaking_a_deny_or_repairing_an_allow_counts_as_a_gain() {
    let broken = |policy: &Value| listing(policy.clone(), "pods", json!({"names": {"denied": ["(*"]}}));
    let causes = |old: [Value; 2], new: [Value; 2]| {
        Vec::from_iter(gains(&old, &new).unproven.into_iter().map(|it| it.cause))
    };
    let (open, block) = (allow("open", 1, "g", "."), deny("block", 9, "g", "^prod"));
    let sound = || [open.clone(), block.clone()];
    assert_eq!(causes(sound(), [open.clone(), broken(&block)]), [Cause::InvalidFilter("block".into())]);
    assert_eq!(causes([broken(&open), block.clone()], sound()), [Cause::InvalidFilter("open".into())]);
    assert_eq!(causes([open.clone(), broken(&block)], sound()), []);
}
