//! The requests at which some chosen parts all decide, and how to find one of them.

use std::cmp::Ordering;

use jiff::{RoundMode, SignedDuration, Timestamp, TimestampRound, Unit};
use smallvec::SmallVec;

use super::Cause;
use super::part::{Part, Parts};
use super::resources::Resources;
use super::roster::Roster;
use super::window::Window;
use crate::pattern::{Language, Solver, Universe};

const STEPS_TO_NARROW: usize = 20;

/// The parts of one search that would come before a chosen one, and so must not apply.
#[derive(Clone, Copy)]
pub(super) struct Rivals<'r, 'a> {
    pub among: &'r Parts<'a>,
    /// The priority of the chosen part, or `None` if the search must find nothing at all.
    pub above: Option<i64>,
    pub which: Which<'r, 'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Which<'r, 'a> {
    /// Every part with a higher priority.
    All,
    /// Only those that show nothing.
    Hiding,
    /// Every part with a higher priority, and those with the same one that show all of these resources.
    AllAndTiesShowing(&'r Resources<'a>),
}

/// A cluster and a time.
pub(super) struct Point {
    pub cluster: String,
    pub time: Timestamp,
}

#[derive(Clone)]
pub(super) struct Region<'r, 'a> {
    roster: &'a Roster<'a>,
    solver: &'a Solver<'a>,
    /// The user is one subject from each of these, and nothing else.
    pub cohorts: SmallVec<[usize; 4]>,
    /// Whether a part may be chosen that needs the user to be in one more cohort.
    pub may_grow: bool,
    window: Window,
    clusters: Language,
    rivals: SmallVec<[Rivals<'r, 'a>; 4]>,
    /// Single parts that must not apply either.
    pub avoided: Vec<&'r Part<'a>>,
}

impl<'r, 'a> Region<'r, 'a> {
    pub(super) fn new(roster: &'a Roster<'a>, clusters: Language, solver: &'a Solver<'a>) -> Self {
        let window = Window { start: roster.now, end: Timestamp::MAX };
        let (cohorts, rivals) = (SmallVec::new(), SmallVec::new());
        Self { roster, solver, cohorts, may_grow: true, window, clusters, rivals, avoided: Vec::new() }
    }

    /// The same requests by a user who is also in `cohort`, or `None` if that would take two user names.
    pub(super) fn joined_by(&self, cohort: usize) -> Option<Self> {
        let is_user = |cohort: &usize| self.roster.cohorts.get(*cohort).is_some_and(|it| it.traits.is_user);
        let mut region = self.clone();
        if !self.cohorts.contains(&cohort) {
            if is_user(&cohort) && self.cohorts.iter().any(is_user) {
                return None;
            }
            region.cohorts.push(cohort);
        }
        Some(region)
    }

    pub(super) fn without(mut self, rivals: Rivals<'r, 'a>) -> Self {
        self.rivals.push(rivals);
        self
    }

    /// Returns false if `part` plainly cannot be chosen.
    pub(super) fn may_choose(&self, part: &Part<'_>) -> bool {
        (self.may_grow || self.is_named_by(part)) && self.may_meet(part)
    }

    /// The parts of a search that may be chosen, from the highest priority down.
    pub(super) fn choices(&self, among: &'r Parts<'a>) -> Result<Vec<&'r Part<'a>>, Cause> {
        let mut choices = among.near((!self.may_grow).then_some(&self.cohorts), &self.clusters)?;
        choices.retain(|part| self.may_meet(part));
        Ok(choices)
    }

    /// Narrows it to the clusters and the time of `part`, which must come first among `rivals`.
    pub(super) fn within(
        &self,
        part: &Part<'a>,
        among: &'r Parts<'a>,
        which: Which<'r, 'a>,
    ) -> Result<Option<Self>, Cause> {
        self.solver.spend(STEPS_TO_NARROW)?;
        Ok(self.window.overlap(part.member.window).map(|window| {
            let clusters = Language::intersection([self.clusters.clone(), part.clusters.clone()]);
            Self { window, clusters, ..self.clone() }.without(Rivals {
                among,
                above: Some(part.member.priority()),
                which,
            })
        }))
    }

    /// The smallest ways to make the policy of `part` name the user.
    pub(super) fn named_by(self, part: &Part<'a>) -> impl Iterator<Item = Self> {
        let kept = self.is_named_by(part).then(|| self.clone());
        let cohorts = if kept.is_some() { &[][..] } else { &part.member.cohorts };
        kept.into_iter().chain(cohorts.iter().filter_map(move |cohort| self.joined_by(*cohort)))
    }

    /// The earliest time and the shortest cluster name at which no rival applies.
    pub(super) fn point(&self) -> Result<Option<Point>, Cause> {
        let obstacles = self.obstacles()?;
        // Only the end of an obstacle can make a later time better than an earlier one.
        let ends = obstacles
            .iter()
            .filter_map(|it| it.member.window.end.checked_add(SignedDuration::from_nanos(1)).ok());
        let mut times =
            Vec::from_iter(ends.chain([self.window.start]).filter(|time| self.window.contains(*time)));
        times.sort_unstable();
        times.dedup();
        for time in times {
            self.solver.spend(obstacles.len())?;
            let active = obstacles.iter().filter(|part| part.member.window.contains(time));
            let blocked = active.map(|part| &part.clusters);
            if let Some(cluster) = self.solver.outside_all(Universe::Subdomain, &self.clusters, blocked)? {
                return Ok(Some(Point { cluster, time: self.readable(time, &obstacles) }));
            }
        }
        Ok(None)
    }

    /// The next whole second, if that is as good as `time`.
    fn readable(&self, time: Timestamp, obstacles: &[&Part<'_>]) -> Timestamp {
        let rounded = time.round(TimestampRound::new().smallest(Unit::Second).mode(RoundMode::Ceil)).ok();
        let is_as_good = |later: &Timestamp| {
            let starts_between =
                |part: &&Part<'_>| time < part.member.window.start && part.member.window.start <= *later;
            time != self.roster.now && self.window.contains(*later) && !obstacles.iter().any(starts_between)
        };
        rounded.filter(is_as_good).unwrap_or(time)
    }

    fn obstacles(&self) -> Result<Vec<&'r Part<'a>>, Cause> {
        let mut obstacles = self.avoided.clone();
        for Rivals { among, above, which } in &self.rivals {
            for part in
                among.near(Some(&self.cohorts), &self.clusters)?.into_iter().filter(|it| self.may_meet(it))
            {
                let is_obstacle = match (Some(part.member.priority()).cmp(above), which) {
                    (Ordering::Greater, Which::Hiding) => among.shown(part)?.is_none(),
                    (Ordering::Greater, Which::All | Which::AllAndTiesShowing(_)) => true,
                    (Ordering::Equal, Which::AllAndTiesShowing(resources)) => {
                        among.shows_all(part, resources)?
                    }
                    (Ordering::Equal | Ordering::Less, _) => break,
                };
                obstacles.extend(is_obstacle.then_some(part));
            }
        }
        Ok(obstacles)
    }

    fn is_named_by(&self, part: &Part<'_>) -> bool {
        self.cohorts.iter().any(|cohort| part.member.names(*cohort))
    }

    fn may_meet(&self, part: &Part<'_>) -> bool {
        part.clusters.may_meet(&self.clusters) && part.member.window.overlap(self.window).is_some()
    }
}
