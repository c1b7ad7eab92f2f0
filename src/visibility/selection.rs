//! Whether a policy is in force, and which of its rules select a cluster.

use smallvec::SmallVec;

use crate::budget::{Budget, weight};
use crate::model::{ClusterSelector, Moment, Policy, PolicySpec};
use crate::pattern::Regex;

/// ClusterPulse never matches a longer `matchPattern`.
pub const MAX_PATTERN_BYTES: usize = 256;

/// Why ClusterPulse ignores a policy at some time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dormancy {
    /// `enabled` is false.
    Disabled,
    /// ClusterPulse cannot parse one of its dates.
    UnreadableDate,
    /// `notBefore` is still to come.
    NotYetValid,
    /// `notAfter` has passed.
    Expired,
}

impl Dormancy {
    /// Returns `None` if the policy is in force at `now`.
    pub fn of(policy: &PolicySpec, now: Moment) -> Option<Self> {
        match policy.validity().window() {
            _ if !policy.access.enabled => Some(Self::Disabled),
            None => Some(Self::UnreadableDate),
            Some((start, _)) if now < start => Some(Self::NotYetValid),
            Some((_, end)) if now > end => Some(Self::Expired),
            Some(_) => None,
        }
    }
}

/// A policy that is in force, and those of its rules that select one cluster.
#[derive(Clone, Debug)]
pub struct Selection<'a> {
    /// The policy. It matters even if no rule selects the cluster, because of `default: allow`.
    pub policy: &'a Policy,
    /// The positions of the rules, in ascending order.
    pub rules: SmallVec<[usize; 2]>,
}

impl<'a> Selection<'a> {
    /// Matches the rules of `policy` against the name `cluster`. Returns `None` if the budget runs out.
    pub fn of(policy: &'a Policy, cluster: &str, budget: &Budget) -> Option<Self> {
        let mut rules = SmallVec::new();
        for (index, rule) in policy.spec.rules().iter().enumerate() {
            if selects(&rule.selector, cluster, budget)? {
                rules.push(index);
            }
        }
        Some(Self { policy, rules })
    }
}

/// `matchLabels` plays no part. ClusterPulse never passes a cluster's labels to it, and an empty one is lost
/// when the policy is stored.
fn selects(selector: &ClusterSelector, cluster: &str, budget: &Budget) -> Option<bool> {
    budget.spend(weight(&selector.names)).then_some(())?;
    if selector.names.iter().any(|name| name == cluster) {
        return Some(true);
    }
    let is_usable = (1..=MAX_PATTERN_BYTES).contains(&selector.pattern.len());
    let Some(Ok(regex)) = is_usable.then(|| Regex::parse(&selector.pattern)) else { return Some(false) };
    budget
        .spend(regex.setup_cost().saturating_add(regex.cost(cluster.len())))
        .then(|| regex.is_match(cluster))
}
