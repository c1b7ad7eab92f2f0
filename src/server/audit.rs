//! The background audit. It judges the stored objects for `rolegate_violations` and for their Events.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use itertools::Itertools;
use tokio::sync::watch;

use super::Server;
use super::metrics::Violations;
use crate::cluster::events::{MAX_EVENTS, Notice};
use crate::engine::{Audited, Engine};
use crate::rules::Action;

const SHORTEST_REST: Duration = Duration::from_millis(500);
/// After a pass the audit rests this many times as long, so it uses at most a twentieth of one core.
const REST_FACTOR: u32 = 20;
/// Policies and exemptions can expire without any object changing.
const LONGEST_INTERVAL: Duration = Duration::from_secs(30);

/// Audits on the calling thread whenever something has changed, and never returns.
pub(super) fn follow(server: &Server, notices: &watch::Sender<Vec<Notice>>) -> ! {
    let (mut catalog, mut config, mut last_pass) = (Weak::new(), Weak::new(), Instant::now());
    loop {
        let newest =
            (Arc::downgrade(&server.parts.store.catalog()), Arc::downgrade(&server.parts.config.current()));
        let is_due =
            !newest.0.ptr_eq(&catalog) || !newest.1.ptr_eq(&config) || last_pass.elapsed() > LONGEST_INTERVAL;
        let mut rest = SHORTEST_REST;
        if is_due && server.parts.store.unready_reasons().is_empty() {
            ((catalog, config), last_pass) = (newest, Instant::now());
            let (violations, found) = server.with_engine(|engine| pass(engine, &notices.borrow()));
            server.metrics.set_violations(&violations);
            notices.send_replace(found);
            rest = rest.max(REST_FACTOR * last_pass.elapsed());
        }
        std::thread::sleep(rest);
    }
}

/// Judges every stored object. Each of the `earlier` notices that no longer holds comes back as resolved.
fn pass(engine: Engine<'_>, earlier: &[Notice]) -> (Violations, Vec<Notice>) {
    let earlier = earlier.iter().into_group_map_by(|notice| notice.uid.as_str());
    let (mut violations, mut notices) = (Violations::new(), Vec::new());
    for Audited { kind, metadata, verdict } in engine.audit() {
        for action in [Action::Deny, Action::Warn] {
            for rule in verdict.rules_with(action) {
                *violations.entry((kind, rule, action)).or_default() += 1;
            }
        }
        let by_rule = verdict.findings.chunk_by(|left, right| left.rule == right.rule);
        notices.extend(by_rule.filter_map(|findings| Notice::of(kind, metadata, findings)));
        let is_gone = |notice: &&&Notice| verdict.findings.iter().all(|finding| finding.rule != notice.rule);
        let gone = earlier.get(metadata.uid.as_str()).into_iter().flatten().filter(is_gone);
        notices.extend(gone.map(|&notice| notice.clone().resolved()));
        if notices.len() > 2 * MAX_EVENTS {
            keep_most_important(&mut notices);
        }
    }
    keep_most_important(&mut notices);
    (violations, notices)
}

/// The sort is stable, so every replica keeps the same notices.
fn keep_most_important(notices: &mut Vec<Notice>) {
    notices.sort_by_key(|notice| notice.reason);
    notices.truncate(MAX_EVENTS);
}
