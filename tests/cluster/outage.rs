//! The API server goes away while reviews keep coming.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;

use super::stack::{Stack, TEAM_LEAD, wait_for_catalog};
use crate::support::objects::{FORBIDDEN, READ, function_resource, referring_role};
use crate::support::{Review, collection_path, eventually};

#[test]
fn admits_nothing_wrongly_through_a_restart_under_load_and_catches_up() {
    let stack = Stack::start(&[function_resource("older-look-alike", "*", &["*"])]);
    let by_team_lead =
        |reference| Review::create(&referring_role("load", &[reference], READ)).by(TEAM_LEAD, &[]);
    let (escalating, permitted) = (by_team_lead("apps-settings"), by_team_lead("apps-workloads"));
    let forbidden = referring_role("forbidden", &[FORBIDDEN], READ);
    let harmless = referring_role("harmless", &["apps-workloads"], READ);
    let look_alike = referring_role("borrower", &["older-look-alike"], READ);

    let rounds = AtomicUsize::new(0);
    let more_load = || {
        let target = rounds.load(SeqCst) + 5;
        eventually("more rounds of load", || rounds.load(SeqCst) >= target);
    };
    thread::scope(|scope| {
        let outage = scope.spawn(|| {
            more_load();
            stack.kill_api_server();
            stack.rolegate.validate(&escalating).denied_by("check-unavailable");
            more_load();
            stack.restart_api_server();
            more_load();
        });
        while !outage.is_finished() {
            stack.rolegate.validate(&Review::create(&harmless)).allowed();
            // A right may have been revoked unseen, so even a permitted write waits for the API server.
            let answer = permitted.send(&stack.rolegate.https, "/validate?timeout=1s");
            assert!(answer.is_allowed() || answer.denials() == ["check-unavailable"], "{answer:?}");
            stack.rolegate.validate(&Review::create(&forbidden)).denied_by("forbidden-reference");
            for review in [&escalating, &Review::create(&look_alike)] {
                assert!(!review.send(&stack.rolegate.https, "/validate?timeout=1s").is_allowed());
            }
            for role in [&forbidden, &look_alike] {
                let write = stack.api().http.post(&collection_path(role), role.to_string());
                assert!(!write.is_ok_and(|reply| reply.succeeded()));
            }
            rounds.fetch_add(1, SeqCst);
        }
    });

    assert!(!stack.api().exists(&forbidden) && !stack.api().exists(&look_alike));
    stack.api().create(&function_resource("after-restart", "apps", &["deployments"])).success();
    wait_for_catalog(&stack.rolegate, "FunctionResource", 5);
    stack.rolegate.validate(&permitted).allowed();
    stack.rolegate.validate(&escalating).denied_by("privilege-escalation");
    assert!(stack.rolegate.is_ready());
}

#[test]
fn says_that_it_could_not_check_when_the_api_server_hangs() {
    let stack = Stack::start(&[]);
    let review = Review::create(&referring_role("waiting", &["apps-settings"], READ)).by(TEAM_LEAD, &[]);
    stack.signal_api_server("STOP");
    let answer = review.send(&stack.rolegate.https, "/validate?timeout=2s");
    assert_eq!(answer.denials(), ["check-unavailable"], "{answer:?}");

    stack.signal_api_server("CONT");
    stack.rolegate.validate(&review).denied_by("privilege-escalation");
}
