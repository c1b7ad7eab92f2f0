//! Whether a policy is in force, and which of its rules select a cluster.

use smallvec::SmallVec;

use crate::model::{Moment, Policy, PolicySpec};
use crate::pattern::{Solver, Undecided};

/// The group of all users in Kubernetes. In ClusterPulse, nobody is in it.
pub const EVERYONE: &str = "system:authenticated";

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
    /// Matches the rules of `policy` against the name `cluster`.
    pub fn of(policy: &'a Policy, cluster: &str, solver: &Solver<'_>) -> Result<Self, Undecided> {
        let mut rules = SmallVec::new();
        for (index, rule) in policy.spec.rules().iter().enumerate() {
            if solver.contains(rule.selector.clusters(), cluster)? {
                rules.push(index);
            }
        }
        Ok(Self { policy, rules })
    }
}
