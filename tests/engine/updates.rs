//! An update is denied only for what it introduces.

use serde_json::json;

use super::world::*;
use crate::support::objects::{LEVEL, OFFICIAL, cluster_role, labelled, permission};

const KEPT: &str = "warn forbidden-reference";
const INTRODUCED: &str = "deny forbidden-reference";

fn banning_x() -> World {
    World::without_catalog().configured("forbiddenFunctionResources: [x, z]")
}

#[test]
fn tolerates_a_forbidden_reference_until_it_is_widened() {
    banning_x().expect_updates(
        referring,
        &[
            ("a get; x get list", "a get; x get list", ""),
            ("a get; x get list", "x get list", KEPT),
            ("a get; x get list", "b get; c get; x get; a get", KEPT),
            ("x *", "x get delete", KEPT),
            ("* get", "x get", KEPT),
            ("x get", "a get", ""),
            ("x get", "x get list", INTRODUCED),
            ("x get", "x *", INTRODUCED),
            ("x get", "* get", INTRODUCED),
            ("x get", "z get", INTRODUCED),
            ("x get; z delete", "x delete", INTRODUCED),
            ("x get", "x get; a lsit", "warn forbidden-reference, deny invalid-verb"),
        ],
    );
}

#[test]
fn lets_one_fault_excuse_only_one() {
    banning_x().expect_updates(
        referring,
        &[
            ("a lsit", "b get; a lsit", "warn invalid-verb"),
            ("a lsit", "a lsit; b lsit", "warn invalid-verb, deny invalid-verb"),
        ],
    );
}

#[test]
fn judges_a_relabelling_only_if_it_changes_the_level_or_makes_a_role_custom() {
    let (world, old) = (banning_x(), referring("x get"));
    let relabelled = |key, value| world.update(&old, &labelled(old.clone(), key, value));
    assert_outcome(&relabelled("team", "a"), "", "another label");
    assert_outcome(&relabelled(OFFICIAL, "false"), "", "our own default");
    assert_outcome(&relabelled(LEVEL, "platform"), INTRODUCED, "the level");

    let mut unlabelled = old.clone();
    unlabelled["metadata"]["labels"] = json!({});
    assert_outcome(&world.update(&unlabelled, &old), "", "the default level");

    let mut custom = old.clone();
    custom["metadata"]["name"] = "project-admin-system".into();
    assert_outcome(
        &world.update(&labelled(custom.clone(), OFFICIAL, "true"), &custom),
        INTRODUCED,
        "official",
    );
}

#[test]
fn a_deletion_timestamp_excuses_nothing() {
    let mut terminating = referring("x get");
    terminating["metadata"]["deletionTimestamp"] = "2027-01-01T00:00:00Z".into();
    assert_outcome(&banning_x().update(&referring("a get"), &terminating), INTRODUCED, "");
}

#[test]
fn compares_old_spellings_as_read() {
    let world = World::new();
    let everything = "resources: ['*'], verbs: [patch]";
    let (old, new) = (format!("apiGroup: '*', {everything}"), format!("apiGroups: ['*'], {everything}"));
    world.expect_updates(custom_rule, &[(&old, &new, "")]);
    world.expect_updates(
        function,
        &[("bindScope: x, bindCluster: bussiness", "bindScope: x, bindCluster: business", "")],
    );
    let defaults = ["all", "allow"]
        .map(|word| format!("identity: {{priority: 0}}, scope: {{clusters: {{default: {word}}}}}"));
    world.expect_updates(policy, &[(&defaults[0], &defaults[1], "")]);
}

#[test]
fn tolerates_the_forbidden_grant_until_it_is_widened() {
    let (kept, introduced) = ("warn wildcard-grant", "deny wildcard-grant");
    World::new().expect_updates(
        |verbs| custom_rule(&format!("apiGroups: ['*'], resources: ['*'], verbs: [{verbs}]")),
        &[("patch, delete", "patch", kept), ("patch", "patch, delete", introduced)],
    );
    World::new().expect_updates(
        |fields| function(&format!("apiGroup: '*', resources: ['*'], {fields}")),
        &[
            ("bindCluster: unlimit", "bindCluster: global", kept),
            ("bindCluster: global", "bindCluster: unlimit", introduced),
            ("bindScope: namespace", "bindScope: cluster", introduced),
            ("resourceNames: [one]", "", introduced),
        ],
    );
}

#[test]
fn tolerates_a_selector_of_everything_until_it_is_widened() {
    World::without_catalog().expect_updates(
        |values| {
            selecting(&format!("{{matchExpressions: [{{key: a, operator: NotIn, values: [{values}]}}]}}"))
        },
        &[
            ("b", "b, c", "warn selector-matches-everything"),
            ("b, c", "b", "deny selector-matches-everything"),
        ],
    );
}

#[test]
fn tolerates_a_leaky_allow_until_it_reaches_more_people() {
    let (kept, introduced) = ("warn ineffective-filter", "deny ineffective-filter");
    let leaky = cluster_rule("selector: {matchNames: [a]}, resources: [{type: pods, visibility: filtered}]");
    let groups = |names| format!("identity: {{subjects: {{groups: [{names}]}}}}");
    World::new().expect_updates(
        |fields| policy(&format!("{leaky}, {fields}")),
        &[
            ("", "access: {enabled: false}", kept),
            ("", "access: {effect: Deny}", kept),
            (&groups("a, b"), &groups("a"), kept),
            (&groups("a"), &groups("a, b"), introduced),
            ("access: {enabled: false}", "", introduced),
            ("access: {effect: Deny}", "", introduced),
        ],
    );
}

#[test]
fn tolerates_a_leaky_filter_until_it_reaches_another_cluster_or_type() {
    let (kept, introduced) = ("warn ineffective-filter", "deny ineffective-filter");
    let leaky_on = |selectors: &str| {
        let rule = |selector| {
            format!("{{selector: {{{selector}}}, resources: [{{type: pods, visibility: filtered}}]}}")
        };
        policy(&format!(
            "scope: {{clusters: {{rules: [{}]}}}}",
            Vec::from_iter(selectors.split(';').map(rule)).join(", ")
        ))
    };
    World::new().expect_updates(
        leaky_on,
        &[
            ("matchNames: [a, b]", "matchNames: [b]", kept),
            ("matchNames: [a, b]; matchNames: [a]", "matchNames: [a]; matchNames: [a, b]", kept),
            ("matchPattern: '^(a|b)-'", "matchPattern: '^a-'", kept),
            ("matchNames: [a]", "matchNames: [b]", introduced),
            ("matchNames: [a]", "matchPattern: '.*'", introduced),
        ],
    );
    World::new().expect_updates(
        |name| {
            listing(&format!(
                "{{type: {name}, visibility: filtered, filters: {{names: {{allowed: ['a|*']}}}}}}"
            ))
        },
        &[("events", "pods", "deny invalid-pattern")],
    );
}

#[test]
fn tolerates_narrowing_a_wildcard_or_an_exclusion() {
    World::new().expect_updates(
        |resources| {
            custom_rule(&format!(
                "apiGroups: [apps], resources: [{resources}], nonResourceURLs: [/a], verbs: [patch]"
            ))
        },
        &[
            ("'*'", "deployments", "warn invalid-custom-rule"),
            ("deployments", "'*'", "deny invalid-custom-rule"),
        ],
    );
    let (some, all) = ("operator: NotIn, values: [b]", "operator: DoesNotExist");
    World::without_catalog().expect_updates(
        |term| selecting(&format!("{{matchExpressions: [{{key: a, {term}}}]}}")),
        &[(some, all, "warn selector-matches-everything"), (all, some, "deny selector-matches-everything")],
    );
}

#[test]
fn rejects_the_repair_that_brings_the_forbidden_grant_to_life() {
    World::new().expect_updates(
        |names| custom_rule(&format!("apiGroups: ['*'], resources: ['*'], verbs: [patch], {names}")),
        &[
            ("resourceNames: one", "", "deny wildcard-grant"),
            ("resourceNames: ['']", "", "deny wildcard-grant"),
        ],
    );
    let admin = cluster_role("all", json!([permission("*", "*", &["*"])]));
    World::new().storing(&[labelled(admin, "a", "b")]).expect_updates(
        |terms| selecting(&format!("{{matchLabels: {{a: b}}, matchExpressions: [{terms}]}}")),
        &[("{key: tier, operator: in, values: [x]}", "", "deny wildcard-grant")],
    );
}
