//! Looks for the requests that one of ClusterPulse's two searches hid before the change and shows after it.
//!
//! For such a request, either the part at which the search ends now is new, or the part at which it ended before
//! is gone. So only those pairs of parts have to be tried.

use std::ptr;

use foldhash::HashSet;
use itertools::Itertools;

use super::part::{Part, Parts};
use super::region::{Region, Rivals, Which};
use super::search::{Changes, Search, Sides};
use super::witness::{Goal, Witness};
use super::{Cause, Gains};
use crate::pattern::{Language, PrefixIndex};

const STEPS_TO_REPORT_SUBJECT: usize = 3;

/// The gains that have been found for a target: the policy, its rule and the cohort.
pub(super) type AlreadyShown<'a> = HashSet<(&'a str, Option<usize>, usize)>;

/// The search whose result changes.
#[derive(Clone, Copy)]
pub(super) enum Stage<'r, 'a> {
    /// The cluster was hidden before. If the gains of clusters are already known, only those are followed up.
    Cluster(Option<&'r AlreadyShown<'a>>),
    /// The cluster was visible before. These gains came with a cluster, and for their subjects it would add
    /// nothing to name combinations with other groups as well.
    Type(&'r AlreadyShown<'a>),
}

/// Where the search may have ended before the change.
#[derive(Clone, Copy)]
enum Before<'s, 'r, 'a> {
    /// Anywhere or nowhere, because the part at which it ends now is new.
    Anywhere,
    /// At one of these parts, which are gone.
    At(&'s [&'r Part<'a>]),
}

pub(super) struct Pass<'r, 'a> {
    search: &'r Search<'a>,
    target: &'r Sides<'a>,
    stage: Stage<'r, 'a>,
    changed: &'r Sides<'a>,
    /// The other searches. Each of them must end at a part that shows something.
    open: Vec<&'r Parts<'a>>,
    reported: AlreadyShown<'a>,
}

impl<'r, 'a> Pass<'r, 'a> {
    pub(super) fn new(search: &'r Search<'a>, target: &'r Sides<'a>, stage: Stage<'r, 'a>) -> Self {
        let (changed, open) = match stage {
            Stage::Cluster(_) => (&search.cluster, vec![&target.new]),
            Stage::Type(_) => (target, vec![&search.cluster.old, &search.cluster.new]),
        };
        Self { search, target, stage, changed, open, reported: AlreadyShown::default() }
    }

    /// Adds what it finds to `gains`.
    pub(super) fn run(mut self, gains: &mut Gains) -> Result<AlreadyShown<'a>, Cause> {
        let Changes { added, removed } = self.search.changes(self.changed, gains)?;
        for part in &added {
            if let Err(cause) = self.through(part, Before::Anywhere, gains) {
                self.search.give_up(part, cause, gains)?;
            }
        }
        let added = HashSet::from_iter(added.into_iter().map(ptr::from_ref));
        let uncovered = Language::union(removed.iter().map(|part| part.clusters.clone()));
        let index = PrefixIndex::from_iter(removed.iter().map(|part| &part.clusters).zip(0_usize..));
        for part in self.changed.new.near(None, &uncovered)? {
            let near = index.meeting(&part.clusters).sorted_unstable().dedup();
            self.search
                .solver
                .spend(index.cost_of(&part.clusters) + near.size_hint().1.unwrap_or_default())?;
            // A part that is not new was there before, so only a higher one can have hidden what it shows.
            let above = near.filter_map(|index| removed.get(*index).copied());
            let hiders =
                Vec::from_iter(above.filter(|hider| hider.member.priority() > part.member.priority()));
            if let Some(first) = hiders.first().filter(|_| !added.contains(&ptr::from_ref(part)))
                && let Err(cause) = self.through(part, Before::At(&hiders), gains)
            {
                self.search.give_up(first, cause, gains)?;
            }
        }
        Ok(self.reported)
    }

    /// Adds one gain for each cohort that gains something through `part`.
    fn through(
        &mut self,
        part: &'r Part<'a>,
        before: Before<'_, 'r, 'a>,
        gains: &mut Gains,
    ) -> Result<(), Cause> {
        let (search, new) = (self.search, &self.changed.new);
        if search.wanted.is_for_ban && !gains.shown.is_empty() || new.shown(part)?.is_none() {
            return Ok(());
        }
        let key = |part: &Part<'a>, cohort| (part.claim.policy.name(), part.claim.rule, cohort);
        for (cohort, mut region) in search.regions(part, new, &Language::everything(), Which::All)? {
            let is_listed = |known: &AlreadyShown<'_>| known.contains(&key(part, cohort));
            // If higher parts take all of its clusters, there is no need to go through a long list of old ones.
            let has_many_choices = !matches!(before, Before::At([_]));
            if matches!(self.stage, Stage::Cluster(Some(opened)) if !is_listed(opened))
                || has_many_choices && region.point()?.is_none()
            {
                continue;
            }
            // An example with fewer groups is easier to understand, so that is tried first.
            region.may_grow = false;
            let mut found = self.witness(&region, part, before)?;
            if found.is_none() && !matches!(self.stage, Stage::Type(known) if is_listed(known)) {
                region.may_grow = true;
                found = self.witness(&region, part, before)?;
            }
            if let Some((decider, mut gain)) = found
                && self.reported.insert(key(decider, cohort))
            {
                gain.subjects =
                    search.roster.cohorts.get(cohort).map(|it| it.subjects.clone()).unwrap_or_default();
                search.solver.spend(STEPS_TO_REPORT_SUBJECT * gain.subjects.len())?;
                gains.shown.push(gain);
            }
        }
        Ok(())
    }

    /// Tries each place at which the search may have ended before.
    fn witness(
        &self,
        region: &Region<'r, 'a>,
        part: &'r Part<'a>,
        before: Before<'_, 'r, 'a>,
    ) -> Result<Option<Witness<'r, 'a>>, Cause> {
        let (old, with_cluster) = (&self.changed.old, matches!(self.stage, Stage::Cluster(_)));
        let goal = Goal { old: Some(&self.target.old), new: &self.target.new, start: part, with_cluster };
        let hiders = match before {
            Before::At(hiders) => hiders.iter().copied().filter(|hider| region.may_choose(hider)).collect(),
            Before::Anywhere => {
                let unclaimed = region.clone().without(Rivals { among: old, above: None, which: Which::All });
                if let Some(witness) = goal.reach(&unclaimed, &self.open)? {
                    return Ok(Some(witness));
                }
                region.choices(old)?
            }
        };
        let Some(shown) = self.changed.new.filters(part)? else { return Ok(None) };
        for hider in hiders {
            if old.shows_all(hider, shown)? {
                continue;
            }
            let narrowed = region.within(hider, old, Which::AllAndTiesShowing(shown))?;
            for region in narrowed.into_iter().flat_map(|region| region.named_by(hider)) {
                if let Some(witness) = goal.reach(&region, &self.open)? {
                    return Ok(Some(witness));
                }
            }
        }
        Ok(None)
    }
}
