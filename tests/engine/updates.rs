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

#[test]
fn rejects_every_update_that_brings_a_dead_grant_to_life() {
    let urls = "nonResourceURLs: [/a]";
    let everything =
        |extra: &str| custom_rule(&format!("apiGroups: ['*'], resources: ['*'], verbs: [patch], {extra}"));
    World::new().expect_updates(everything, &[(urls, "", "deny wildcard-grant")]);
    let everything = |extra: &str| function(&format!("apiGroup: '*', resources: ['*'], {extra}"));
    World::new().expect_updates(everything, &[(urls, "", "deny wildcard-grant")]);
    let secrets =
        |extra: &str| custom_rule(&format!("apiGroups: [''], resources: [secrets], verbs: [patch], {extra}"));
    World::new().by("team-lead", &[]).expect_updates(secrets, &[(urls, "", "deny privilege-escalation")]);

    let aggregation = "aggregationRules: [{scope: cluster, clusterRoleSelectors: [{matchLabels: {a: b}}]}]";
    let forbidden =
        |extra: &str| role(&format!("rules: [{{functionResourceRef: x, verbs: [get]}}], {extra}"));
    banning_x().expect_updates(forbidden, &[(aggregation, "", INTRODUCED)]);

    let admin = labelled(cluster_role("all", json!([permission("*", "*", &["*"])])), "a", "b");
    let (reaching, invalid) = ("{matchLabels: {a: b}}", "{matchLabels: {'not a key': b}}");
    let both = format!("{reaching}, {invalid}");
    let cases = [(&*both, reaching, "deny wildcard-grant"), (&*both, invalid, "warn invalid-selector")];
    World::new().storing(&[admin]).expect_updates(selecting, &cases);
}

#[test]
fn lets_an_author_remove_an_invalid_rule_from_beside_rules_that_they_do_not_hold() {
    let (valid, invalid) =
        ("{apiGroups: [''], resources: [secrets], verbs: [patch]}", "{resources: [pods], verbs: [get]}");
    let rules = |rules: &str| role(&format!("customRules: [{rules}]"));
    World::new().by("team-lead", &[]).expect_updates(rules, &[(&format!("{invalid}, {valid}"), valid, "")]);
}

#[test]
fn tolerates_a_retired_method_only_while_it_gains_nothing() {
    World::new().configured("acpVersion: '4.5'").expect_updates(
        referring,
        &[
            ("apps-workloads get patch", "apps-workloads patch", "warn retired-method"),
            ("apps-workloads patch", "apps-workloads get patch", "deny retired-method"),
        ],
    );
}

#[test]
fn accepts_trimming_an_object_with_more_faults_than_are_listed() {
    let with = |count: usize| {
        let verbs = Vec::from_iter((0..count).map(|number| format!("verb{number}")));
        referring(&format!("a {}", verbs.join(" ")))
    };
    let trimmed = banning_x().update(&with(5000), &with(4000));
    assert_outcome(&trimmed, "warn invalid-verb", "trimmed");
    assert_eq!(trimmed.findings.iter().map(|finding| finding.count).sum::<usize>(), 4000);
    let grown = banning_x().update(&with(4000), &with(4001));
    assert_outcome(&grown, "warn invalid-verb, deny invalid-verb", "one more, past those that are listed");
}
