//! The policies that can matter to a change, and the subjects that they name.

use std::cell::OnceCell;
use std::cmp::Reverse;

use foldhash::HashMap;
use jiff::Timestamp;
use smallvec::SmallVec;

use super::Cause;
use super::search::Wanted;
use super::window::Window;
use crate::model::{Policy, Principal};
use crate::pattern::{Language, PrefixIndex, Solver};

const STEPS_TO_SKIP_POLICY: usize = 3;
const STEPS_TO_ADD_POLICY: usize = 20;
const STEPS_TO_ADD_SUBJECT: usize = 10;
/// It is quicker to look at this many members than to use an index.
const MAX_WITHOUT_INDEX: usize = 4;

/// The positions of some members, by the clusters that they are about. It is built on first use.
type ClusterIndex = OnceCell<PrefixIndex<usize>>;

/// A policy before and after a change. It is missing on one side if it is created or deleted.
#[derive(Clone, Copy)]
pub(super) struct Edit<T> {
    pub old: Option<T>,
    pub new: Option<T>,
}

/// One of the two sides of a change.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum PolicyVersion {
    Old,
    New,
}

/// A policy that is in force now or later.
pub(super) struct Member<'a> {
    pub policy: &'a Policy,
    /// `None` for a policy that is the same on both sides.
    only_in: Option<PolicyVersion>,
    pub window: Window,
    /// The cohorts that it names, in ascending order.
    pub cohorts: SmallVec<[usize; 2]>,
}

impl Member<'_> {
    pub(super) fn is_in(&self, version: PolicyVersion) -> bool {
        self.only_in.is_none_or(|only| only == version)
    }

    pub(super) fn priority(&self) -> i64 {
        self.policy.spec.identity.priority
    }

    pub(super) fn names(&self, cohort: usize) -> bool {
        self.cohorts.binary_search(&cohort).is_ok()
    }

    /// Returns true if it applies to everyone that `other` applies to, and at all the same times.
    pub(super) fn applies_whenever(&self, other: &Self) -> bool {
        self.window.contains(other.window.start)
            && self.window.contains(other.window.end)
            && other.cohorts.iter().all(|cohort| self.names(*cohort))
    }
}

/// Subjects that exactly the same members name. One of them stands for all.
pub(super) struct Cohort {
    pub subjects: Vec<Principal>,
    pub traits: Traits,
    index: ClusterIndex,
}

/// Everything that can tell one subject from another.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Traits {
    /// The members that name it, from the highest priority down.
    pub members: SmallVec<[usize; 2]>,
    /// A request has many groups, but only one user.
    pub is_user: bool,
    /// Whether it is one of [`Wanted::subjects`].
    pub is_wanted: bool,
}

pub(super) struct Roster<'a> {
    /// From the highest priority down, and then by name.
    pub members: Vec<Member<'a>>,
    pub cohorts: Vec<Cohort>,
    /// The changed policies, as positions in `members`.
    pub edits: Vec<Edit<usize>>,
    pub now: Timestamp,
    index: ClusterIndex,
}

impl<'a> Roster<'a> {
    /// Takes the edited policies, and those of `unchanged` that may be about the same clusters. It is given
    /// those clusters, and may return a policy more than once.
    pub(super) fn new<Unchanged: IntoIterator<Item = &'a Policy>>(
        edits: &[Edit<&'a Policy>],
        unchanged: impl FnOnce(&Language) -> Unchanged,
        wanted: Wanted<'_>,
        now: Timestamp,
        solver: &Solver<'_>,
    ) -> Result<Self, Cause> {
        let edited = || {
            edits.iter().enumerate().flat_map(|(index, edit)| {
                let sides = [(edit.old, PolicyVersion::Old), (edit.new, PolicyVersion::New)];
                sides.into_iter().filter_map(move |(policy, version)| Some((policy?, Some((index, version)))))
            })
        };
        let affected = Language::union(edited().flat_map(|(policy, _)| clusters_of(policy)));
        let mut chosen = Vec::from_iter(edited());
        if affected.may_meet(wanted.clusters) {
            for policy in unchanged(&Language::intersection([affected.clone(), wanted.clusters.clone()])) {
                solver.spend(STEPS_TO_SKIP_POLICY * (1 + policy.spec.rules().len()))?;
                let may_matter =
                    |clusters: &Language| clusters.may_meet(&affected) && clusters.may_meet(wanted.clusters);
                if policy.spec.has_default_allow()
                    || policy.spec.rules().iter().any(|rule| may_matter(rule.selector.clusters()))
                {
                    chosen.push((policy, None));
                }
            }
        }
        solver.spend(STEPS_TO_ADD_POLICY * chosen.len())?;
        chosen.sort_by_key(|(policy, _)| (Reverse(policy.spec.identity.priority), policy.name()));
        chosen.dedup_by(|left, right| std::ptr::eq(left.0, right.0) && left.1 == right.1);

        let edits = vec![Edit { old: None, new: None }; edits.len()];
        let mut roster =
            Self { members: Vec::new(), cohorts: Vec::new(), edits, now, index: OnceCell::new() };
        for (policy, side) in chosen {
            let Some(window) = Window::of(policy, now) else { continue };
            if let Some((index, version)) = side
                && let Some(edit) = roster.edits.get_mut(index)
            {
                *(if version == PolicyVersion::Old { &mut edit.old } else { &mut edit.new }) =
                    Some(roster.members.len());
            }
            let only_in = side.map(|(_, version)| version);
            roster.members.push(Member { policy, only_in, window, cohorts: SmallVec::new() });
        }
        roster.edits.sort_by_key(|edit| (edit.new, edit.old));
        roster.find_cohorts(wanted.subjects, solver)?;
        Ok(roster)
    }

    fn find_cohorts(&mut self, wanted: &[Principal], solver: &Solver<'_>) -> Result<(), Cause> {
        let mut subjects = HashMap::<Principal, Traits>::default();
        for subject in wanted {
            subjects.entry(subject.clone()).or_default().is_wanted = true;
        }
        for (index, member) in self.members.iter().enumerate() {
            for subject in member.policy.spec.principals() {
                solver.spend(STEPS_TO_ADD_SUBJECT)?;
                let members = &mut subjects.entry(subject).or_default().members;
                if members.last() != Some(&index) {
                    members.push(index);
                }
            }
        }
        let mut alike = HashMap::<Traits, Vec<Principal>>::default();
        for (subject, traits) in subjects {
            let is_user = matches!(subject, Principal::User(_));
            alike.entry(Traits { is_user, ..traits }).or_default().push(subject);
        }
        self.cohorts = alike
            .into_iter()
            .map(|(traits, subjects)| Cohort { subjects, traits, index: OnceCell::new() })
            .collect();
        self.cohorts.iter_mut().for_each(|cohort| cohort.subjects.sort_unstable());
        self.cohorts.sort_unstable_by(|left, right| left.subjects.cmp(&right.subjects));
        for (index, cohort) in self.cohorts.iter().enumerate() {
            for member in &cohort.traits.members {
                self.members.get_mut(*member).into_iter().for_each(|member| member.cohorts.push(index));
            }
        }
        Ok(())
    }

    /// The positions of the members that may be about one of `clusters`, in ascending order. If `cohorts` are
    /// given, each of them names one of those.
    pub(super) fn near(
        &self,
        cohorts: Option<&[usize]>,
        clusters: &Language,
        solver: &Solver<'_>,
    ) -> Result<Vec<usize>, Cause> {
        let mut near = Vec::new();
        let mut add = |index: &ClusterIndex, positions: &mut dyn ExactSizeIterator<Item = usize>| {
            if positions.len() <= MAX_WITHOUT_INDEX {
                near.extend(positions);
                return Ok(());
            }
            let mut steps = 0;
            let index = index.get_or_init(|| {
                let members = positions.filter_map(|position| Some((self.members.get(position)?, position)));
                let entries = members
                    .flat_map(|(member, position)| clusters_of(member.policy).map(move |it| (it, position)));
                let entries = Vec::from_iter(entries);
                steps = STEPS_TO_ADD_POLICY * entries.len();
                entries.iter().map(|(clusters, position)| (clusters, *position)).collect()
            });
            near.extend(index.meeting(clusters));
            solver.spend(steps + index.cost_of(clusters))
        };
        match cohorts {
            None => add(&self.index, &mut (0..self.members.len()))?,
            Some(cohorts) => {
                for cohort in cohorts.iter().filter_map(|cohort| self.cohorts.get(*cohort)) {
                    add(&cohort.index, &mut cohort.traits.members.iter().copied())?;
                }
            }
        }
        solver.spend(near.len())?;
        near.sort();
        near.dedup();
        Ok(near)
    }
}

fn clusters_of(policy: &Policy) -> impl Iterator<Item = Language> {
    let selected = policy.spec.rules().iter().map(|rule| rule.selector.clusters().clone());
    selected.chain(policy.spec.has_default_allow().then(Language::everything))
}
