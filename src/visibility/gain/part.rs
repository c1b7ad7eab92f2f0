//! A policy, cut into the sets of clusters on which it makes one and the same claim.

use std::cell::OnceCell;

use smallvec::{SmallVec, smallvec};

use super::Cause;
use super::resources::{Definition, Resources};
use super::roster::{Member, PolicyVersion, Roster};
use crate::model::ClusterSelector;
use crate::pattern::{Language, Solver, Universe};
use crate::visibility::{Claim, Selection};

const STEPS_TO_ADD_PART: usize = 15;

pub(super) struct Part<'a> {
    pub member: &'a Member<'a>,
    pub claim: Claim<'a>,
    /// The clusters that its rule selects and no earlier rule with a claim does.
    pub clusters: Language,
    shown: OnceCell<Result<Option<Resources<'a>>, Cause>>,
    shows_something: OnceCell<Result<bool, Cause>>,
}

impl<'a> Part<'a> {
    /// The selector of its rule, or `None` if it comes from `default: allow`.
    fn selector(&self) -> Option<&'a ClusterSelector> {
        Some(&self.claim.policy.spec.rules().get(self.claim.rule?)?.selector)
    }
}

/// The parts that one of ClusterPulse's searches can end at, on one side of the change. They are made on demand.
pub(super) struct Parts<'a> {
    pub roster: &'a Roster<'a>,
    pub solver: &'a Solver<'a>,
    pub definition: Definition<'a>,
    pub version: PolicyVersion,
    by_member: Vec<OnceCell<Result<Vec<Part<'a>>, Cause>>>,
}

impl<'a> Parts<'a> {
    pub(super) fn new(
        roster: &'a Roster<'a>,
        version: PolicyVersion,
        definition: Definition<'a>,
        solver: &'a Solver<'a>,
    ) -> Self {
        Self {
            roster,
            solver,
            definition,
            version,
            by_member: roster.members.iter().map(|_| OnceCell::new()).collect(),
        }
    }

    /// The parts of the member at this position. It has none if it belongs to the other side.
    pub(super) fn of(&self, position: Option<usize>) -> Result<&[Part<'a>], Cause> {
        let found = position.and_then(|it| self.roster.members.get(it).zip(self.by_member.get(it)));
        let Some((member, parts)) = found.filter(|(member, _)| member.is_in(self.version)) else {
            return Ok(&[]);
        };
        parts.get_or_init(|| self.cut(member)).as_deref().map_err(Clone::clone)
    }

    /// The parts that may be about one of `clusters`, from the highest priority down. If `cohorts` are given, their
    /// policy must name one of those.
    pub(super) fn near(
        &self,
        cohorts: Option<&[usize]>,
        clusters: &Language,
    ) -> Result<Vec<&Part<'a>>, Cause> {
        let mut near = Vec::new();
        for position in self.roster.near(cohorts, clusters, self.solver)? {
            let parts = self.of(Some(position))?;
            self.solver.spend(parts.len())?;
            near.extend(parts.iter().filter(|part| part.clusters.may_meet(clusters)));
        }
        Ok(near)
    }

    /// The resources that pass the filters of `part`, or `None` if it plainly shows nothing.
    pub(super) fn filters<'p>(&self, part: &'p Part<'a>) -> Result<Option<&'p Resources<'a>>, Cause> {
        let shown = part.shown.get_or_init(|| self.definition.shown_by(part.claim, self.solver));
        shown.as_ref().map(Option::as_ref).map_err(Clone::clone)
    }

    /// The same, but `None` also if no real resource can pass.
    pub(super) fn shown<'p>(&self, part: &'p Part<'a>) -> Result<Option<&'p Resources<'a>>, Cause> {
        let Some(shown) = self.filters(part)? else { return Ok(None) };
        let has_example = || Ok(shown.example_outside(&[], self.solver)?.is_some());
        Ok(part.shows_something.get_or_init(has_example).clone()?.then_some(shown))
    }

    /// Returns true if `part` shows all of `resources`, which must not be empty.
    pub(super) fn shows_all(&self, part: &Part<'a>, resources: &Resources<'a>) -> Result<bool, Cause> {
        self.filters(part)?.map_or(Ok(false), |shown| shown.includes(resources, self.solver))
    }

    /// The clusters on which `part` of the new side may show something that the same policy did not show before.
    /// `self` is the old side, and `old` the policy's position in it.
    pub(super) fn newly_shown(
        &self,
        old: Option<usize>,
        part: &Part<'a>,
        new: &Self,
    ) -> Result<Option<Language>, Cause> {
        let before = self.of(old)?;
        let before = if outranks_everywhere(before, part) { before } else { &[] };
        let (policy, is_alike) = (&part.claim.policy.spec, self.definition.source == new.definition.source);
        let is_unchanged = |old: &Part<'_>| {
            let (rules, count) =
                (old.claim.policy.spec.rules(), part.claim.rule.map_or(usize::MAX, |rule| rule + 1));
            (old.claim.rule, old.claim.denies()) == (part.claim.rule, part.claim.denies())
                && rules.iter().take(count).eq(policy.rules().iter().take(count))
        };
        if is_alike && before.iter().any(is_unchanged) {
            return Ok(None);
        }
        let Some(shown) = new.shown(part)? else { return Ok(None) };
        let mut covered = Vec::new();
        self.solver.spend(before.len())?;
        for old in before.iter().filter(|old| old.clusters.may_meet(&part.clusters)) {
            if self.shows_all(old, shown)? {
                covered.push(old.clusters.clone());
            }
        }
        let fresh = part.clusters.minus(&Language::union(covered));
        Ok(self.solver.example(Universe::Subdomain, &fresh)?.map(|_| fresh))
    }

    /// Returns true if the policy still ends the search wherever its old `part` did, so that nothing below it is
    /// uncovered. `self` is the new side, and `new` the policy's position in it.
    pub(super) fn still_claims(&self, new: Option<usize>, part: &Part<'a>) -> Result<bool, Cause> {
        let after = self.of(new)?;
        if !outranks_everywhere(after, part) {
            return Ok(false);
        }
        // A selector that keeps its pattern needs no automaton, however complex the pattern is.
        self.solver.spend(after.len())?;
        for (old, new) in after.iter().filter_map(|new| part.selector().zip(new.selector())) {
            if old.pattern == new.pattern {
                let lost = Language::literals(&old.names).minus(&Language::literals(&new.names));
                if self.solver.example(Universe::Subdomain, &lost)?.is_none() {
                    return Ok(true);
                }
            }
        }
        let claimed = after
            .iter()
            .map(|new| new.selector().map_or_else(Language::everything, |it| it.clusters().clone()));
        Ok(self.solver.outside(Universe::Subdomain, &part.clusters, &Language::union(claimed))?.is_none())
    }

    /// ClusterPulse takes the first selecting rule that has a claim, and the default only if there is none.
    fn cut(&self, member: &'a Member<'a>) -> Result<Vec<Part<'a>>, Cause> {
        let policy = member.policy;
        let rules = policy.spec.rules().iter().enumerate();
        let selections = rules.map(|(index, rule)| (smallvec![index], rule.selector.clusters().clone()));
        let (mut parts, mut earlier) = (Vec::new(), Vec::<Language>::new());
        for (rules, selected) in selections.chain([(SmallVec::new(), Language::everything())]) {
            self.solver.spend(STEPS_TO_ADD_PART)?;
            let Some(claim) = (Selection { policy, rules }).claim(self.definition.target.topic()) else {
                continue;
            };
            self.solver.spend(earlier.len())?;
            let taken = Language::union(earlier.iter().filter(|it| it.may_meet(&selected)).cloned());
            parts.push(Part {
                member,
                claim,
                clusters: selected.minus(&taken),
                shown: OnceCell::new(),
                shows_something: OnceCell::new(),
            });
            earlier.push(selected);
        }
        Ok(parts)
    }
}

/// Returns true if the policy of `parts` applies whenever that of `other` does, with no lower priority.
fn outranks_everywhere(parts: &[Part<'_>], other: &Part<'_>) -> bool {
    let outranks = |member: &Member<'_>| member.priority() >= other.member.priority();
    parts.first().is_some_and(|part| outranks(part.member) && part.member.applies_whenever(other.member))
}
