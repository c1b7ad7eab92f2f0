//! Decides which Event is written next. It does no I/O and reads no clock.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::Notice;

/// The API server deletes an Event an hour after its last update, unless its `--event-ttl` is changed.
pub(super) const RENEWAL: Duration = Duration::from_secs(20 * 60);
const FIRST_RETRY: Duration = Duration::from_secs(5);

/// The Events that should exist, by name.
#[derive(Default)]
pub(super) struct EventQueue(BTreeMap<String, QueuedEvent>);

struct QueuedEvent {
    notice: Notice,
    /// `None` if nothing is left to write.
    due: Option<Instant>,
    retry_after: Duration,
}

impl EventQueue {
    /// Takes over the result of an audit. What is new or has changed is due at once.
    pub(super) fn update(&mut self, notices: Vec<Notice>, now: Instant) {
        let mut before = std::mem::take(&mut self.0);
        for notice in notices {
            let name = notice.event_name();
            let entry = match before.remove(&name) {
                Some(entry) if entry.notice == notice => entry,
                // An Event that is still waiting keeps its place in the queue.
                earlier => {
                    let due = earlier.and_then(|entry| entry.due).map_or(now, |due| due.min(now));
                    QueuedEvent { notice, due: Some(due), retry_after: FIRST_RETRY }
                }
            };
            self.0.insert(name, entry);
        }
    }

    /// The Event that has been due for the longest time. Among equals, a denial comes before a warning.
    pub(super) fn next(&self, now: Instant) -> Option<Notice> {
        let due = self.0.values().filter(|entry| entry.due.is_some_and(|due| due <= now));
        due.min_by_key(|entry| (entry.due, entry.notice.reason)).map(|entry| entry.notice.clone())
    }

    /// Records an attempt to write `notice`.
    pub(super) fn record(&mut self, notice: &Notice, was_written: bool, now: Instant) {
        let Some(entry) = self.0.get_mut(&notice.event_name()) else { return };
        if was_written {
            (entry.due, entry.retry_after) = ((!notice.is_resolved()).then(|| now + RENEWAL), FIRST_RETRY);
        } else {
            (entry.due, entry.retry_after) =
                (Some(now + entry.retry_after), RENEWAL.min(2 * entry.retry_after));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::notice::EventReason;
    use super::*;
    use crate::model::Kind;
    use crate::rules::Rule;

    fn notice(uid: &str, reason: EventReason) -> Notice {
        let (namespace, name, message) = Default::default();
        Notice {
            kind: Kind::RoleTemplate,
            namespace,
            name,
            uid: uid.into(),
            rule: Rule::LimitExceeded,
            reason,
            message,
        }
    }

    fn write_all(queue: &mut EventQueue, now: Instant) -> Vec<Notice> {
        Vec::from_iter(std::iter::from_fn(|| queue.next(now).inspect(|it| queue.record(it, true, now))))
    }

    #[test]
    fn renews_an_event_only_while_its_fault_lasts() {
        let (mut queue, start) = (EventQueue::default(), Instant::now());
        let (warning, denial) = (notice("a", EventReason::Warning), notice("b", EventReason::Violation));
        queue.update(vec![warning.clone(), denial.clone()], start);
        assert_eq!(write_all(&mut queue, start), [denial.clone(), warning.clone()]);

        queue.update(vec![warning.clone(), denial.clone()], start + RENEWAL / 2);
        assert_eq!(write_all(&mut queue, start + RENEWAL / 2), []);
        assert_eq!(write_all(&mut queue, start + RENEWAL), [denial.clone(), warning]);

        let resolved = vec![denial.resolved()];
        queue.update(resolved.clone(), start + RENEWAL);
        assert_eq!(write_all(&mut queue, start + RENEWAL), resolved);
        assert_eq!(write_all(&mut queue, start + 10 * RENEWAL), []);
    }

    #[test]
    fn an_event_that_fails_waits_longer_each_time_and_holds_up_no_other() {
        let (mut queue, start) = (EventQueue::default(), Instant::now());
        let (failing, other) = (notice("a", EventReason::Violation), notice("b", EventReason::Warning));
        queue.update(vec![failing.clone(), other.clone()], start);
        queue.record(&failing, false, start);
        assert_eq!(write_all(&mut queue, start), [other]);

        queue.record(&failing, false, start + FIRST_RETRY);
        assert_eq!(queue.next(start + 2 * FIRST_RETRY), None);
        assert_eq!(queue.next(start + 3 * FIRST_RETRY), Some(failing));
    }
}
