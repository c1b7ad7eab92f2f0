//! No write is denied only because of what the cache holds.

use serde_json::json;

use super::relay::Relay;
use super::stack::{
    ROLEGATE, Stack, TEAM_LEAD, furnished_plane, store, wait_for_catalog, wait_until_allowed,
};
use crate::support::objects::{
    READ, aggregating_role, binding, cluster_role, field_policy, function_resource, labelled, metric_source,
    permission, referring_role, role,
};
use crate::support::{ControlPlane, Rolegate};

/// A stack whose webhook reaches the API server through a relay.
pub fn relayed(plane: ControlPlane) -> (Stack, Relay) {
    let relay = Relay::start(&plane, ROLEGATE);
    let rolegate = Rolegate::builder().cluster(&relay.kubeconfig).start();
    plane.register(&rolegate);
    (Stack { rolegate, plane }, relay)
}

#[test]
fn accepts_a_right_or_a_field_used_straight_after_it_was_added() {
    let stack = Stack::start(&[]);
    let team_lead = stack.api_as(TEAM_LEAD).dry_run();
    for round in 0..200 {
        let name = format!("fresh{round}");
        let right = json!([permission("example.com", &name, READ)]);
        store(stack.api(), &[cluster_role(&name, right.clone()), binding(&name, TEAM_LEAD)]);
        team_lead.create(&role(&name, json!({"customRules": right}))).success();

        stack.api().apply(&metric_source("growing", &[&name])).success();
        stack.api().dry_run().create(&field_policy(&name, "growing", &name)).success();
    }
}

#[test]
fn accepts_what_only_a_stale_cache_would_deny() {
    let plane = furnished_plane();
    let selected = |rule| labelled(cluster_role("selected", json!([rule])), "team", "payments");
    let fixable = function_resource("fixable", "*", &["*"]);
    store(plane.api(), &[metric_source("disk", &["old"]), selected(permission("*", "*", READ)), fixable]);
    let (stack, relay) = relayed(plane);
    let (admin, team_lead) = (stack.api().dry_run(), stack.api_as(TEAM_LEAD).dry_run());
    let cases = [
        (&admin, field_policy("new-field", "disk", "new"), "unfilterable-field"),
        (&admin, aggregating_role("selects", json!({"team": "payments"})), "wildcard-grant"),
        (&admin, referring_role("refers", &["fixable"], READ), "wildcard-grant"),
        (&team_lead, referring_role("new-right", &["apps-settings"], READ), "privilege-escalation"),
        (&team_lead, referring_role("new-function", &["apps-pods"], READ), "privilege-escalation"),
    ];
    for (api, object, rule) in &cases {
        api.create(object).denied_by(rule);
    }

    relay.hold_watches();
    let settings = json!([permission("", "configmaps", READ), permission("", "secrets", READ)]);
    let changes = [
        metric_source("disk", &["old", "new"]),
        selected(permission("batch", "jobs", READ)),
        function_resource("fixable", "batch", &["jobs"]),
        function_resource("apps-pods", "", &["pods"]),
        cluster_role("settings", settings),
        binding("settings", TEAM_LEAD),
    ];
    store(stack.api(), &changes);
    wait_until_allowed(&stack, TEAM_LEAD, "/api/v1/secrets");
    for (api, object, _) in &cases {
        api.create(object).success();
    }
    // The new FunctionResource has not reached the cache, so those answers came from live reads.
    wait_for_catalog(&stack.rolegate, "FunctionResource", 4);
    relay.release_watches();
    wait_for_catalog(&stack.rolegate, "FunctionResource", 5);
}

#[test]
fn a_permitted_write_makes_no_api_call() {
    let (stack, relay) = relayed(furnished_plane());
    let team_lead = stack.api_as(TEAM_LEAD);
    let before = relay.calls();
    team_lead.create(&referring_role("permitted", &["apps-workloads"], READ)).success();
    stack.api().create(&field_policy("permitted", "volume", "phase")).success();
    assert_eq!(relay.calls(), before);

    team_lead.create(&referring_role("refused", &["apps-settings"], READ)).denied_by("privilege-escalation");
    assert!(relay.calls() > before, "a denial is confirmed live");
}

#[test]
fn a_role_and_the_wildcard_it_selects_are_refused_in_either_order_before_the_watch_shows_the_first() {
    let (stack, relay) = relayed(furnished_plane());
    let wildcard = |team| labelled(cluster_role(team, json!([permission("*", "*", READ)])), "team", team);
    let selecting = |team| aggregating_role(team, json!({"team": team}));
    let catalog_size = || stack.rolegate.metrics().sum("rolegate_catalog_objects", &[]);
    let before = catalog_size();

    relay.hold_watches();
    for (first, second) in [(wildcard("red"), selecting("red")), (selecting("blue"), wildcard("blue"))] {
        stack.api().create(&first).success();
        stack.api().create(&second).denied_by("wildcard-grant");
    }
    assert_eq!(catalog_size(), before, "the catalog was meant to stay behind");
}
