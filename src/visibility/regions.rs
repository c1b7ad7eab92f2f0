//! The sets of clusters on which one policy says the same thing.

use itertools::Itertools;
use smallvec::SmallVec;

use super::{Claim, Selection, Topic};
use crate::model::Policy;
use crate::pattern::{Language, PrefixIndex, Solver, Undecided, Universe};

/// The steps that it takes to file one rule in the index, and to find it there.
const FILING_COST: usize = 20;
const FINDING_COST: usize = 2;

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
        solver.spend(FILING_COST * policy.spec.rules().len())?;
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
        solver.spend(FINDING_COST * positions.len())?;
        Ok(positions.into_iter().sorted_unstable().dedup().collect())
    }

    /// The clusters of each rule before `position` that has a claim on `topic` and may select one of `clusters`.
    pub fn claimed_before(
        &self,
        position: usize,
        clusters: &Language,
        topic: Topic<'_>,
        solver: &Solver<'_>,
    ) -> Result<Vec<&'a Language>, Undecided> {
        let mut claimed = Vec::new();
        for earlier in self.rules_meeting(clusters, solver)?.into_iter().take_while(|other| *other < position)
        {
            claimed.extend(self.claim_of_rule(earlier, topic, solver)?.map(|(_, selected)| selected));
        }
        Ok(claimed)
    }

    /// What the rule at `position` says about `topic`, and on which clusters.
    fn claim_of_rule(
        &self,
        position: usize,
        topic: Topic<'_>,
        solver: &Solver<'_>,
    ) -> Result<Option<(Claim<'a>, &'a Language)>, Undecided> {
        let Some(rule) = self.policy.spec.rules().get(position) else { return Ok(None) };
        solver.spend(rule.resources.types.len())?;
        let claim = Selection { policy: self.policy, rules: [position][..].into() }.claim(topic);
        Ok(claim.map(|claim| (claim, rule.selector.clusters())))
    }

    /// Splits `clusters` by the claim that the policy makes on `topic`, in the order of the rules. No region is empty.
    pub fn within(
        &self,
        clusters: &Language,
        topic: Topic<'_>,
        solver: &Solver<'_>,
    ) -> Result<Vec<Region<'a>>, Undecided> {
        let (mut regions, mut rest) = (Vec::new(), clusters.clone());
        for position in self.rules_meeting(clusters, solver)? {
            let Some((claim, selected)) = self.claim_of_rule(position, topic, solver)? else { continue };
            // Each step copies the description of what is left.
            solver.spend(regions.len())?;
            if let Some(example) = solver.common(Universe::Subdomain, &rest, selected)? {
                let clusters = Language::intersection([rest.clone(), selected.clone()]);
                regions.push(Region { claim: Some(claim), clusters, example });
                rest = rest.minus(selected);
                if solver.example(Universe::Subdomain, &rest)?.is_none() {
                    return Ok(regions);
                }
            }
        }
        let claim = Selection { policy: self.policy, rules: SmallVec::new() }.claim(topic);
        let example = solver.example(Universe::Subdomain, &rest)?;
        regions.extend(example.map(|example| Region { claim, clusters: rest, example }));
        Ok(regions)
    }
}
