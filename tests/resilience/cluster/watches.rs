//! A watch that is not proved to be alive is stale, and then no write is allowed on the word of the catalog.

use std::time::{Duration, Instant};

use serde_json::json;

use super::{PLANE, is_synced, relayed, side_by_side, wait_for_log};
use crate::cluster::relay::{Treatment, is_watch};
use crate::cluster::stack::store;
use crate::support::objects::{
    READ, binding, cluster_role, function_resource, permission, referring_role, role,
};
use crate::support::{Review, eventually, eventually_eq};

/// The bound in the docs.
const STALE_WITHIN: Duration = Duration::from_secs(15);

/// Revokes a right while watches get `treatment`, and checks that it cannot be used once the bound has passed.
fn a_revoked_right_stops_working(user: &str, treatment: Treatment, cause: &str) {
    let right = json!([permission("example.com", user, READ)]);
    store(PLANE.api(), &[cluster_role(user, right.clone()), binding(user, user)]);
    let (rolegate, relay) = relayed();
    let review = Review::create(&role(user, json!({"customRules": right}))).by(user, &[]);
    rolegate.validate(&review).allowed();

    // The open watch must not bring the revocation, so it is only made when that watch has been replaced.
    let (sender, treated) = std::sync::mpsc::channel();
    let mut is_first = true;
    relay.treat(move |request| {
        if request.contains("clusterrolebindings") && is_watch(request) {
            let _ = sender.send(());
            // A new list would be a true proof. It must not be reached, so later watches are not even opened.
            let is_repeatable = !matches!(treatment, Treatment::LoseBody);
            return if std::mem::take(&mut is_first) || is_repeatable { treatment } else { Treatment::Stall };
        }
        Treatment::Pass
    });
    treated.recv_timeout(Duration::from_secs(120)).unwrap();
    let last_proof = Instant::now();
    PLANE.api().delete(&binding(user, user)).success();

    eventually("the kind to be stale", || {
        let waited = last_proof.elapsed();
        let is_stale = !is_synced(&rolegate, "ClusterRoleBinding");
        assert!(is_stale || waited < STALE_WITHIN, "still trusted after {waited:?}");
        is_stale
    });
    eventually_eq("the denials", vec!["privilege-escalation".to_owned()], || {
        rolegate.validate(&review).denials()
    });
    wait_for_log(&rolegate, &["the watch is down", "clusterrolebindings", cause]);
    assert!(rolegate.is_ready());

    relay.recover();
    relay.cut();
    eventually("the watch to be back", || is_synced(&rolegate, "ClusterRoleBinding"));
    rolegate.validate(&review).denied_by("privilege-escalation");
}

#[test]
fn a_kind_is_stale_within_the_bound_however_its_watches_fail() {
    let silence = "no watch has been completed";
    let cases = [
        ("unanswered", Treatment::Stall, silence),
        ("silently-dropped", Treatment::LoseBody, silence),
        ("ended-at-once", Treatment::Answer(200), silence),
        ("throttled", Treatment::Answer(429), "429"),
        ("unavailable", Treatment::Answer(503), "503"),
    ];
    side_by_side(cases, |(user, treatment, cause)| a_revoked_right_stops_working(user, treatment, cause));
}

#[test]
fn a_quiet_watch_stays_in_step_without_listing_again() {
    let (rolegate, relay) = relayed();
    let of_sources =
        || Vec::from_iter(relay.requests().into_iter().filter(|it| it.contains("metricsources")));
    // The probe, the list and five watches take longer than the bound.
    eventually("five watches", || of_sources().len() >= 7);
    assert_eq!(of_sources().iter().filter(|request| !is_watch(request)).count(), 1);
    assert!(is_synced(&rolegate, "MetricSource"));
}

#[test]
fn lists_again_when_its_watch_has_expired() {
    let gone = function_resource("gone-meanwhile", "apps", &["deployments"]);
    PLANE.api().create(&gone).success();
    let (rolegate, relay) = relayed();
    let (sender, treated) = std::sync::mpsc::channel();
    relay.treat(move |request| {
        let is_target = request.contains("functionresources") && is_watch(request);
        if is_target && sender.send(()).is_ok() { Treatment::Answer(200) } else { Treatment::Pass }
    });
    treated.recv_timeout(Duration::from_secs(120)).unwrap();
    PLANE.api().delete(&gone).success();
    PLANE.api().create(&function_resource("new-meanwhile", "apps", &["deployments"])).success();

    // From here on no watch brings any event, so only a list can show the changes.
    relay.treat(|request| {
        let is_target = request.contains("functionresources") && !request.contains("rolegate-probe");
        if is_target && is_watch(request) { Treatment::Expire } else { Treatment::Pass }
    });
    let warned_about =
        |name| rolegate.validate(&Review::create(&referring_role("asking", &[name], READ))).warned();
    eventually("both changes to show", || {
        warned_about("gone-meanwhile") == ["unknown-reference"] && warned_about("new-meanwhile").is_empty()
    });
    assert!(relay.expired_watches() > 0, "the API server never answered 410");
}

#[test]
fn a_404_from_a_proxy_is_not_taken_for_a_missing_crd() {
    PLANE.api().apply(&function_resource("look-alike", "*", &["*"])).success();
    let (rolegate, relay) = relayed();
    let review = Review::create(&referring_role("borrower", &["look-alike"], READ));
    for (lost, cause) in
        [("/functionresources", "although the API server serves"), ("/", "check that the server URL")]
    {
        relay.treat_matching(lost, Treatment::Answer(404));
        relay.cut();
        wait_for_log(&rolegate, &["the watch is down", "functionresources", cause]);
        assert!(!is_synced(&rolegate, "FunctionResource"));
        rolegate.validate(&review).denied_by("check-unavailable");
    }
    relay.recover();
    eventually("the watch to be back", || is_synced(&rolegate, "FunctionResource"));
    rolegate.validate(&review).denied_by("wildcard-grant");
}
