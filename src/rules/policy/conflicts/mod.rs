//! Other policies of the same subjects that undo what a policy says, or that it undoes.
//!
//! The cost of this rule depends on what others have stored. So it has a budget of its own, and says so when it
//! runs out.

mod pair;

use std::cell::OnceCell;
use std::ops::{ControlFlow, RangeInclusive};

use foldhash::HashSet;

use self::pair::Pair;
use super::identity::IDENTITY;
use super::sources::Sources;
use crate::budget::Budget;
use crate::catalog::Table;
use crate::model::{ClusterDefault, Effect, Kind, Moment, Policy, PolicySpec, Principal};
use crate::pattern::{Language, Solver, Undecided};
use crate::rules::{Check, Lookup, Rule, Severity};
use crate::text::Quoted;

/// The search stops after this many conflicts, because one policy for a large group may meet every other.
const REPORTED: usize = 10;
/// If the subjects have more policies than this, the index by cluster is tried as well.
const FEW_CANDIDATES: usize = 32;
/// The steps that it takes to find one policy in an index, and to look up one subject.
const CANDIDATE_COST: usize = 30;
const SUBJECT_COST: usize = 10;

pub fn check(policy: &Policy, check: &mut Check<'_>) {
    let Some(policies) = check.catalog.policies().filter(|_| check.runs(Rule::PolicyConflict)) else {
        return;
    };
    let (Some(effect), Some(life)) =
        (policy.spec.access.effect.known(), policy.spec.remaining_life(check.now))
    else {
        return;
    };
    let lookup = Lookup::in_namespace(Kind::MonitorAccessPolicy, &policy.metadata.namespace);
    // Whatever the configuration says, nobody's stored policy may keep a Deny out.
    let severity = if effect == Effect::Deny { Severity::Harmless } else { Severity::Usual };
    if effect == Effect::Allow {
        check.relies_on(Rule::PolicyConflict, lookup.clone());
    }
    let clusters = policy.spec.clusters();
    let by_default = policy.spec.cluster_default().is(ClusterDefault::Allow).then(Language::everything);
    check.budget.aside(Budget::REVIEW, |budget| {
        let mut search = Search {
            policy,
            clusters: &clusters,
            subjects: OnceCell::new(),
            life,
            now: check.now,
            sources: Sources::of(policy, check.catalog),
            solver: Solver::new(budget),
            seen: HashSet::default(),
            found: Vec::new(),
            is_cut_short: false,
        };
        let _ = search.run(policies, by_default.as_ref().unwrap_or(&clusters));
        for (other, message) in search.found {
            let reported = check.report(Rule::PolicyConflict, IDENTITY, message).about(other.name());
            reported.severity(severity).resting_on([lookup.clone()]);
        }
        if search.is_cut_short {
            let message = "the search for conflicts was cut short, because the policies of these subjects are too many or \
                           too complex to compare; check what they see with `rolegate access`";
            check.report(Rule::PolicyConflict, IDENTITY, message).severity(severity);
        }
    });
}

struct Search<'a> {
    policy: &'a Policy,
    clusters: &'a Language,
    subjects: OnceCell<HashSet<Principal>>,
    life: (Moment, Moment),
    now: Moment,
    sources: Sources<'a>,
    solver: Solver<'a>,
    /// The policies that were already compared.
    seen: HashSet<&'a str>,
    found: Vec<(&'a Policy, String)>,
    is_cut_short: bool,
}

impl<'a> Search<'a> {
    /// `reach` holds every cluster that the policy has a say on.
    fn run(&mut self, policies: &'a Table<PolicySpec>, reach: &'a Language) -> ControlFlow<()> {
        let (spec, namespace) = (&self.policy.spec, self.policy.metadata.namespace.as_str());
        let priority = spec.identity.priority;
        let (at_least, at_most) = (priority..=i64::MAX, i64::MIN..=priority);
        // Priorities that cannot conflict are never read. So with the Denies on top, Allows and Denies are not compared.
        let ranges = match spec.is(Effect::Deny) {
            true => vec![(Effect::Allow, at_least.clone())],
            false if spec.affects_lower_policies() => {
                vec![(Effect::Deny, at_most.clone()), (Effect::Allow, at_most)]
            }
            false => vec![(Effect::Deny, at_most), (Effect::Allow, priority..=priority)],
        };
        let mut by_subject = spec.principals().flat_map(|shared| {
            let in_range = |(effect, priorities): &(_, RangeInclusive<_>)| {
                policies.naming_within(namespace, *effect, &shared, priorities.clone())
            };
            Vec::from_iter(ranges.iter().map(in_range)).into_iter().flatten()
        });
        let mut visit = |other| self.visit(other);

        by_subject.by_ref().take(FEW_CANDIDATES).try_for_each(&mut visit)?;
        if let Some(next) = by_subject.next() {
            visit(next)?;
            // Either index leads to every conflict, so the search can stop at the end of the shorter one.
            by_subject.zip(policies.selecting(reach)).flat_map(<[_; 2]>::from).try_for_each(&mut visit)?;
        }
        if spec.is(Effect::Allow) && spec.rules().iter().any(|rule| !rule.resources.types.is_empty()) {
            let above = |shared: Principal| policies.overriding(namespace, &shared, at_least.clone());
            spec.principals().flat_map(above).try_for_each(visit)?;
        }
        ControlFlow::Continue(())
    }

    fn visit(&mut self, other: &'a Policy) -> ControlFlow<()> {
        match self.conflict_with(other) {
            Ok(conflict) => self.found.extend(conflict.map(|message| (other, message))),
            Err(Undecided) => self.is_cut_short = true,
        }
        let is_over = self.found.len() >= REPORTED || self.solver.budget().is_exhausted();
        if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn conflict_with(&mut self, other: &'a Policy) -> Result<Option<String>, Undecided> {
        self.solver.spend(CANDIDATE_COST + other.spec.rules().len())?;
        let pair = Pair {
            own: self.policy,
            own_clusters: self.clusters,
            other,
            sources: &self.sources,
            solver: &self.solver,
        };
        let (start, end) = self.life;
        let is_candidate = pair.may_conflict()
            && other.metadata.namespace == self.policy.metadata.namespace
            && other.name() != self.policy.name()
            && self.seen.insert(other.name())
            && other.spec.remaining_life(self.now).is_some_and(|(from, until)| from <= end && start <= until);
        if !is_candidate {
            return Ok(None);
        }
        self.solver.spend(SUBJECT_COST * other.spec.identity.subjects.count())?;
        let subjects = self.subjects.get_or_init(|| self.policy.spec.principals().collect());
        let Some(shared) = other.spec.principals().find(|it| subjects.contains(it)) else { return Ok(None) };
        Ok(pair.conflict()?.map(|conflict| {
            let (effect, priority) = (&other.spec.access.effect, other.spec.identity.priority);
            format!(
                "the {effect} {} (priority {priority}) also names {shared}, and {conflict}",
                Quoted(other.name())
            )
        }))
    }
}
