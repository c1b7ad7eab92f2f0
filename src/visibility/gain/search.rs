//! One comparison: the targets that it covers, and the parts that the edits change for each of them.

use itertools::Itertools;

use super::part::{Part, Parts};
use super::pass::{AlreadyShown, Pass, Stage};
use super::region::{Region, Which};
use super::resources::Definition;
use super::roster::{PolicyVersion, Roster};
use super::sources::SourcePairs;
use super::{Cause, Gains, Target, Unproven};
use crate::model::Principal;
use crate::pattern::{Language, Solver};

static CLUSTER: Target = Target::Cluster;

/// The requests that are of interest.
#[derive(Clone, Copy)]
pub(super) struct Wanted<'a> {
    /// The user must be one of these, whatever else they are. If it is empty, any user counts.
    pub subjects: &'a [Principal],
    pub clusters: &'a Language,
    /// For a ban one example is enough, and taking something out of an Allow is never a fault.
    pub is_for_ban: bool,
}

/// One of ClusterPulse's two searches, before and after the change.
pub(super) struct Sides<'a> {
    pub old: Parts<'a>,
    pub new: Parts<'a>,
}

/// The parts in which the two sides differ.
#[derive(Default)]
pub(super) struct Changes<'r, 'a> {
    /// The new parts that may show more than their policy did.
    pub added: Vec<&'r Part<'a>>,
    /// The old parts that may no longer be in the way of those below them.
    pub removed: Vec<&'r Part<'a>>,
}

pub(super) struct Search<'a> {
    pub roster: &'a Roster<'a>,
    pub wanted: Wanted<'a>,
    pub solver: &'a Solver<'a>,
    pub cluster: Sides<'a>,
}

impl<'a> Search<'a> {
    pub(super) fn new(roster: &'a Roster<'a>, wanted: Wanted<'a>, solver: &'a Solver<'a>) -> Self {
        let definition = Definition { target: &CLUSTER, source: None, assumes_source: false };
        let [old, new] = [PolicyVersion::Old, PolicyVersion::New]
            .map(|version| Parts::new(roster, version, definition, solver));
        Self { roster, wanted, solver, cluster: Sides { old, new } }
    }

    pub(super) fn sides(&self, target: &'a Target, sources: &SourcePairs<'a>) -> Result<Sides<'a>, Cause> {
        self.solver.spend(self.roster.members.len())?;
        let name = target.type_name().unwrap_or_default();
        let parts = |version, source| {
            let definition = Definition { target, source, assumes_source: self.wanted.is_for_ban };
            Parts::new(self.roster, version, definition, self.solver)
        };
        Ok(Sides {
            old: parts(PolicyVersion::Old, sources.before(name)),
            new: parts(PolicyVersion::New, sources.after(name)),
        })
    }

    /// Returns false if the edits plainly show nothing new of `targets`, whatever other policies there are.
    pub(super) fn may_find(&self, targets: &'a [Target], sources: &SourcePairs<'a>) -> Result<bool, Cause> {
        let has_changed = |sides: &Sides<'a>| {
            let mut gains = Gains::default();
            let Changes { added, removed } = self.changes(sides, &mut gains)?;
            Ok::<_, Cause>(!(added.is_empty() && removed.is_empty() && gains.is_empty()))
        };
        for target in targets.iter().filter(|target| **target != Target::Cluster) {
            if has_changed(&self.sides(target, sources)?)? {
                return Ok(true);
            }
        }
        has_changed(&self.cluster)
    }

    /// Adds the gains of clusters and of each of `types`.
    pub(super) fn all(
        &self,
        types: &'a [Target],
        sources: &SourcePairs<'a>,
        gains: &mut Gains,
    ) -> Result<(), Cause> {
        let opened = Pass::new(self, &self.cluster, Stage::Cluster(None)).run(gains)?;
        for target in types {
            let (sides, mut with_cluster) = (self.sides(target, sources)?, AlreadyShown::default());
            if !opened.is_empty() {
                with_cluster = Pass::new(self, &sides, Stage::Cluster(Some(&opened))).run(gains)?;
            }
            Pass::new(self, &sides, Stage::Type(&with_cluster)).run(gains)?;
        }
        Ok(())
    }

    /// Returns false if `part` is plainly about other clusters than the wanted ones.
    pub(super) fn is_wanted(&self, part: &Part<'_>) -> bool {
        part.clusters.may_meet(self.wanted.clusters)
    }

    /// The wanted requests on `clusters` by one of the subjects of `part`, each with that subject's cohort.
    pub(super) fn regions<'r>(
        &self,
        part: &'r Part<'a>,
        among: &'r Parts<'a>,
        clusters: &Language,
        which: Which<'r, 'a>,
    ) -> Result<impl Iterator<Item = (usize, Region<'r, 'a>)>, Cause> {
        let clusters = Language::intersection([self.wanted.clusters.clone(), clusters.clone()]);
        let anyone = Region::new(self.roster, clusters, self.solver).within(part, among, which)?;
        let starts = if self.wanted.subjects.is_empty() {
            Vec::from_iter(anyone)
        } else {
            self.solver.spend(self.roster.cohorts.len())?;
            let wanted = self.roster.cohorts.iter().positions(|cohort| cohort.traits.is_wanted);
            wanted.filter_map(|cohort| anyone.as_ref()?.joined_by(cohort)).collect()
        };
        let regions = starts.into_iter().flat_map(|start| start.named_by(part));
        Ok(regions.filter_map(|region| Some((*region.cohorts.last()?, region))))
    }

    /// What the edits do to one of ClusterPulse's searches.
    pub(super) fn changes<'r>(
        &self,
        sides: &'r Sides<'a>,
        gains: &mut Gains,
    ) -> Result<Changes<'r, 'a>, Cause> {
        let mut changes = Changes::default();
        for edit in &self.roster.edits {
            for part in sides.new.of(edit.new)?.iter().filter(|part| self.is_wanted(part)) {
                match sides.old.newly_shown(edit.old, part, &sides.new) {
                    Ok(clusters) => changes.added.extend(clusters.map(|_| part)),
                    Err(cause) => self.give_up(part, cause, gains)?,
                }
            }
            let counts =
                |part: &&Part<'_>| self.is_wanted(part) && (part.claim.denies() || !self.wanted.is_for_ban);
            for part in sides.old.of(edit.old)?.iter().filter(counts) {
                match sides.new.still_claims(edit.new, part) {
                    Ok(is_kept) => changes.removed.extend((!is_kept).then_some(part)),
                    Err(cause) => self.give_up(part, cause, gains)?,
                }
            }
        }
        Ok(changes)
    }

    /// Lists a change as unproven. That does not stop the search for others, unless the whole budget is gone.
    pub(super) fn give_up(&self, edited: &Part<'_>, cause: Cause, gains: &mut Gains) -> Result<(), Cause> {
        if self.solver.budget().is_exhausted() {
            return Err(cause);
        }
        gains.unproven.push(Unproven::of(edited.claim.policy, cause));
        Ok(())
    }
}
