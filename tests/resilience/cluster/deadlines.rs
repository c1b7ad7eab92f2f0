//! Every call to the API server has a deadline and is tried again.

use std::collections::HashSet;

use serde_json::json;

use super::{PLANE, behind, side_by_side, wait_for_log};
use crate::cluster::relay::{Relay, Treatment, is_watch};
use crate::cluster::stack::{ROLEGATE, assert_mentions, bare_plane};
use crate::support::{
    ADMIN, Finished, Process, Rolegate, eventually, objects_in, project_path, rolegate_command, run,
};

/// Gives `treatment` to the first attempt at each request for one of the kinds.
fn failing_once(treatment: Treatment, is_chosen: fn(&str) -> bool) -> Relay {
    let (relay, mut seen) = (Relay::start(&PLANE, ROLEGATE), HashSet::new());
    relay.treat(move |request| {
        let is_first = request.contains("/apis/") && is_chosen(request) && seen.insert(request.to_owned());
        if is_first { treatment } else { Treatment::Pass }
    });
    relay
}

fn audit(kubeconfig: &std::path::Path) -> Finished {
    run(rolegate_command().env("KUBECONFIG", kubeconfig).args(["audit", "--output", "json"]))
}

#[test]
fn becomes_ready_although_its_first_probes_and_lists_are_never_answered() {
    let relay =
        failing_once(Treatment::Stall, |request| !is_watch(request) || request.contains("rolegate-probe"));
    let rolegate = behind(&relay).start();
    assert!(rolegate.metrics().sum("rolegate_catalog_objects", &[("kind", "ClusterRole")]) > 0.0);
}

#[test]
fn a_command_tries_again_after_a_lost_body_429_and_503() {
    side_by_side([Treatment::LoseBody, Treatment::Answer(429), Treatment::Answer(503)], |treatment| {
        let relay = failing_once(treatment, |_| true);
        let report = audit(&relay.kubeconfig);
        assert!(matches!(report.code, Some(0 | 1)), "{treatment:?}: {report:?}");
        assert_mentions(&report.stdout, &["apps-workloads"]);
        assert_eq!(relay.requests().iter().filter(|it| it.contains("/functionresources")).count(), 2);
    });
}

#[test]
fn a_command_ends_with_exit_2_if_a_list_keeps_failing() {
    let cases = [
        (Treatment::Answer(503), "503"),
        (Treatment::Answer(404), "404"),
        (Treatment::Stall, "did not answer"),
    ];
    side_by_side(cases, |(treatment, cause)| {
        let relay = Relay::start(&PLANE, ROLEGATE);
        relay.treat_matching("/functionresources", treatment);
        let report = audit(&relay.kubeconfig);
        assert_eq!(report.code, Some(2), "{report:?}");
        assert_mentions(&report.stderr, &["cannot read the cluster's functionresources", cause]);
    });
}

#[test]
fn serve_exits_when_its_catalog_task_ends() {
    let kubeconfig = PLANE.kubeconfig_at(&format!("{}/wrong/path", PLANE.url()), ADMIN);
    let ports = ["--listen=127.0.0.1:0", "--metrics-listen=127.0.0.1:0"];
    let mut serve = Process::spawn(
        rolegate_command().env("KUBECONFIG", kubeconfig).args(["serve", "--cluster"]).args(ports),
    );
    assert_eq!(serve.wait_for_exit().code(), Some(2));
    assert_mentions(&serve.log(), &["the background task", "catalog", "/wrong/path"]);
}

#[test]
fn a_crd_that_is_served_only_in_another_version_is_not_taken_as_missing() {
    let plane = bare_plane();
    let mut definition = objects_in(project_path("manifests/crds/functionresources.yaml")).remove(0);
    definition["spec"]["versions"][0]["name"] = json!("v2");
    plane.install(&[definition]);
    eventually("discovery to list the group", || plane.api().get("/apis").text.contains("auth.alauda.io/v2"));
    let cause = "serves functionresources.auth.alauda.io only as v2";

    let report = audit(&plane.kubeconfig(ROLEGATE));
    assert_eq!(report.code, Some(2), "{report:?}");
    assert_mentions(&report.stderr, &[cause]);
    let rolegate = Rolegate::builder().cluster(plane.kubeconfig(ROLEGATE)).spawn();
    wait_for_log(&rolegate, &[cause]);
    assert!(!rolegate.is_ready());
}
