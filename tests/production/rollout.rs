//! Continuous writes while certificates rotate and every replica is replaced, again and again.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread;

use serde_json::json;

use super::stand_in::{PodSpec, Release, forbidden_role, role};
use crate::support::{Api, Rolegate, collection_path, eventually};

const WRITES: usize = 10_000;
const WRITERS: usize = 4;

/// Ends the writers however the test ends.
struct Stop<'a>(&'a AtomicBool);

impl Drop for Stop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

/// Changes the spec each time, so that both webhooks are called, and now and then tries a forbidden role.
fn write_until(stopped: &AtomicBool, api: &Api, name: &str, writes: &AtomicUsize) {
    let mut own = role(name);
    api.create(&own).success();
    while !stopped.load(Relaxed) {
        let count = writes.load(Relaxed);
        own["spec"]["customRules"][0]["resourceNames"] = json!([format!("pod-{count}")]);
        api.patch(&own, &json!({"spec": own["spec"]})).success();
        if writes.fetch_add(1, Relaxed).is_multiple_of(20) {
            api.create(&forbidden_role(&format!("forbidden-{name}"))).denied_by("forbidden-reference");
        }
    }
}

#[test]
fn no_write_fails_through_renewal_rotation_and_rolling_restarts() {
    let release = Release::prepare();
    let periods =
        ["--tls-leaf-validity=18s", "--tls-ca-validity=54s", "--tls-trust-delay=1s", "--tls-ca-overlap=2s"];
    let proxy = release.install(&json!({"shutdownDelaySeconds": 2, "extraArgs": periods}));
    let spec = PodSpec::read(&release);
    let mut pods = VecDeque::from([(); 2].map(|()| spec.spawn(&[])));
    pods.iter_mut().for_each(Rolegate::wait_until_ready);
    proxy.route_to(&pods);
    release.wait_until_enforced();
    let first_ca = release.stored("ca.crt");

    let (api, stopped, writes) = (release.plane.api(), &AtomicBool::new(false), &AtomicUsize::new(0));
    let (mut restarts, mut leaves) = (0, 0);
    thread::scope(|scope| {
        let _stop = Stop(stopped);
        let writers: Vec<_> = (0..WRITERS)
            .map(|writer| scope.spawn(move || write_until(stopped, api, &format!("writer-{writer}"), writes)))
            .collect();
        let has_rotated = || release.bundles().iter().all(|bundle| !bundle.contains(&first_ca));
        while !(writes.load(Relaxed) >= WRITES && has_rotated()) {
            assert!(restarts < 300 && !writers.iter().any(|writer| writer.is_finished()));
            // Like a Deployment, start one pod and then stop one. The endpoints change only after the signal.
            let mut new = spec.spawn(&[]);
            new.wait_until_ready();
            pods.push_back(new);
            proxy.route_to(&pods);
            let mut old = pods.pop_front().unwrap();
            old.process.signal("TERM");
            eventually("the old pod to be unready", || !old.is_ready());
            proxy.route_to(&pods);
            assert!(old.process.wait_for_exit().success());
            leaves += old.logs().iter().filter(|line| line["change"] == "issue-leaf").count();
            restarts += 1;
        }
    });

    println!("{writes:?} writes across {restarts} restarts and {leaves} leaves");
    assert!(restarts >= 2 && leaves >= 3);
    let stored = api.get(&collection_path(&role("any"))).success();
    assert!(stored.text.contains("writer-0") && !stored.text.contains("forbidden-"));
}
