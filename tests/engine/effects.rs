//! A write is judged by the faults that it introduces in the objects that depend on it.

use rolegate::catalog::State;
use rolegate::model::Kind;
use serde_json::{Value, json};

use super::world::*;
use crate::support::objects::{
    self, aggregating_role, binding, cluster_role, labelled, official, permission,
};

const WIDENS: &str = "warn widens-roles";
const OFFERED: &str = "rbac.cpaas.io/aggregate-to-team";

fn granting(label: &str, group: &str, resource: &str) -> Value {
    labelled(cluster_role("selected", json!([permission(group, resource, &["patch"])])), label, "true")
}

fn selected_by_a_role(label: &str) -> World {
    World::new().storing(&[granting(label, "", "pods"), aggregating_role("team", json!({label: "true"}))])
}

#[test]
fn rejects_widening_a_selected_cluster_role_to_everything_and_names_the_role() {
    let world = selected_by_a_role("team").by("root", &["system:masters"]);
    let verdict = world.update(&granting("team", "", "pods"), &granting("team", "*", "*"));
    assert_outcome(&verdict, "deny wildcard-grant, warn widens-roles", "widened");
    assert_eq!(verdict.findings[0].dependent.as_ref().unwrap().id, "team");
    assert!(verdict.findings[0].message.contains("RoleTemplate \"team\""), "{verdict:?}");

    let (unrelated, relabelled) = (granting("other", "*", "*"), granting("team", "*", "*"));
    assert_outcome(&world.create(&relabelled), "deny wildcard-grant", "created");
    assert_outcome(&world.create(&unrelated), "", "not selected");
    assert_outcome(
        &world.update(&unrelated, &relabelled),
        "deny wildcard-grant, warn widens-roles",
        "relabelled",
    );
    assert_outcome(&world.update(&relabelled, &granting("team", "", "pods")), "", "narrowed");
    assert_outcome(
        &world.update(&relabelled, &labelled(relabelled.clone(), "a", "b")),
        "",
        "the fault is not new",
    );
    assert_outcome(&world.delete(&relabelled), "", "deleted");
}

#[test]
fn follows_aggregation_between_cluster_roles() {
    let mut gatherer = labelled(cluster_role("gatherer", json!([])), "team", "true");
    gatherer["aggregationRule"] = json!({"clusterRoleSelectors": [{"matchLabels": {"inner": "true"}}]});
    let world = World::new().storing(&[gatherer, aggregating_role("team", json!({"team": "true"}))]);
    assert_outcome(&world.create(&granting("inner", "*", "*")), "deny wildcard-grant", "");
}

#[test]
fn a_platform_upgrade_only_warns() {
    let ban = "forbiddenPermissions: [{resources: [secrets], reason: no credentials}]";
    let (pods, secrets) = (granting(OFFERED, "", "pods"), granting(OFFERED, "", "secrets"));
    let (before, after) = (function(""), function("apiGroup: '', resources: [secrets]"));
    let holder =
        cluster_role("holder", json!([permission("batch", "*", &["*"]), permission("", "secrets", &["*"])]));
    let world = || {
        let others =
            [before.clone(), objects::referring_role("jobs", &["team-jobs"], &["patch"]), holder.clone()];
        selected_by_a_role(OFFERED).configured(ban).storing(&others).storing(&[binding("holder", "author")])
    };
    let (admin, author) = (world().by("root", &["system:masters"]), world().by("author", &[]));
    for (old, new) in [(&pods, &secrets), (&before, &after)] {
        assert_outcome(&admin.update(old, new), "warn forbidden-permission, warn widens-roles", "privileged");
        assert_outcome(
            &author.update(old, new),
            "deny forbidden-permission, warn widens-roles",
            "unprivileged",
        );
    }
    let everything = granting(OFFERED, "*", "*");
    assert!(admin.update(&pods, &everything).is_allowed());
    assert!(
        outcome(&author.update(&pods, &everything)).contains("deny wildcard-grant"),
        "the label is no way around"
    );
}

#[test]
fn names_only_the_custom_roles_that_really_gain() {
    let referring = |name, references: &[&str]| objects::referring_role(name, references, &["get"]);
    let roles = [
        referring("gains", &["team-jobs"]),
        referring("has-it-already", &["team-jobs", "cron"]),
        official(referring("project-admin-system", &["team-jobs"]), "project"),
    ];
    let cron = objects::function_resource("cron", "batch", &["cronjobs"]);
    let world = World::new().storing(&roles).storing(&[function(""), cron]);
    let verdict = world.update(&function(""), &function("resources: [jobs, cronjobs]"));
    assert_outcome(&verdict, WIDENS, "");
    assert!(lines(&verdict).contains("custom roles \"gains\";"), "{verdict:?}");
    assert_outcome(&world.update(&function(""), &function("resourceNames: [one]")), "", "narrowed");
}

#[test]
fn the_dependents_actions_and_exemptions_apply() {
    let exempting = |fields| format!("exemptions: [{{rules: [wildcard-grant], {fields}, reason: backups}}]");
    for (config, expected) in [
        ("rules: {wildcard-grant: warn}".into(), "warn wildcard-grant"),
        ("mode: audit".into(), "warn wildcard-grant"),
        (exempting("kind: RoleTemplate, names: [team]"), ""),
        (exempting("kind: ClusterRole, names: [selected]"), ""),
        (exempting("names: [selected]"), "deny wildcard-grant"),
    ] {
        let world = selected_by_a_role("team").configured(&config);
        assert_outcome(&world.create(&granting("team", "*", "*")), expected, &config);
    }
}

#[test]
fn an_unreachable_api_server_never_blocks_a_cluster_role() {
    let mut world = World::cached().by("team-lead", &[]);
    world.catalog.set_state(Kind::RoleTemplate, State::Stale);
    assert_outcome(&world.create(&granting("team", "", "pods")), "warn check-unavailable", "");
}

#[test]
fn a_write_without_dependents_asks_the_api_server_nothing() {
    let verdict = World::cached().by("team-lead", &[]).create(&granting("team", "", "pods"));
    assert_eq!(verdict, Default::default());
}

#[test]
fn accepts_the_aggregation_controller_copying_what_a_role_has_already() {
    let mut gatherer = labelled(cluster_role("gatherer", json!([])), "team", "true");
    gatherer["aggregationRule"] = json!({"clusterRoleSelectors": [{"matchLabels": {OFFERED: "true"}}]});
    let (offered, mut filled) = (granting(OFFERED, "*", "*"), gatherer.clone());
    filled["rules"] = offered["rules"].clone();
    let world =
        World::new().storing(&[offered, gatherer.clone(), aggregating_role("team", json!({"team": "true"}))]);
    let controller = world.by("system:serviceaccount:kube-system:clusterrole-aggregation-controller", &[]);
    assert_outcome(&controller.update(&gatherer, &filled), "", "");
}
