//! The sets of clusters on which one policy says the same thing.

use itertools::Itertools;

use super::{Claim, Selection, Topic};
use crate::model::Policy;
use crate::pattern::{Language, PrefixIndex, Solver, Undecided, Universe};

/// The steps that it takes to file one rule in the index, or to find it there and read its entries.
const RULE_COST: usize = 20;

/// Some clusters, and what a policy says about a topic on every one of them.
#[derive(Clone, Debug)]
pub struct Region<'a> {
    /// It is `None` where the policy leaves the topic to the policies below it.
    pub claim: Option<Claim<'a>>,
    /// The names of the clusters.
    pub clusters: Language,
    /// One of them.
    pub example: String,
}

/// The rules of one policy, found by the clusters that they select.
#[derive(Debug)]
pub struct Regions<'a> {
    policy: &'a Policy,
    rules: PrefixIndex<usize>,
}

impl<'a> Regions<'a> {
    /// Indexes the rules of `policy`.
    pub fn of(policy: &'a Policy, solver: &Solver<'_>) -> Result<Self, Undecided> {
        solver.spend(RULE_COST * policy.spec.rules().len())?;
        let rules =
            policy.spec.rules().iter().enumerate().map(|(index, rule)| (rule.selector.clusters(), index));
        Ok(Self { policy, rules: rules.collect() })
    }

    /// The policy.
    pub fn policy(&self) -> &'a Policy {
        self.policy
    }

    /// The positions of the rules that may select one of `clusters`, in ascending order.
    pub fn rules_meeting(&self, clusters: &Language, solver: &Solver<'_>) -> Result<Vec<usize>, Undecided> {
        let positions = Vec::from_iter(self.rules.meeting(clusters).copied());
        solver.spend(RULE_COST * positions.len())?;
        Ok(positions.into_iter().sorted_unstable().dedup().collect())
    }

    /// Splits `clusters` by the claim that the policy makes on `topic`, in the order of the rules. No region is empty.
    pub fn within(
        &self,
        clusters: &Language,
        topic: Topic<'_>,
        solver: &Solver<'_>,
    ) -> Result<Vec<Region<'a>>, Undecided> {
        let claim_of = |rules: &[usize]| Selection { policy: self.policy, rules: rules.into() }.claim(topic);
        let (mut regions, mut rest) = (Vec::new(), clusters.clone());
        for position in self.rules_meeting(clusters, solver)? {
            let Some(rule) = self.policy.spec.rules().get(position) else { continue };
            solver.spend(rule.resources.types.len() + regions.len())?;
            let (Some(claim), selected) = (claim_of(&[position]), rule.selector.clusters()) else { continue };
            if let Some(example) = solver.common(Universe::Subdomain, &rest, selected)? {
                let clusters = Language::intersection([rest.clone(), selected.clone()]);
                regions.push(Region { claim: Some(claim), clusters, example });
                rest = rest.minus(selected);
            }
        }
        let example = solver.example(Universe::Subdomain, &rest)?;
        regions.extend(example.map(|example| Region { claim: claim_of(&[]), clusters: rest, example }));
        Ok(regions)
    }
}
