//! Whether ClusterPulse can load a policy at all.

use crate::model::Policy;
use crate::visibility::{ResourceType, Test};

/// Returns true if a filter entry makes ClusterPulse's compiler crash.
pub fn has_broken_filter(policy: &Policy) -> bool {
    let entries = policy.spec.rules().iter().flat_map(|rule| &rule.resources.types);
    let mut conditions = entries.flat_map(|entry| ResourceType::Custom(None).conditions(entry));
    conditions.any(|condition| matches!(condition.test, Test::Lists(lists) if lists.passing().is_err()))
}

/// A policy that ClusterPulse may have failed to load counts as having shown nothing.
pub fn may_not_load(policy: &Policy) -> bool {
    !policy.is_well_formed()
        || policy.spec.rules().iter().any(|rule| rule.resources.legacy.is_some())
        || has_broken_filter(policy)
}
