//! Keeps `rolegate_violations` true of the stored objects.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use super::Server;
use super::metrics::Violations;
use crate::engine::Engine;
use crate::rules::Action;

const SHORTEST_REST: Duration = Duration::from_millis(500);
/// After a pass the audit rests this many times as long, so it takes a twentieth of one core at most.
const REST_FACTOR: u32 = 20;
/// Policies and exemptions expire with no change to any object.
const LONGEST_INTERVAL: Duration = Duration::from_secs(30);

/// Audits for ever, on the calling thread.
pub fn follow(server: &Server) {
    let (mut catalog, mut config, mut last_pass) = (Weak::new(), Weak::new(), Instant::now());
    loop {
        let newest =
            (Arc::downgrade(&server.parts.store.catalog()), Arc::downgrade(&server.parts.config.current()));
        let is_due =
            !newest.0.ptr_eq(&catalog) || !newest.1.ptr_eq(&config) || last_pass.elapsed() > LONGEST_INTERVAL;
        let mut rest = SHORTEST_REST;
        if is_due && server.parts.store.unready_reasons().is_empty() {
            ((catalog, config), last_pass) = (newest, Instant::now());
            server.metrics.set_violations(&server.with_engine(count));
            rest = rest.max(REST_FACTOR * last_pass.elapsed());
        }
        std::thread::sleep(rest);
    }
}

fn count(engine: Engine<'_>) -> Violations {
    let mut violations = Violations::new();
    for audited in engine.audit() {
        for action in [Action::Deny, Action::Warn] {
            for rule in audited.verdict.rules_with(action) {
                *violations.entry((audited.kind, rule, action)).or_default() += 1;
            }
        }
    }
    violations
}
