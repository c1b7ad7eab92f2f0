//! What a requester may grant, and when the cluster has to be asked.

use rolegate::budget::Budget;
use rolegate::catalog::State;
use rolegate::engine::Answers;
use rolegate::model::{AnyObject, Kind};
use rolegate::rules::LiveQuery;
use serde_json::{Value, json};

use super::world::*;
use crate::support::objects::{self, LEVEL, OFFICIAL, binding, cluster_role, labelled, permission};

const ESCALATION: &str = "deny privilege-escalation";
const UNAVAILABLE: &str = "deny check-unavailable";

fn team_lead() -> World {
    World::new().by("team-lead", &[])
}

fn holding(rule: Value) -> World {
    World::new().storing(&[cluster_role("held", json!([rule])), binding("held", "author")]).by("author", &[])
}

#[test]
fn lets_an_author_add_only_what_they_hold() {
    team_lead().expect(
        referring,
        &[
            ("apps-workloads get list watch", ""),
            ("apps-workloads get delete", ESCALATION),
            ("apps-workloads *", ESCALATION),
            ("absent get", "warn unknown-reference, deny privilege-escalation"),
        ],
    );
    team_lead().expect_updates(
        referring,
        &[
            ("apps-settings update", "apps-settings update; apps-workloads get", ""),
            ("apps-settings *", "apps-settings update", ""),
            ("apps-settings update", "apps-settings update delete", ESCALATION),
            ("absent get update", "absent update", "warn unknown-reference"),
        ],
    );
    let role = referring("apps-settings update");
    assert_outcome(
        &team_lead().update(&role, &labelled(role.clone(), LEVEL, "platform")),
        ESCALATION,
        "level",
    );
}

#[test]
fn lets_an_author_only_remove_selectors() {
    let [jobs, scope] = ["batch-operator", "scope-business-ns"]
        .map(|label| format!("{{matchLabels: {{rbac.cpaas.io/aggregate-to-{label}: 'true'}}}}"));
    let both = format!("{jobs}, {scope}");
    team_lead().expect_updates(
        selecting,
        &[(&both, &scope, ""), (&scope, &both, ESCALATION), (&jobs, &scope, ESCALATION)],
    );

    let mut moved = selecting(&jobs);
    moved["spec"]["aggregationRules"][0]["scope"] = "cluster".into();
    assert_outcome(&team_lead().update(&selecting(&jobs), &moved), ESCALATION, "scope");
}

#[test]
fn compares_selectors_by_all_their_terms_in_any_order() {
    let term =
        |operator: &str, values: &str| format!("{{key: tier, operator: {operator}, values: [{values}]}}");
    let update = |old: &str, new: &str| {
        let [old, new] = [old, new]
            .map(|terms| selecting(&format!("{{matchLabels: {{a: b}}, matchExpressions: [{terms}]}}")));
        outcome(&team_lead().update(&old, &new)).contains(ESCALATION)
    };
    assert!(!update(&term("In", "x, z"), &term("In", "z, x")));
    assert!(update(&term("in", "x"), ""), "an invalid term was all that kept it from matching");
}

#[test]
fn takes_the_repair_of_a_malformed_role_as_adding_all_of_it() {
    team_lead().expect_updates(
        |names| custom_rule(&format!("apiGroups: [''], resources: [secrets], verbs: [patch], {names}")),
        &[("resourceNames: one", "", ESCALATION)],
    );
}

#[test]
fn needs_every_verb_on_what_a_function_resource_gains() {
    let all_but_the_wildcard =
        ["get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"];
    holding(permission("batch", "jobs", &all_but_the_wildcard)).expect(function, &[("", ESCALATION)]);
    holding(permission("batch", "jobs", &["*"])).expect(function, &[("", "")]);
    holding(permission("batch", "jobs", &["*"])).expect_updates(
        function,
        &[
            ("", "resourceNames: [one]", ""),
            ("", "bindScope: cluster", ""),
            ("", "resources: [jobs, cronjobs]", ESCALATION),
        ],
    );
}

#[test]
fn needs_what_a_function_resource_held_to_change_or_delete_it() {
    let (credentials, harmless) = (function("apiGroup: '', resources: [secrets]"), function(""));
    let world = holding(permission("batch", "jobs", &["*"]));
    assert_outcome(&world.update(&credentials, &harmless), ESCALATION, "swapped");
    assert_outcome(&world.delete(&credentials), ESCALATION, "deleted, to be created again");
    assert_outcome(&world.update(&credentials, &labelled(credentials.clone(), "a", "b")), "", "relabelled");
    assert_outcome(&world.delete(&harmless), "", "held and unused");
    let world = world.storing(&[referring("team-jobs get")]);
    assert_outcome(&world.delete(&harmless), "deny privilege-escalation, warn still-referenced", "in use");
}

#[test]
fn lets_an_author_narrow_a_selector() {
    let [wide, narrow] =
        ["x, z", "x"].map(|it| format!("{{matchExpressions: [{{key: a, operator: In, values: [{it}]}}]}}"));
    let world = team_lead().configured("rules: {selector-matches-nothing: off}");
    world.expect_updates(
        selecting,
        &[(&wide, &narrow, ""), (&wide, "{matchLabels: {a: z, b: c}}", ""), (&narrow, &wide, ESCALATION)],
    );
}

#[test]
fn a_new_selector_is_confirmed_live_even_on_a_healthy_watch() {
    let admin = World::cached().by("root", &["system:masters"]);
    let role = selecting("{matchLabels: {rbac.cpaas.io/aggregate-to-batch-operator: 'true', new: 'true'}}");
    let unseen = labelled(cluster_role("new", json!([permission("*", "*", &["*"])])), "new", "true");
    assert_eq!(
        confirmed(&admin, &selecting("{matchLabels: {new: 'true'}}"), false, &[unseen]),
        "deny wildcard-grant"
    );
    let mut changed = role.clone();
    changed["spec"]["customRules"] = json!([permission("", "pods", &["delete"])]);
    assert_eq!(admin.update(&role, &changed).questions, [], "the selector is not new");
}

#[test]
fn protects_built_in_roles_from_all_but_the_privileged() {
    const PROTECTED: &str = "deny built-in-protected";
    let built_in = |references| {
        let mut role = labelled(referring(references), OFFICIAL, "true");
        role["metadata"]["name"] = "project-admin-system".into();
        role
    };
    let (old, trimmed) = (built_in("apps-workloads get list"), built_in("apps-workloads get"));
    let escalator = holding(permission("auth.alauda.io", "roletemplates", &["escalate"]));
    let installer = World::new().by("system:serviceaccount:cpaas-system:argocd", &[]);
    for (world, expected) in [(team_lead(), PROTECTED), (installer, PROTECTED), (escalator, "")] {
        assert_outcome(&world.update(&old, &trimmed), expected, "changed");
        assert_outcome(
            &world.update(&old, &labelled(old.clone(), OFFICIAL, "false")),
            expected,
            "made custom",
        );
        assert_outcome(&world.delete(&old), expected, "deleted");
        assert_outcome(&world.update(&old, &labelled(old.clone(), "team", "a")), "", "relabelled");
    }
    let forged = labelled(referring("apps-workloads get"), OFFICIAL, "true");
    assert_outcome(&team_lead().create(&forged), "warn official-label, deny built-in-protected", "forged");
}

#[test]
fn privilege_lifts_only_the_rules_on_rights() {
    let cases = [("apps-settings *", ""), ("* patch", "deny forbidden-reference")];
    World::new().by("root", &["system:masters"]).expect(referring, &cases);
}

/// Answers every question as a cluster would that holds `stored`, and says `is_held` of every permission but
/// `escalate`.
fn confirmed(world: &World, object: &Value, is_held: bool, stored: &[Value]) -> String {
    world.put(None, Some(object), |engine, request| {
        let mut answers = Answers::default();
        loop {
            let verdict = engine.validate_within(request, &answers, &Budget::of(Budget::REVIEW));
            match verdict.questions.first().cloned() {
                None => return outcome(&verdict),
                Some(LiveQuery::Holds(permissions)) => {
                    permissions
                        .into_iter()
                        .for_each(|it| answers.record_right(it.clone(), is_held && it.verb != "escalate"));
                }
                Some(LiveQuery::Read(lookup)) => {
                    let found = stored.iter().filter(|object| object["kind"] == lookup.kind.name());
                    let found =
                        found.map(|object| AnyObject::parse(lookup.kind, &object.to_string())).collect();
                    answers.record_read(lookup, found);
                }
            }
        }
    })
}

#[test]
fn asks_nothing_about_a_permitted_write() {
    let verdict = World::cached().by("team-lead", &[]).create(&referring("apps-workloads get"));
    assert_eq!(verdict, Default::default());
}

#[test]
fn no_denial_rests_on_the_cache_alone() {
    let world = World::cached().by("team-lead", &[]);
    let role = custom_rule("apiGroups: [batch], resources: [jobs], verbs: [delete]");
    assert_outcome(&world.create(&role), UNAVAILABLE, "unanswered");
    assert_eq!(confirmed(&world, &role, false, &[]), ESCALATION);
    assert_eq!(confirmed(&world, &role, true, &[]), "");

    let policy = objects::field_policy("team", "volume", "tier");
    assert_outcome(&world.create(&policy), UNAVAILABLE, "unanswered");
    let source = |field| [objects::metric_source("volume", &[field])];
    assert_eq!(confirmed(&world, &policy, false, &source("phase")), "deny unfilterable-field");
    assert_eq!(confirmed(&world, &policy, false, &source("tier")), "");
}

#[test]
fn no_allow_rests_on_a_cache_known_to_be_stale() {
    let stale = |user, groups| {
        let mut world = World::cached().by(user, groups);
        world.catalog.set_state(Kind::ClusterRole, State::Stale);
        world
    };
    let permitted = referring("apps-workloads get");
    assert_outcome(&stale("team-lead", &[]).create(&permitted), UNAVAILABLE, "a right may be revoked");

    let admin = stale("root", &["system:masters"]);
    assert_outcome(&admin.create(&permitted), "", "nothing rests on ClusterRoles");
    let role = selecting("{matchLabels: {new: 'true'}}");
    let everything = labelled(cluster_role("new", json!([permission("*", "*", &["*"])])), "new", "true");
    assert_outcome(
        &admin.create(&role),
        "deny check-unavailable, warn selector-matches-nothing",
        "unanswered",
    );
    assert_eq!(confirmed(&admin, &role, false, &[everything]), "deny wildcard-grant");
}
