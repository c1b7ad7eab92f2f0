//! Other policies of the same subjects that undo what a policy says, or that it undoes.
//!
//! The cost of this rule depends on what others have stored. So it has a budget of its own, and says so when it
//! runs out.

mod pair;

use std::cell::{LazyCell, OnceCell};
use std::ops::{ControlFlow, RangeInclusive};

use foldhash::HashSet;

use self::pair::PolicyPair;
use super::identity::IDENTITY;
use super::sources::MetricSources;
use crate::budget::Budget;
use crate::catalog::Table;
use crate::model::{Effect, Kind, Moment, Policy, PolicySpec, Principal};
use crate::pattern::{Language, Solver, Undecided};
use crate::rules::{Check, Lookup, Rule, Severity};
use crate::text::Quoted;

/// The search stops after this many conflicts, because one policy for a large group may meet every other.
const REPORTED: usize = 10;
/// If the subjects have more policies than this, the other indexes are tried as well.
const FEW_CANDIDATES: usize = 16;
/// The steps that it takes to find one policy in an index, and to look up one subject.
const CANDIDATE_COST: usize = 30;
const SUBJECT_COST: usize = 10;

pub(super) fn check(policy: &Policy, check: &mut Check<'_>) {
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
    let by_default = policy.spec.has_default_allow().then(Language::everything);
    check.budget.aside(Budget::REVIEW, |budget| {
        let mut search = ConflictSearch {
            policy,
            clusters: &clusters,
            subjects: OnceCell::new(),
            life,
            now: check.now,
            sources: MetricSources::of(policy, check.catalog),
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

type Candidates<'a> = Box<dyn Iterator<Item = &'a Policy> + 'a>;

struct ConflictSearch<'a> {
    policy: &'a Policy,
    clusters: &'a Language,
    subjects: OnceCell<HashSet<Principal>>,
    life: (Moment, Moment),
    now: Moment,
    sources: MetricSources<'a>,
    solver: Solver<'a>,
    /// The policies that were already compared.
    seen: HashSet<&'a str>,
    found: Vec<(&'a Policy, String)>,
    is_cut_short: bool,
}

impl<'a> ConflictSearch<'a> {
    /// `reach` holds every cluster that the policy has a say on.
    fn run(&mut self, policies: &'a Table<PolicySpec>, reach: &'a Language) -> ControlFlow<()> {
        let (spec, namespace) = (&self.policy.spec, self.policy.metadata.namespace.as_str());
        let priority = spec.identity.priority;
        let (at_least, at_most) = (priority..=i64::MAX, i64::MIN..=priority);
        // Priorities that cannot conflict are never read. So with the Denies on top, no Allow is compared with a Deny.
        let naming = |effect, priorities: RangeInclusive<i64>| {
            spec.principals().flat_map(move |shared| {
                policies.naming_within(namespace, effect, &shared, priorities.clone())
            })
        };
        let by_cluster = || -> Candidates<'a> { Box::new(policies.selecting(reach)) };
        let by_entries = || -> Candidates<'a> { Box::new(policies.showing_otherwise(spec)) };
        if spec.is(Effect::Deny) {
            return self.visit_shortest(naming(Effect::Allow, at_least), &[&by_cluster]);
        }
        self.visit_shortest(naming(Effect::Deny, at_most.clone()), &[&by_cluster])?;
        let undone = if spec.affects_lower_policies() { at_most } else { priority..=priority };
        self.visit_shortest(naming(Effect::Allow, undone), &[&by_cluster, &by_entries])?;
        if spec.rules().iter().all(|rule| rule.resources.types.is_empty()) {
            return ControlFlow::Continue(());
        }
        // `default: allow` reaches clusters that its policy does not select, so the index by cluster is of no use here.
        let above =
            spec.principals().flat_map(|shared| policies.overriding(namespace, &shared, at_least.clone()));
        self.visit_shortest(above, &[&by_entries])
    }

    /// Every conflict that `by_subject` leads to is also in each of the `other_indexes`. So they are read in turns,
    /// and the search ends with the shortest of them.
    fn visit_shortest(
        &mut self,
        mut by_subject: impl Iterator<Item = &'a Policy>,
        other_indexes: &[&dyn Fn() -> Candidates<'a>],
    ) -> ControlFlow<()> {
        by_subject.by_ref().take(FEW_CANDIDATES).try_for_each(|other| self.visit(other))?;
        let mut others = LazyCell::new(|| Vec::from_iter(other_indexes.iter().map(|open| open())));
        for other in by_subject {
            self.visit(other)?;
            for candidates in others.iter_mut() {
                let Some(other) = candidates.next() else { return ControlFlow::Continue(()) };
                self.visit(other)?;
            }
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
        let pair = PolicyPair {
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
