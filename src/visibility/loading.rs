//! Whether ClusterPulse can compile a policy's filters.

use super::{Claim, ListPosition, ResourceType, Side, Test};
use crate::model::{FieldPath, FilterLists, Policy};
use crate::pattern::Language;

/// The place of the first filter entry that makes ClusterPulse's compiler crash.
///
/// ClusterPulse compiles the filters of every rule, also in a Deny. So it loads no part of such a policy.
pub fn broken_filter(policy: &Policy) -> Option<FieldPath> {
    for (position, rule) in policy.spec.rules().iter().enumerate() {
        for (index, entry) in rule.resources.types.iter().enumerate() {
            for condition in ResourceType::Custom(None).conditions(entry) {
                if let Test::Lists(lists) = condition.test
                    && lists.passing().is_err()
                {
                    let claim = Claim { policy, rule: Some(position), entry: Some((index, entry)) };
                    return Some(claim.filter_path(condition.attribute, broken_entry(lists)));
                }
            }
        }
    }
    None
}

fn broken_entry(lists: &FilterLists) -> ListPosition {
    [(Side::Allowed, &lists.allowed), (Side::Denied, &lists.denied)].into_iter().find_map(|(side, texts)| {
        let index = texts.iter().position(|text| Language::filter_entries([text]).is_err())?;
        Some((side, Some(index)))
    })
}
