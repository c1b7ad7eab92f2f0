//! What ClusterPulse does where its guide is silent.

use serde_json::{Value, json};

use crate::preview::fixtures::*;
use crate::support::yaml;

fn with_rules(rules: &str) -> Value {
    policy_with_rules("example", 100, yaml(rules))
}

#[test]
fn a_selector_matches_by_any_of_its_parts() {
    for (selector, verdict, notes) in [
        ("{}", "hidden", &[][..]),
        ("{matchNames: ['pro*']}", "hidden", &["cluster-wildcard"]),
        ("{matchLabels: {}}", "hidden", &[]),
        ("{matchPattern: ro}", "visible", &[]),
        ("{matchNames: [other], matchPattern: ^prod$, matchLabels: {tier: gold}}", "visible", &[]),
        ("{matchNames: [other], matchLabels: {tier: gold}}", "hidden", &["cluster-labels"]),
        ("{matchLabels: {tier: gold, zone: eu}}", "hidden", &[]),
        ("{matchPattern: '(prod'}", "hidden", &["ignored"]),
        (&format!("{{matchPattern: 'prod|{}'}}", "x".repeat(252)), "hidden", &["ignored"]),
    ] {
        let answer =
            monitored(&[with_rules(&format!("[selector: {selector}]"))]).access("--cluster-label tier=gold");
        assert_eq!(answer["cluster"]["verdict"], verdict, "{selector}");
        assert_eq!(each(&answer["notes"], "id"), notes, "{selector}");
    }
}

#[test]
fn lists_why_each_policy_does_or_does_not_apply() {
    let valid = |name, priority, validity| {
        changed(deny(name, priority, "[]"), &format!("spec: {{lifecycle: {{validity: {validity}}}}}"))
    };
    let folder = monitored(&[
        allow("grant", 1, "[]"),
        valid("later", 6, "{notBefore: '2031-01-01T00:00:00Z'}"),
        valid("over", 5, "{notAfter: '2029-01-01T00:00:00Z'}"),
        valid("typo", 4, "{notAfter: '2031-01-01'}"),
        changed(deny("off", 3, "[]"), "spec: {access: {enabled: false}}"),
        changed(deny("elsewhere", 2, "[]"), "spec: {scope: {clusters: {default: allow, rules: []}}}"),
    ]);
    let answer = folder.access("--at 2030-01-01T00:00:00Z");
    let standings = ["not-yet-valid", "expired", "unreadable-date", "disabled", "by-default", "matches"];
    assert_eq!(each(&answer["policies"], "standing"), standings);
    assert_eq!(answer["cluster"]["policy"], "grant");
    assert_eq!(folder.access("--at 2032-01-01T00:00:00Z")["cluster"]["policy"], "later");
}

#[test]
fn finds_users_and_service_accounts() {
    let subjects = "spec: {identity: {subjects: {users: [team-lead], serviceAccounts: [name: exporter]}}}";
    let folder = monitored(&[changed(allow("example", 100, "[]"), subjects)]);
    for (user, code) in
        [("team-lead", 0), ("system:serviceaccount:default:exporter", 0), ("exporter", 1), ("team", 1)]
    {
        assert_eq!(folder.run(&format!("access --as {user} --on prod")).code, Some(code), "{user}");
    }
}

#[test]
fn a_tie_shows_what_any_order_shows_and_is_noted_where_the_order_matters() {
    let answer = monitored(&[deny("a", 100, "[]"), allow("b", 100, "[]")]).access("nodes");
    for decided in [&answer["cluster"], &answer["types"][0]] {
        assert_eq!(
            [&decided["verdict"], &decided["policy"], &decided["dependsOnOrder"]],
            [&json!("visible"), &json!("b"), &json!(true)]
        );
    }
    assert_eq!(each(&answer["notes"], "id"), ["equal-priority"]);

    let folder = monitored(&[
        allow("a", 100, "[{type: pvc}, {type: cronjob}]"),
        allow(
            "b",
            100,
            "[{type: pvc, filters: {names: {allowed: [x]}}}, {type: cronjob}, {type: nodes, visibility: none}]",
        ),
    ]);
    for (question, notes) in [("pvc", 1), ("nodes", 1), ("cronjob", 0), ("events", 0)] {
        let answer = folder.access(question);
        assert_eq!(answer["types"][0]["verdict"], "visible", "{question}");
        assert_eq!(each(&answer["notes"], "id"), vec!["equal-priority"; notes], "{question}");
    }
}

#[test]
fn only_custom_types_pass_on_to_later_policies() {
    let first = allow("first", 300, "[{type: pvc, visibility: none}, {type: nodes, visibility: none}]");
    let last =
        allow("last", 100, "[{type: pvc}, {type: nodes}, {type: cronjob}, {type: events, visibility: none}]");
    monitored(&[first, deny("between", 200, "[{type: cronjob}]"), last]).assert_verdicts(&[
        ("pvc", "visible"),
        ("nodes", "hidden"),
        ("events", "visible"),
        ("cronjob", "hidden"),
    ]);
}

#[test]
fn of_a_type_listed_twice_built_ins_take_the_last_and_custom_ones_the_first() {
    let twice = "[{type: nodes, visibility: none}, {type: nodes}, {type: pvc, filters: {names: {denied: [x]}}}, {type: pvc}]";
    monitored(&[allow("example", 100, twice)])
        .assert_verdicts(&[("nodes", "visible"), ("pvc --name x", "hidden")]);
}

#[test]
fn filters_that_do_not_fit_the_type_act_as_in_clusterpulse() {
    let cluster_scoped = changed(source("volume"), "spec: {source: {scope: Cluster}}");
    for (entry, question, verdict) in [
        ("type: pvc, visibility: filtered", "pvc", "visible"),
        ("type: pvc, visibility: all, filters: {names: {denied: [x]}}", "pvc --name x", "hidden"),
        ("type: pvc, filters: {names: {allowed: []}}", "pvc", "visible"),
        ("type: pvc, filters: {labels: {tier: gold}}", "pvc --label tier=gold", "hidden"),
        ("type: volume, filters: {namespaces: {allowed: [x]}}", "volume -n y", "visible"),
        ("type: namespaces, filters: {namespaces: {allowed: [x]}}", "namespaces --name y", "visible"),
        ("type: nodes, filters: {fields: {phase: {allowed: [x]}}}", "nodes --field phase=x", "hidden"),
        ("type: nodes, filters: {fields: {phase: {denied: [x]}}}", "nodes --field phase=x", "visible"),
        ("type: nodes, filters: {labels: {tier: gold}}", "nodes --label tier=gold", "visible"),
        ("type: nodes, filters: {labels: {tier: gold}}", "nodes --label tier=tin", "hidden"),
        ("type: nodes, filters: {labels: {tier: gold}}", "nodes", "filtered"),
        ("type: nodes, filters: {fields: {phase: {denied: ['*']}}}", "nodes", "hidden"),
        ("type: operators, filters: {namespaces: {allowed: [x]}}", "operators -n y", "hidden"),
        ("type: operators, filters: {namespaces: {allowed: [x]}}", "operators -n *", "visible"),
    ] {
        let policy = allow("example", 100, &format!("[{{{entry}}}]"));
        monitored(&[policy, cluster_scoped.clone()]).assert_verdicts(&[(question, verdict)]);
    }
}

#[test]
fn reads_only_the_namespace_that_clusterpulse_watches() {
    let folder = monitored(&[
        allow("grant", 1, "[]"),
        changed(deny("stray", 9, "[]"), "metadata: {namespace: other}"),
    ]);
    folder.assert_refuses("access --as x --on prod", "--policy-namespace");
    folder.assert_refuses("access --as x --on prod --policy-namespace typo", "no MonitorAccessPolicy in");
    folder.assert_verdicts(&[("nodes --policy-namespace clusterpulse", "visible")]);
}

#[test]
fn rejects_a_question_that_rests_on_a_broken_policy() {
    let too_costly =
        format!("[{{type: pvc, filters: {{names: {{denied: ['*{}']}}}}}}]", r"\pL{1000}".repeat(20));
    for (resources, cause) in [
        ("[{type: pvc, filters: {names: {denied: x}}}]", "resources[0].filters.names.denied;"),
        ("[{type: pvc, filters: {names: {denied: [data, 'app-(*']}}}]", "names.denied[1];"),
        ("[{type: pvc, visibility: hidden}]", "resources[0].visibility;"),
        (&too_costly, "work limit"),
    ] {
        monitored(&[allow("example", 100, resources)])
            .assert_refuses("access pvc --name data --as-group team --on prod", cause);
    }
}

#[test]
fn a_deny_that_clusterpulse_cannot_load_is_not_said_to_hide() {
    let broken = deny("block", 900, "[{type: pvc, filters: {names: {denied: [a, '(*']}}}]");
    let folder = monitored(&[allow("example", 100, "[]"), broken]);
    for question in ["--as-group team", "nodes --as-group team", "nodes"] {
        folder.assert_refuses(&format!("access {question} --on prod"), "names.denied[1];");
    }
    assert!(folder.run("access --as-group team --on other").stdout.contains("hidden"));
}

#[test]
fn a_type_with_two_different_sources_has_no_answer() {
    let second =
        |fields: &str| changed(source("pvc"), &format!("{{metadata: {{name: second}}, spec: {{{fields}}}}}"));
    let beside = |fields| monitored(&[allow("example", 100, "[{type: pvc}]"), second(fields)]);
    let folder = beside("source: {scope: Cluster}");
    folder.assert_refuses("access pvc --as-group team --on prod", "several MetricSources");
    folder.assert_verdicts(&[("nodes", "visible")]);
    beside("").assert_verdicts(&[("pvc", "visible")]);
}
