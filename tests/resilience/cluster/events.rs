//! The background audit shows its findings as Kubernetes Events.

use std::time::Instant;

use serde_json::Value;

use super::{PLANE, behind, wait_for_log};
use crate::cluster::relay::{Relay, Treatment};
use crate::cluster::stack::{ROLEGATE, assert_mentions, furnished_plane, store};
use crate::support::objects::{FORBIDDEN, PULSE, READ, field_policy, metric_source, referring_role};
use crate::support::{ControlPlane, Review, Rolegate, eventually, eventually_eq};

fn events_of(plane: &ControlPlane, name: &str) -> Vec<Value> {
    let list = plane.api().get(&format!("/api/v1/events?fieldSelector=involvedObject.name%3D{name}"));
    list.success().json()["items"].as_array().unwrap().clone()
}

fn attempts(rolegate: &Rolegate, result: &str) -> f64 {
    rolegate.metrics().get("rolegate_events_total", &[("result", result)]).unwrap()
}

#[test]
fn kubectl_describe_shows_one_event_for_each_fault_until_it_is_fixed() {
    let plane = furnished_plane();
    let faulty = [
        referring_role("forbidden", &[FORBIDDEN], &["create"]),
        referring_role("dead-ends", &["retired-a", "retired-b"], READ),
        field_policy("by-tier", "disk", "tier"),
    ];
    store(plane.api(), &[metric_source("disk", &["zone"])]);
    store(plane.api(), &faulty);
    let start = |flags: &[&str]| Rolegate::builder().cluster(plane.kubeconfig(ROLEGATE)).args(flags).start();
    let (silent, first) = (start(&["--no-events"]), start(&[]));
    let has_written_all = |replica: &Rolegate| {
        eventually("every Event to be written", || {
            let violations = replica.metrics().sum("rolegate_violations", &[]);
            violations >= 3.0 && attempts(replica, "written") == violations
        });
    };
    has_written_all(&first);

    let describe = |what: &[&str]| plane.kubectl().run(&[&["describe"], what].concat()).success().stdout;
    assert_mentions(
        &describe(&["roletemplate", "forbidden"]),
        &["Warning", "RuleViolation", "[forbidden-reference] spec.rules[0]"],
    );
    assert_mentions(
        &describe(&["roletemplate", "dead-ends"]),
        &["RuleWarning", "[unknown-reference]", "(and 1 more)"],
    );
    assert_mentions(
        &describe(&["monitoraccesspolicy", "by-tier", "-n", PULSE]),
        &["RuleViolation", "[unfilterable-field]"],
    );

    let listed =
        plane.kubectl().run(&["get", "events", "-A", "--field-selector", "source=rolegate,type=Warning"]);
    assert_mentions(&listed.success().stdout, &["roletemplate/forbidden", "monitoraccesspolicy/by-tier"]);

    // A second replica updates the same Event, which also renews it.
    let [before] = &events_of(&plane, "forbidden")[..] else { panic!("expected one Event") };
    let second = start(&[]);
    has_written_all(&second);
    let [after] = &events_of(&plane, "forbidden")[..] else { panic!("the Event was duplicated") };
    assert_eq!(after["metadata"]["uid"], before["metadata"]["uid"]);
    assert!(after["lastTimestamp"].as_str() > before["lastTimestamp"].as_str(), "{before} {after}");

    store(plane.api(), &[referring_role("forbidden", &["apps-workloads"], READ)]);
    eventually_eq("the Event's type and reason", vec![r#""Normal" "RuleSatisfied""#.to_owned()], || {
        events_of(&plane, "forbidden").iter().map(|it| format!("{} {}", it["type"], it["reason"])).collect()
    });
    assert_eq!(
        [attempts(&first, "failed"), attempts(&second, "failed"), attempts(&silent, "written")],
        [0.0; 3]
    );
}

#[test]
fn events_are_rate_limited_and_their_failures_affect_no_review() {
    const ROLES: u32 = 10;
    let roles = Vec::from_iter(
        (0..ROLES).map(|number| referring_role(&format!("noisy-{number}"), &[FORBIDDEN], READ)),
    );
    store(PLANE.api(), &roles);
    let relay = Relay::start(&PLANE, ROLEGATE);
    relay.treat_matching("/events/", Treatment::Answer(403));
    let rolegate = behind(&relay).start();
    eventually("a failure to be counted", || attempts(&rolegate, "failed") > 0.0);
    wait_for_log(&rolegate, &["cannot write an Event"]);
    assert!(rolegate.is_ready());
    rolegate.validate(&Review::create(&referring_role("sound", &["apps-workloads"], READ))).allowed();
    rolegate.validate(&Review::create(&roles[0])).denied_by("forbidden-reference");

    let recovered = Instant::now();
    relay.recover();
    eventually("every Event to be written", || {
        let written = attempts(&rolegate, "written");
        assert!(written <= 2.0 + 5.0 * recovered.elapsed().as_secs_f64(), "more than five Events a second");
        written >= ROLES.into()
            && (0..ROLES).all(|number| !events_of(&PLANE, &format!("noisy-{number}")).is_empty())
    });
}
