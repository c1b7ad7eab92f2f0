//! Policies that show more than they say are denied, and those that show less get a warning.

use super::fixtures::*;
use crate::engine::world::*;
use crate::support::objects::metric_source;

const LEAK: &str = "deny ineffective-filter";
const UNENFORCED: &str = "warn unenforced-setting";
const MISLEADING: &str = "warn misleading-pattern";

/// A policy from `TYPE FILTERS`.
fn one_filter(text: &str) -> serde_json::Value {
    let (type_name, filters) = text.split_once(' ').unwrap();
    listing(&filtering(type_name, filters))
}

#[test]
fn a_filter_on_what_the_resources_lack_is_denied_if_it_shows_them_all() {
    world().expect(
        one_filter,
        &[
            ("events namespaces: {allowed: [web]}", LEAK),
            ("events names: {denied: [x]}", UNENFORCED),
            ("events labels: {a: b}", UNENFORCED),
            ("alerts labels: {a: b}", UNENFORCED),
            ("disk labels: {a: b}", UNENFORCED),
            ("nodes fields: {phase: {allowed: [x]}}", UNENFORCED),
            ("nodes fields: {phase: {denied: [x]}}", LEAK),
            ("nodes labels: {a: b}", ""),
            ("operators namespaces: {allowed: [web]}", ""),
            ("pods namespaces: {allowed: [web]}", UNENFORCED),
        ],
    );
    let only_aggregations = listing("{type: nodes, visibility: filtered, aggregations: {include: [a]}}");
    assert_outcome(
        &world().create(&only_aggregations),
        "deny ineffective-filter, warn contradictory-setting",
        "",
    );
}

#[test]
fn a_denied_entry_that_matches_no_possible_name_is_denied() {
    world().expect(
        one_filter,
        &[
            ("namespaces names: {denied: ['kube-.*']}", LEAK),
            ("namespaces names: {denied: ['^kube-']}", LEAK),
            ("namespaces names: {denied: ['']}", LEAK),
            ("namespaces names: {denied: ['default|kube-system']}", LEAK),
            ("disk namespaces: {denied: [Kube-System]}", LEAK),
            ("operators namespaces: {denied: ['a.b']}", LEAK),
            ("nodes names: {denied: ['master-.*']}", LEAK),
            ("nodes names: {denied: ['master.*', a.b]}", ""),
            ("namespaces names: {denied: ['kube-*', '*-system', '?']}", ""),
            ("alerts names: {denied: ['Kube.*', 'High CPU']}", ""),
            ("disk fields: {tier: {denied: ['', '^a']}}", ""),
            ("namespaces names: {allowed: ['team-.*']}", MISLEADING),
        ],
    );
}

#[test]
fn a_denied_value_that_clusterpulse_prints_another_way_is_denied() {
    let field = |text: &str| one_filter(&format!("disk fields: {{{text}}}"));
    world().expect(
        field,
        &[
            ("size: {denied: ['1073741824']}", LEAK),
            ("size: {denied: [1Gi]}", LEAK),
            ("size: {denied: ['*Gi']}", LEAK),
            ("cost: {denied: ['1.50']}", LEAK),
            ("ready: {denied: ['False']}", LEAK),
            ("size: {denied: ['1.073741824e+09', '999999', '', '*']}", ""),
            ("ready: {denied: ['false']}", ""),
            ("tier: {denied: ['1073741824']}", ""),
            ("size: {denied: ['10*']}", MISLEADING),
            ("size: {allowed: ['1073741824']}", MISLEADING),
        ],
    );
    assert!(lines(&world().create(&field("size: {denied: [1Gi]}"))).contains(r#"write "1.073741824e+09""#));
}

#[test]
fn a_bar_is_invalid_only_outside_a_group() {
    world().expect(
        |entry| one_filter(&format!("alerts names: {{allowed: ['{entry}']}}")),
        &[
            ("(a|b)-*", MISLEADING),
            ("a[|]*", MISLEADING),
            ("a[]|]*", MISLEADING),
            ("a[[:alpha:]|]*", MISLEADING),
            (r"a\|*", MISLEADING),
            ("(a)|(b)*", "deny invalid-pattern"),
            (r"\(a|b\)*", "deny invalid-pattern"),
            ("[(]a|b*", "deny invalid-pattern"),
            (r"\Q(\Ea|b*", "deny invalid-pattern"),
        ],
    );
}

#[test]
fn a_restriction_that_never_applies_is_denied() {
    let few = |type_name| filtering(type_name, "names: {allowed: [a]}");
    let more = filtering("nodes", "names: {allowed: [a, b]}");
    let (nodes, disks) = (few("nodes"), few("disk"));
    world().expect(
        with_rules,
        &[
            (&format!(".*; [prod] {nodes}"), LEAK),
            (&format!("^prod-; ^prod-eu- {nodes}"), LEAK),
            (&format!("[a]; [b]; [a,b] {nodes}"), LEAK),
            (&format!(".* {more}; [prod] {nodes}"), LEAK),
            (".*; [prod] {type: nodes, visibility: none}", LEAK),
            (&format!(".* {{type: disk}}; [prod] {disks}"), LEAK),
            (".* {type: disk}; [prod] {type: disk, aggregations: {exclude: [total]}}", LEAK),
            (".* {type: disk}; [prod] {type: disk, visibility: none}", LEAK),
            // ClusterPulse skips this entry and uses the later one.
            ("[prod] {type: disk, visibility: none}; .* {type: disk}", LEAK),
            (&format!("[prod] {nodes}; .*"), ""),
            (&format!("^dev-; .* {nodes}"), ""),
            (&format!(".* {nodes}; [prod] {more}"), ""),
            (&format!(".*; [prod] {disks}"), ""),
            ("[dev] {type: disk}; .* {type: disk, visibility: none}", ""),
        ],
    );
}

#[test]
fn many_rules_whose_patterns_all_overlap_are_admitted() {
    let rule = |number| {
        format!("^.*-team{number}-.*$ {}", filtering("nodes", &format!("names: {{allowed: [node{number}]}}")))
    };
    let rules = Vec::from_iter((0..100).map(rule)).join(";");
    assert_outcome(&world().create(&with_rules(&rules)), "", "");
}

#[test]
fn a_deny_that_misses_what_it_names_is_denied() {
    const MISSES: &str = "deny ineffective-deny";
    let selector = |text: &str| cluster_rule(&format!("selector: {{{text}}}"));
    let subjects = |text: &str| format!("identity: {{subjects: {{{text}}}}}");
    world().expect(
        |fields| denying(policy(fields)),
        &[
            (&selector("matchLabels: {env: prod}"), MISSES),
            (&selector("matchLabels: {env: prod}, matchNames: [a]"), MISSES),
            (&selector("matchLabels: {env: prod}, matchPattern: '.*'"), ""),
            ("scope: {clusters: {rules: [selector: {matchLabels: {a: b}}, selector: {matchPattern: '^.+$'}]}}", ""),
            (&selector("matchNames: ['prod-*']"), MISSES),
            (&selector("matchNames: [Prod]"), MISSES),
            (&selector("matchNames: ['a,b']"), MISSES),
            (&selector("matchPattern: '^Prod-'"), MISSES),
            (&subjects("groups: ['team-*']"), MISSES),
            (&subjects("users: ['*@example.com']"), MISSES),
            (&subjects("serviceAccounts: [{name: bot, namespace: '*'}]"), MISSES),
            (&subjects("groups: ['system:authenticated']"), UNENFORCED),
            ("scope: {clusters: {default: allow}}", UNENFORCED),
        ],
    );
    world().expect(
        policy,
        &[(&selector("matchLabels: {env: prod}"), UNENFORCED), (&subjects("groups: ['team-*']"), MISLEADING)],
    );
}

#[test]
fn a_filterable_field_must_also_be_extracted() {
    let source = with(metric_source("tape", &["tier", "owner"]), "fields: [{name: tier, path: spec.tier}]");
    world().storing(&[source]).expect(
        one_filter,
        &[
            ("tape fields: {owner: {denied: [x]}}", "deny unfilterable-field"),
            ("tape fields: {tier: {denied: [x]}}", ""),
            ("disk fields: {cost: {denied: ['1']}}", ""),
        ],
    );
}

#[test]
fn aggregations_that_count_hidden_resources_get_a_warning() {
    let entry = |rest: &str| listing(&format!("{{type: disk, visibility: filtered, {rest}}}"));
    World::new().storing(&[with(disks(), "rbac: {filterAggregations: false}")]).expect(
        entry,
        &[
            ("filters: {names: {allowed: [a]}}", "warn unfiltered-aggregations"),
            ("filters: {names: {allowed: [a]}}, aggregations: {exclude: [count, total]}", ""),
            ("aggregations: {include: [count]}", ""),
        ],
    );
}

#[test]
fn filters_under_visibility_none_cannot_leak() {
    let entry = |text: &str| {
        let (visibility, rest) = text.split_once(' ').unwrap();
        let (type_name, filters) = rest.split_once(' ').unwrap();
        listing(&format!("{{type: {type_name}, visibility: {visibility}, filters: {{{filters}}}}}"))
    };
    for leaking in ["events namespaces: {allowed: [web]}", "disk namespaces: {denied: ['kube-.*']}"] {
        let (hidden, filtered) = (format!("none {leaking}"), format!("filtered {leaking}"));
        world().expect(entry, &[(&hidden, "warn contradictory-setting")]);
        world().expect_updates(entry, &[(&hidden, &filtered, LEAK)]);
    }
    let broken = entry("none nodes names: {denied: ['(*']}");
    assert_outcome(&world().create(&broken), "deny invalid-pattern, warn contradictory-setting", "");
}

#[test]
fn a_regex_star_gets_a_warning_where_any_name_is_possible() {
    world().expect(
        one_filter,
        &[
            ("disk names: {denied: ['secret-.*']}", MISLEADING),
            ("alerts names: {denied: ['.*']}", MISLEADING),
            ("disk fields: {tier: {allowed: ['gold_.*']}}", MISLEADING),
            ("disk fields: {tier: {denied: ['1.2.*']}}", ""),
        ],
    );
}

#[test]
fn a_restriction_for_clusters_that_cannot_exist_gets_a_warning() {
    world().expect(
        |pattern| with_rules(&format!("{pattern} {{type: nodes, visibility: none}}; .*")),
        &[
            ("^Prod-", MISLEADING),
            ("^prod_.*$", MISLEADING),
            ("^prod_*.*", ""),
            ("(?i)^Prod-", ""),
            (r"^p\D", ""),
        ],
    );
}
