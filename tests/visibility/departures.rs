//! Each point on which ClusterPulse's code differs from its guide: the answer follows the code, and a note says
//! what the guide promises.

use serde_json::Value;

use crate::preview::fixtures::*;
use crate::support::yaml;

/// Asserts the verdict, and that the one note has this id and says that the guide expects `expected`.
#[track_caller]
fn assert_departs(folder: &Folder, question: &str, verdict: &str, note: &str, expected: &str) {
    let answer = folder.access(question);
    assert_eq!(answer["types"][0]["verdict"], verdict, "{answer:#}");
    assert_eq!(each(&answer["notes"], "id"), [note], "{answer:#}");
    assert!(each(&answer["notes"], "message")[0].contains(&format!("to be {expected}")), "{answer:#}");
}

#[track_caller]
fn assert_agrees(folder: &Folder, question: &str, verdict: &str) {
    let answer = folder.access(question);
    assert_eq!(answer["types"][0]["verdict"], verdict, "{answer:#}");
    assert!(each(&answer["notes"], "id").is_empty(), "{answer:#}");
}

fn only_by_default(policy: Value) -> Value {
    changed(policy, "spec: {scope: {clusters: {default: allow, rules: []}}}")
}

fn listing(entry: &str) -> Folder {
    monitored(&[allow("example", 100, &format!("[{{{entry}}}]"))])
}

#[test]
fn a_deny_by_labels_blocks_nothing() {
    let by_labels = "spec: {scope: {clusters: {rules: [selector: {matchLabels: {tier: gold}}]}}}";
    let folder = monitored(&[changed(deny("block", 200, "[]"), by_labels), allow("grant", 100, "[]")]);
    assert_departs(&folder, "nodes --cluster-label tier=gold", "visible", "cluster-labels", "hidden");
    assert_agrees(&folder, "nodes --cluster-label tier=tin", "visible");
}

#[test]
fn default_allow_opens_no_cluster() {
    let folder = monitored(&[only_by_default(allow("example", 100, "[]"))]);
    assert_departs(&folder, "nodes", "hidden", "default-allow", "visible");
}

#[test]
fn default_allow_lifts_the_filters_of_a_lower_policy_from_built_in_types_only() {
    let lower = allow(
        "lower",
        100,
        "[{type: nodes, visibility: none}, {type: pvc, filters: {names: {denied: [x]}}}]",
    );
    let folder = monitored(&[only_by_default(allow("higher", 200, "[]")), lower]);
    assert_agrees(&folder, "nodes", "visible");
    assert_eq!(folder.access("nodes")["types"][0]["path"], "spec.scope.clusters.default");
    assert_agrees(&folder, "pvc --name x", "hidden");
}

#[test]
fn default_allow_in_a_deny_empties_the_built_in_lists_everywhere() {
    let folder =
        monitored(&[only_by_default(deny("higher", 200, "[]")), allow("lower", 100, "[{type: pvc}]")]);
    assert_departs(&folder, "nodes", "hidden", "default-allow", "visible");
    assert_agrees(&folder, "pvc", "visible");
}

#[test]
fn view_false_hides_nothing() {
    let rules = yaml("[{selector: {matchNames: [prod]}, permissions: {view: false}}]");
    assert_departs(
        &monitored(&[policy_with_rules("example", 100, rules)]),
        "nodes",
        "visible",
        "view-false",
        "hidden",
    );
}

#[test]
fn an_entry_for_pods_restricts_nothing() {
    let folder = listing("type: pods, filters: {namespaces: {allowed: [web]}}");
    assert_departs(&folder, "pods -n db", "visible", "pods-filter", "hidden");
    assert_agrees(&folder, "pods -n web", "visible");
    assert_agrees(&folder, "nodes", "visible");
}

#[test]
fn a_filter_on_what_a_resource_lacks_shows_or_hides_everything() {
    for (entry, question, verdict, expected) in [
        ("type: events, filters: {namespaces: {allowed: [web]}}", "events -n db", "visible", "hidden"),
        ("type: events, filters: {namespaces: {allowed: [web]}}", "events", "visible", "filtered"),
        ("type: events, filters: {names: {denied: [x]}}", "events --name y", "hidden", "visible"),
        ("type: alerts, filters: {labels: {team: a}}", "alerts --label team=a", "hidden", "visible"),
        ("type: pvc, filters: {fields: {owner: {denied: [x]}}}", "pvc", "visible", "filtered"),
    ] {
        assert_departs(&listing(entry), question, verdict, "missing-attribute", expected);
    }
}

#[test]
fn a_number_is_compared_as_go_prints_it() {
    let source = changed(source("disk"), "spec: {fields: [{name: size, path: size, type: quantity}]}");
    let denying = |entry: &str| {
        let resources = format!("[{{type: disk, filters: {{fields: {{size: {{denied: ['{entry}']}}}}}}}}]");
        Folder::with_catalog(&[allow("example", 100, &resources), source.clone()])
    };
    assert_departs(
        &denying("1073741824"),
        "disk --field size=1073741824",
        "visible",
        "number-format",
        "hidden",
    );
    assert_agrees(&denying("1.073741824e+09"), "disk --field size=1Gi", "hidden");
    assert_agrees(&denying("999999"), "disk --field size=999999", "hidden");
    denying("1")
        .assert_refuses("access disk --field size=big --as-group team --on prod", "has the type quantity");
}

#[test]
fn a_bar_in_a_wildcard_undoes_the_anchors() {
    let folder = listing("type: nodes, filters: {names: {allowed: ['a|*']}}");
    assert_departs(&folder, "nodes --name worker", "visible", "filter-syntax", "hidden");
}

#[test]
fn a_custom_type_listed_as_none_and_then_as_all_is_shown() {
    let folder = monitored(&[allow("example", 100, "[{type: pvc, visibility: none}, {type: pvc}]")]);
    assert_departs(&folder, "pvc", "visible", "listed-twice", "hidden");
}
