//! A stored fault is tolerated only if the update gains nothing through it.

use serde_json::{Value, json};

use super::fixtures::*;
use crate::engine::world::*;

const KEPT: &str = "warn ineffective-filter";
const GAINS: &str = "deny ineffective-filter";
const LEAKY: &str = "{type: events, visibility: filtered, filters: {namespaces: {allowed: [web]}}}";

/// Like `with_rules`, where `LEAK` stands for an entry with a leaking filter.
fn leaking(rules: &str) -> Value {
    with_rules(&rules.replace("LEAK", LEAKY))
}

#[test]
fn a_leak_may_not_reach_more_subjects_a_higher_priority_or_a_longer_time() {
    let groups = |names| format!("identity: {{subjects: {{groups: [{names}]}}}}");
    let until = |time| format!("lifecycle: {{validity: {{notAfter: '{time}'}}}}");
    let (soon, later) = (until("2030-01-01T00:00:00Z"), until("2031-01-01T00:00:00Z"));
    let (expired, unreadable) = (until("2020-01-01T00:00:00Z"), until("2030-01-01"));
    let starting = "lifecycle: {validity: {notBefore: '2030-01-01T00:00:00Z'}}";
    world().expect_updates(
        |fields| with(leaking("^dev- LEAK"), fields),
        &[
            (&groups("a, b"), &groups("a"), KEPT),
            (&groups("a"), &groups("a, b"), GAINS),
            (&groups("a"), &groups("b"), GAINS),
            ("", "identity: {priority: 99}", KEPT),
            ("", "identity: {priority: 101}", GAINS),
            (&later, &soon, KEPT),
            (&soon, &later, GAINS),
            (&expired, &soon, GAINS),
            (&unreadable, &soon, GAINS),
            (starting, "", GAINS),
            ("", starting, KEPT),
            ("", "access: {enabled: false}", KEPT),
            ("", "access: {effect: Deny}", "warn ineffective-filter, warn contradictory-setting"),
            ("access: {enabled: false}", "access: {enabled: false}, identity: {priority: 101}", KEPT),
            ("access: {enabled: false}", "", GAINS),
            ("access: {effect: Deny}", "", GAINS),
            ("access: {effect: allow}", "", GAINS),
        ],
    );
}

#[test]
fn a_leak_may_not_reach_another_cluster() {
    const CLOSED: &str = "{type: events, visibility: none}";
    world().expect_updates(
        leaking,
        &[
            ("^dev- LEAK", "^dev-eu- LEAK", KEPT),
            ("^dev- LEAK", "[dev-1,dev-2] LEAK", KEPT),
            ("[a,b] LEAK", "[b] LEAK", KEPT),
            ("[a] LEAK", "[] LEAK", "warn empty-cluster-selector, warn ineffective-filter"),
            ("[a] LEAK", "[a] LEAK; []", "deny empty-cluster-selector, warn ineffective-filter"),
            ("[a,b] LEAK", "[a] LEAK; [b] LEAK", KEPT),
            ("[a] LEAK; [b] LEAK", "^(a|b)$ LEAK", KEPT),
            ("[a] LEAK", "[a] LEAK; [b]", KEPT),
            ("^dev-eu- LEAK", "^dev- LEAK", GAINS),
            ("^dev- LEAK", "^(dev|prod)- LEAK", GAINS),
            ("^dev- LEAK", "[dev-1,prod] LEAK", GAINS),
            ("[a] LEAK; [b]", "[a,b] LEAK", GAINS),
            // An earlier rule kept the leak away from some clusters.
            (&format!("^prod- {CLOSED}; .* LEAK"), ".* LEAK", GAINS),
            (&format!("^prod- {CLOSED}; .* LEAK"), &format!("^prod-eu {CLOSED}; .* LEAK"), GAINS),
            (&format!("^prod-eu {CLOSED}; .* LEAK"), &format!("^prod- {CLOSED}; .* LEAK"), KEPT),
            ("^prod-; .* LEAK", ".* LEAK", KEPT),
        ],
    );
}

#[test]
fn a_leaking_entry_may_lose_its_faults_one_by_one_but_not_show_more() {
    world().expect_updates(
        |filters| listing(&filtering("disk", filters)),
        &[
            ("namespaces: {denied: ['kube-.*', '^a']}", "namespaces: {denied: ['^a']}", KEPT),
            ("namespaces: {denied: ['kube-.*']}", "namespaces: {denied: []}", KEPT),
            ("namespaces: {denied: ['kube-.*']}", "", KEPT),
            ("fields: {owner: {denied: [x]}}", "", KEPT),
            ("namespaces: {denied: ['kube-.*']}", "namespaces: {denied: ['kube-*']}", ""),
            ("namespaces: {denied: ['kube-.*']}", "namespaces: {denied: ['kube-.*', vault]}", KEPT),
            (
                "namespaces: {denied: ['kube-.*']}",
                "namespaces: {denied: ['kube-.*', '^a']}",
                "warn ineffective-filter, deny ineffective-filter",
            ),
            ("namespaces: {allowed: [web], denied: ['kube-.*']}", "namespaces: {denied: ['kube-.*']}", GAINS),
            ("namespaces: {allowed: [web]}", "", GAINS),
        ],
    );
}

#[test]
fn a_policy_that_clusterpulse_could_not_load_granted_nothing() {
    let crashing = filtering("alerts", "names: {denied: ['a(*']}");
    let (both, only_leak) = (leaking(&format!("[a,b] LEAK, {crashing}")), leaking("[a,b] LEAK"));
    assert_outcome(&world().update(&both, &only_leak), GAINS, "it comes to life");
    let narrowed = leaking(&format!("[a] LEAK, {crashing}"));
    assert_outcome(&world().update(&both, &narrowed), "warn invalid-pattern, warn ineffective-filter", "");
}

#[test]
fn a_restriction_that_never_applies_is_judged_by_what_is_shown_in_its_place() {
    let rules = |text: &str| with_rules(&text.replace("HIDE", "{type: nodes, visibility: none}"));
    world().expect_updates(
        rules,
        &[
            ("^prod-; [prod-1,prod-2] HIDE", "^prod-; [prod-1] HIDE", KEPT),
            ("^prod-; [prod-1] HIDE", "[prod-1] HIDE; ^prod-", ""),
            ("^prod-; .* HIDE", "^prod-; ^prod-eu HIDE", KEPT),
            ("^prod-", "^prod-; [prod-1] HIDE", GAINS),
            ("[prod-1] HIDE; ^prod-", "^prod-; [prod-1] HIDE", GAINS),
            ("^prod-; [prod-1] HIDE", "^prod-; [prod-1,prod-2] HIDE", GAINS),
        ],
    );
}

#[test]
fn a_faulty_deny_can_be_extended_and_trimmed() {
    const MISSES: &str = "warn ineffective-deny";
    let deny = |text: &str| {
        let (groups, rules) = text.split_once(" on").unwrap();
        denying(with(with_rules(rules), &format!("identity: {{subjects: {{groups: [{groups}]}}}}")))
    };
    world().expect_updates(
        deny,
        &[
            ("'team-*' on [a]", "'team-*', team-a on .*", MISSES),
            ("team on [a,Prod]", "team on [Prod]", MISSES),
            ("team on [Prod]", "team on", MISSES),
            ("team on [a]", "team on []", "deny empty-cluster-selector"),
            ("team on [a]", "team on", "deny ineffective-deny"),
            ("team on [Prod]", "team on [Prod,Dev]", "warn ineffective-deny, deny ineffective-deny"),
        ],
    );
}

/// An Allow for the users of these numbers.
pub fn for_users(numbers: std::ops::Range<usize>) -> Value {
    let mut object = with_rules("^prod-");
    object["spec"]["identity"]["subjects"] =
        json!({"users": Value::from_iter(numbers.map(|it| format!("u{it}")))});
    object
}

#[test]
fn a_policy_over_the_limit_on_subjects_can_only_be_trimmed() {
    let world = world();
    assert_outcome(&world.create(&for_users(0..10_000)), "", "at the limit");
    assert_outcome(&world.create(&for_users(0..10_001)), "deny limit-exceeded", "over it");
    assert_outcome(
        &world.update(&for_users(0..10_010), &for_users(0..10_005)),
        "warn limit-exceeded",
        "trimmed",
    );
    assert_outcome(
        &world.update(&for_users(0..10_005), &for_users(0..10_010)),
        "deny limit-exceeded",
        "grown",
    );
}
