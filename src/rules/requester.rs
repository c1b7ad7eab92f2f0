//! What the author of a change may grant.

use std::fmt::Display;
use std::ops::ControlFlow;

use foldhash::{HashMap, HashSet};

use super::{Check, LiveQuery, Lookup, Rule};
use crate::budget::weight;
use crate::catalog::{Catalog, State};
use crate::model::{Kind, User};
use crate::rbac::{self, Cover, Permission, Permissions, Place};
use crate::text::{Listed, Quoted};

/// Missing permissions put to the API server at a time. By the next round the catalog may have caught up.
const ASKED_AT_ONCE: usize = 64;
const SHOWN: usize = 5;

/// What the API server has said about the requester's permissions.
pub type RightsAnswers = HashMap<Permission, bool>;

/// A requester who is not known to be privileged.
pub struct Requester<'a> {
    user: &'a User,
    held: Vec<Permissions<'a>>,
    answers: &'a RightsAnswers,
}

/// A rule that a change adds, or may add.
pub(super) struct Addition<'a, P> {
    pub permissions: Permissions<'a>,
    pub place: Place<'a>,
    pub path: P,
    /// The FunctionResource that it was read from.
    pub through: Option<&'a str>,
}

impl<'a> Requester<'a> {
    /// `None` for a member of `system:masters`, and for one who may `escalate` RoleTemplates.
    pub fn unprivileged(user: &'a User, catalog: &'a Catalog, answers: &'a RightsAnswers) -> Option<Self> {
        if user.groups.iter().any(|group| group == "system:masters") {
            return None;
        }
        // Behind a broken watch a right may have been revoked, so only the API server's word counts.
        let kinds = [Kind::ClusterRole, Kind::ClusterRoleBinding];
        let is_current = kinds.into_iter().all(|kind| catalog.state(kind) == State::Current);
        let held = if is_current { rbac::held_by(user, catalog) } else { Vec::new() };
        let escalate = escalate();
        let is_privileged =
            answers.get(&escalate) == Some(&true) || held.iter().any(|rule| rule.allows(&escalate));
        (!is_privileged).then_some(Self { user, held, answers })
    }

    /// Reports something that only a privileged requester may do, such as "delete a built-in role".
    pub(super) fn refuse(
        &self,
        rule: Rule,
        path: impl Display,
        deed: impl Display,
        unless: Option<Lookup>,
        check: &mut Check<'_>,
    ) {
        let message = format_args!(
            "{} may not {deed}; ask someone who holds the verb \"escalate\" on roletemplates.auth.alauda.io",
            Quoted(&self.user.name)
        );
        check.report(rule, path, message).resting_on([LiveQuery::Holds(vec![escalate()])]).resting_on(unless);
    }

    /// Reports the first permissions among `additions` that were not granted `before` and are not held.
    pub(super) fn check_additions<'r, P: Display>(
        &self,
        before: &[(Permissions<'r>, Place<'r>)],
        additions: &[Addition<'r, P>],
        check: &mut Check<'_>,
    ) {
        let missing = self.missing(before, additions, check);
        let Some((_, first)) = missing.first() else { return };
        let permissions = Vec::from_iter(missing.iter().map(|(permission, _)| permission.clone()));
        let shown = Listed::first(SHOWN, permissions.iter().take(SHOWN));
        let more = if permissions.len() > SHOWN { " and more" } else { "" };
        let message = format!(
            "{} does not hold cluster-wide what this adds: {shown}{more}; leave those out, or ask someone who holds them",
            Quoted(&self.user.name)
        );
        let read_from = missing.iter().take(SHOWN).filter_map(|(_, addition)| addition.through);
        check
            .report(Rule::PrivilegeEscalation, &first.path, message)
            .resting_on([LiveQuery::Holds(vec![escalate()]), LiveQuery::Holds(permissions)])
            .resting_on(read_from.map(|name| Lookup::named(Kind::FunctionResource, name)));
    }

    fn missing<'s, 'r, P>(
        &self,
        before: &[(Permissions<'r>, Place<'r>)],
        additions: &'s [Addition<'r, P>],
        check: &Check<'_>,
    ) -> Vec<(Permission, &'s Addition<'r, P>)> {
        let rules = || before.iter().map(|(rule, _)| *rule).chain(self.held.iter().copied());
        let indexing_cost = |rule: Permissions<'_>| 5 * weight(rule.targets.entries().chain(rule.verbs));
        if additions.is_empty() || !rules().all(|rule| check.budget.spend(indexing_cost(rule))) {
            return Vec::new();
        }
        let cover = Cover::from_iter(rules());
        let (mut usable_at, mut seen, mut missing) = (HashMap::default(), HashSet::default(), Vec::new());
        let _ = additions.iter().try_for_each(|addition| {
            let place_cost = addition.place.weight();
            if !check.budget.spend(2 * place_cost)
                || !usable_at.contains_key(&addition.place)
                    && !check.budget.spend(2 * place_cost * before.len() + self.held.len())
            {
                return ControlFlow::Break(());
            }
            // What the object granted before counts only where it applied. What is held counts everywhere.
            let usable = usable_at.entry(addition.place).or_insert_with(|| {
                cover
                    .select(|index| before.get(index).is_none_or(|(_, place)| place.includes(addition.place)))
            });
            cover.uncovered(addition.permissions, usable, check.budget, |permission| {
                if self.answers.get(&permission) != Some(&true) && seen.insert(permission.clone()) {
                    missing.push((permission, addition));
                }
                if missing.len() < ASKED_AT_ONCE { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            })
        });
        missing
    }
}

fn escalate() -> Permission {
    Permission::on("escalate", Kind::RoleTemplate.group(), Kind::RoleTemplate.plural())
}
