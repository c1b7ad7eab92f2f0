//! When a policy is in force.

use jiff::Timestamp;

use crate::model::Policy;

/// A span of time, with both of its ends.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub start: Timestamp,
    pub end: Timestamp,
}

impl Window {
    /// When `policy` is in force, from `now` on.
    pub(super) fn of(policy: &Policy, now: Timestamp) -> Option<Self> {
        let (start, end) = policy.spec.remaining_life(now.into())?;
        Some(Self { start: start.timestamp()?, end: end.timestamp().unwrap_or(Timestamp::MAX) })
    }

    pub(super) fn overlap(self, other: Self) -> Option<Self> {
        Some(Self { start: self.start.max(other.start), end: self.end.min(other.end) })
            .filter(|it| it.start <= it.end)
    }

    pub(super) fn contains(self, time: Timestamp) -> bool {
        (self.start..=self.end).contains(&time)
    }
}
