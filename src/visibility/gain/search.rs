//! Starts from the parts that changed, and looks for the requests that they turn from hidden to visible.
//!
//! Take a search of ClusterPulse that hid something before and shows it now. Either the part at which it ends now
//! is new, or the part at which it ended before is gone. So only those pairs of parts have to be tried.

use foldhash::HashSet;
use itertools::Itertools;

use super::part::{Part, Parts};
use super::region::{Region, Rivals, Which};
use super::resources::Definition;
use super::roster::{Roster, Version};
use super::sources::Sources;
use super::witness::{Goal, Witness};
use super::{Cause, Gains, Target, Unproven};
use crate::model::Principal;
use crate::pattern::{Language, Solver};

const STEPS_TO_REPORT_SUBJECT: usize = 3;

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

/// The gains that have been reported for a target: the policy, its rule and the cohort.
type Reported<'a> = HashSet<(&'a str, Option<usize>, usize)>;

pub(super) struct Search<'a> {
    pub roster: &'a Roster<'a>,
    wanted: Wanted<'a>,
    solver: &'a Solver<'a>,
    pub cluster: Sides<'a>,
}

impl<'a> Search<'a> {
    pub fn new(roster: &'a Roster<'a>, wanted: Wanted<'a>, solver: &'a Solver<'a>) -> Self {
        let definition = Definition { target: &CLUSTER, source: None, assumes_source: false };
        let [old, new] =
            [Version::Old, Version::New].map(|version| Parts::new(roster, version, definition, solver));
        Self { roster, wanted, solver, cluster: Sides { old, new } }
    }

    pub fn sides(&self, target: &'a Target, sources: &Sources<'a>) -> Result<Sides<'a>, Cause> {
        self.solver.spend(self.roster.members.len())?;
        let name = target.type_name().unwrap_or_default();
        let parts = |version, source| {
            let definition = Definition { target, source, assumes_source: self.wanted.is_for_ban };
            Parts::new(self.roster, version, definition, self.solver)
        };
        Ok(Sides {
            old: parts(Version::Old, sources.before(name)),
            new: parts(Version::New, sources.after(name)),
        })
    }

    /// Returns false if the edits plainly show nothing new of `targets`, whatever other policies there are.
    pub fn may_find(&self, targets: &'a [Target], sources: &Sources<'a>) -> Result<bool, Cause> {
        let has_changed = |sides: &Sides<'a>| {
            let mut gains = Gains::default();
            let (added, removed) = self.changes(sides, &mut gains)?;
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
    pub fn all(&self, types: &'a [Target], sources: &Sources<'a>, gains: &mut Gains) -> Result<(), Cause> {
        let count = |gains: &Gains| gains.shown.len() + gains.unproven.len();
        let before = count(gains);
        self.with_cluster(&self.cluster, gains)?;
        let opens_clusters = count(gains) > before;
        for target in types {
            let sides = self.sides(target, sources)?;
            let reported =
                if opens_clusters { self.with_cluster(&sides, gains)? } else { Reported::default() };
            self.on_visible_clusters(&sides, &reported, gains)?;
        }
        Ok(())
    }

    /// Adds the gains of a target on clusters that were hidden before.
    pub fn with_cluster(&self, target: &Sides<'a>, gains: &mut Gains) -> Result<Reported<'a>, Cause> {
        let pass = Pass { changed: &self.cluster, target, open: &[&target.new], alone: &Reported::default() };
        self.run(&pass, gains)
    }

    /// Adds the gains of a target on clusters that were already visible.
    pub fn on_visible_clusters(
        &self,
        target: &Sides<'a>,
        alone: &Reported<'a>,
        gains: &mut Gains,
    ) -> Result<(), Cause> {
        let pass = Pass { changed: target, target, open: &[&self.cluster.old, &self.cluster.new], alone };
        self.run(&pass, gains).map(drop)
    }

    /// Returns false if `part` is plainly about other clusters than the wanted ones.
    pub fn is_wanted(&self, part: &Part<'_>) -> bool {
        part.clusters.may_meet(self.wanted.clusters)
    }

    /// The wanted requests on `clusters` by one of the subjects of `part`, each with that subject's cohort.
    pub fn regions<'r>(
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

    fn run(&self, pass: &Pass<'_, 'a>, gains: &mut Gains) -> Result<Reported<'a>, Cause> {
        let (added, removed) = self.changes(pass.changed, gains)?;
        let is_added = HashSet::from_iter(added.iter().map(|part| std::ptr::from_ref(*part)));
        let old_parts = if added.is_empty() { Vec::new() } else { pass.changed.old.all()? };
        let mut reported = Reported::default();
        for part in if removed.is_empty() { added } else { pass.changed.new.all()? } {
            let is_added = is_added.contains(&std::ptr::from_ref(part));
            let hiders = if is_added { &old_parts } else { &removed };
            self.solver.spend(hiders.len())?;
            let hiders =
                Vec::from_iter(hiders.iter().copied().filter(|it| it.clusters.may_meet(&part.clusters)));
            let Some(edited) = is_added.then_some(part).or(hiders.first().copied()) else { continue };
            if let Err(cause) = self.through(pass, (part, is_added), &hiders, &mut reported, gains) {
                self.give_up(edited, cause, gains)?;
            }
            if self.wanted.is_for_ban && !gains.shown.is_empty() {
                break;
            }
        }
        Ok(reported)
    }

    /// The new parts that may show more than their policy did, and the old parts that may no longer be in the way.
    fn changes<'r>(
        &self,
        sides: &'r Sides<'a>,
        gains: &mut Gains,
    ) -> Result<(Vec<&'r Part<'a>>, Vec<&'r Part<'a>>), Cause> {
        let (mut added, mut removed) = (Vec::new(), Vec::new());
        for edit in &self.roster.edits {
            let mut add_if = |list: &mut Vec<_>, part, has_changed| match has_changed {
                Ok(has_changed) => Ok(list.extend(bool::then_some(has_changed, part))),
                Err(cause) => self.give_up(part, cause, gains),
            };
            let is_wanted = |part: &&Part<'_>| self.is_wanted(part);
            for part in edit.new.map_or(Ok(&[][..]), |new| sides.new.of(new))?.iter().filter(is_wanted) {
                add_if(
                    &mut added,
                    part,
                    sides.old.newly_shown(edit.old, part, &sides.new).map(|it| it.is_some()),
                )?;
            }
            for part in edit.old.map_or(Ok(&[][..]), |old| sides.old.of(old))?.iter().filter(is_wanted) {
                if part.claim.denies() || !self.wanted.is_for_ban {
                    add_if(&mut removed, part, sides.new.still_claims(edit.new, part).map(|claims| !claims))?;
                }
            }
        }
        Ok((added, removed))
    }

    /// Adds one gain for each cohort that gains something through `part`.
    fn through<'r>(
        &self,
        pass: &Pass<'r, 'a>,
        (part, is_added): (&'r Part<'a>, bool),
        hiders: &[&'r Part<'a>],
        reported: &mut Reported<'a>,
        gains: &mut Gains,
    ) -> Result<(), Cause> {
        let key = |part: &Part<'a>, cohort| (part.claim.policy.name(), part.claim.rule, cohort);
        if pass.changed.new.shown(part)?.is_none() {
            return Ok(());
        }
        for (cohort, mut region) in
            self.regions(part, &pass.changed.new, &Language::everything(), Which::All)?
        {
            if region.point()?.is_none() {
                continue;
            }
            // An example with fewer groups is easier to understand, so that is tried first.
            region.may_grow = false;
            let mut found = self.witness(pass, &region, (part, is_added), hiders)?;
            if found.is_none() && !pass.alone.contains(&key(part, cohort)) {
                region.may_grow = true;
                found = self.witness(pass, &region, (part, is_added), hiders)?;
            }
            if let Some((decider, mut gain)) = found
                && reported.insert(key(decider, cohort))
            {
                gain.subjects
                    .extend(self.roster.cohorts.get(cohort).into_iter().flat_map(|it| it.subjects.clone()));
                self.solver.spend(STEPS_TO_REPORT_SUBJECT * gain.subjects.len())?;
                gains.shown.push(gain);
            }
        }
        Ok(())
    }

    /// Chooses where the search ended before: nowhere, or at one of `hiders`.
    fn witness<'r>(
        &self,
        pass: &Pass<'r, 'a>,
        region: &Region<'r, 'a>,
        (part, is_added): (&'r Part<'a>, bool),
        hiders: &[&'r Part<'a>],
    ) -> Result<Option<Witness<'r, 'a>>, Cause> {
        let Pass { changed, target, open, .. } = *pass;
        let with_cluster = std::ptr::eq(changed, &self.cluster);
        let goal = Goal { old: Some(&target.old), new: &target.new, start: part, with_cluster };
        let unclaimed =
            region.clone().without(Rivals { among: &changed.old, above: None, which: Which::All });
        if is_added && let Some(witness) = goal.reach(&unclaimed, open)? {
            return Ok(Some(witness));
        }
        let Some(shown) = changed.new.filters(part)? else { return Ok(None) };
        self.solver.spend(hiders.len())?;
        for hider in hiders.iter().filter(|hider| region.may_choose(hider)) {
            if changed.old.shows_all(hider, shown)? {
                continue;
            }
            let narrowed = region.within(hider, &changed.old, Which::AllAndTiesShowing(shown))?;
            for region in narrowed.into_iter().flat_map(|region| region.named_by(hider)) {
                if let Some(witness) = goal.reach(&region, open)? {
                    return Ok(Some(witness));
                }
            }
        }
        Ok(None)
    }

    /// One part that cannot be decided does not stop the others, unless the whole budget is gone.
    fn give_up(&self, edited: &Part<'_>, cause: Cause, gains: &mut Gains) -> Result<(), Cause> {
        if self.solver.budget().is_exhausted() {
            return Err(cause);
        }
        gains.unproven.push(Unproven::of(edited.claim.policy, cause));
        Ok(())
    }
}

/// One way in which a target can become visible.
#[derive(Clone, Copy)]
struct Pass<'r, 'a> {
    /// The search whose result changes.
    changed: &'r Sides<'a>,
    target: &'r Sides<'a>,
    /// The other searches that must end at a part that shows something.
    open: &'r [&'r Parts<'a>],
    /// Gains that are already known. For their subjects, it adds nothing to name combinations with other groups.
    alone: &'r Reported<'a>,
}
