//! Whether ClusterPulse can load a policy at all.

use crate::model::Policy;
use crate::visibility::broken_filter;

/// A policy that ClusterPulse may have failed to load counts as having shown nothing.
pub(super) fn may_not_load(policy: &Policy) -> bool {
    !policy.is_well_formed()
        || policy.spec.rules().iter().any(|rule| rule.resources.legacy.is_some())
        || broken_filter(policy).is_some()
}
