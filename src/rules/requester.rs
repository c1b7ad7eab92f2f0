//! What the author of a change may grant.

use std::fmt::Display;
use std::ops::ControlFlow;

use foldhash::{HashMap, HashSet};

use super::check::Reported;
use super::{Check, LiveQuery, Lookup, Rule};
use crate::budget::Budget;
use crate::catalog::{Catalog, State};
use crate::model::{FieldPath, Kind, User};
use crate::rbac::{self, Gain, Grant, Permission, Permissions, Resolution, Through};
use crate::text::{Listed, Quoted};

/// The missing permissions that are put to the API server in one round. By the next, the catalog may have caught up.
const ASKED_AT_ONCE: usize = 1024;
/// The missing permissions that the webhook's answer names.
const SHOWN: usize = 5;

/// What the API server has said about the requester's permissions.
pub(crate) type RightsAnswers = HashMap<Permission, bool>;

/// A requester who is not known to be privileged.
pub(crate) struct Requester<'a> {
    pub user: &'a User,
    /// The catalog that their rights are read from. It is the state before the change, which cannot vouch for itself.
    pub catalog: &'a Catalog,
    /// Whether a message lists every missing permission. The webhook's answer has no room for that.
    pub wants_full_lists: bool,
    held: Vec<Permissions<'a>>,
    answers: &'a RightsAnswers,
}

/// Permissions that a requester lacks, each with the grant that holds it.
pub(super) type Missing<'r, 'a> = Vec<(Permission, &'r Grant<'a>)>;

impl<'a> Requester<'a> {
    /// Returns `None` for a member of `system:masters`, and for a user who may `escalate` RoleTemplates.
    pub(crate) fn unprivileged(
        user: &'a User,
        catalog: &'a Catalog,
        answers: &'a RightsAnswers,
    ) -> Option<Self> {
        if user.groups.iter().any(|group| group == "system:masters") {
            return None;
        }
        // If a watch is down, a right may have been revoked, so only the API server's answers count.
        let kinds = [Kind::ClusterRole, Kind::ClusterRoleBinding];
        let is_current = kinds.into_iter().all(|kind| catalog.state(kind) == State::Current);
        let held = if is_current { rbac::held_by(user, catalog) } else { Vec::new() };
        Some(Self { user, catalog, wants_full_lists: false, held, answers })
            .filter(|it| !it.holds(&escalate()))
    }

    /// The question to ask before anyone is treated as unprivileged.
    pub(crate) fn privilege_query() -> LiveQuery {
        LiveQuery::Holds(vec![escalate()])
    }

    /// Returns true if they hold `permission` cluster-wide.
    pub(super) fn holds(&self, permission: &Permission) -> bool {
        self.answers.get(permission) == Some(&true) || self.held.iter().any(|rule| rule.allows(permission))
    }

    /// Reports something that only a privileged requester may do, such as "delete a built-in role".
    pub(super) fn refuse<'c>(
        &self,
        rule: Rule,
        path: impl Into<FieldPath>,
        deed: impl Display,
        check: &'c mut Check<'_>,
    ) -> Reported<'c> {
        let advice = if rule == Rule::PrivilegeEscalation { self.gitops_advice() } else { "" };
        let message =
            format_args!("{} may not {deed}; ask a cluster administrator{advice}", Quoted(&self.user.name));
        check.report(rule, path, message).resting_on([Self::privilege_query()])
    }

    /// The verb `escalate` would help too, but it would also let the account delete built-in roles.
    pub(super) fn gitops_advice(&self) -> &'static str {
        if self.user.name.starts_with("system:serviceaccount:") {
            " (for a GitOps account, add an exemption from privilege-escalation to rolegate's config)"
        } else {
            ""
        }
    }

    /// The permissions that `new` gains over `old` and that they do not hold. Other gains go to `other`.
    pub(super) fn missing<'r, 'n>(
        &self,
        old: &Resolution<'_>,
        new: &'r Resolution<'n>,
        budget: &Budget,
        mut other: impl FnMut(Gain<'r, 'n>),
    ) -> Missing<'r, 'n> {
        let most = match (self.wants_full_lists, self.catalog.is_cache()) {
            (true, _) => usize::MAX,
            (false, true) => ASKED_AT_ONCE,
            (false, false) => SHOWN + 1,
        };
        let (mut seen, mut missing) = (HashSet::default(), Vec::new());
        let _ = rbac::gain(old, new, &self.held, budget, |gain| {
            match gain {
                Gain::Permission(grant, permission) => {
                    if self.answers.get(&permission) != Some(&true) && seen.insert(permission.clone()) {
                        missing.push((permission, grant));
                    }
                }
                gain => other(gain),
            }
            if missing.len() < most { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        missing
    }

    /// Names the first of `missing`, or all of them where there is room.
    pub(super) fn list(&self, missing: &Missing<'_, '_>) -> String {
        let shown = if self.wants_full_lists { usize::MAX } else { SHOWN };
        let more = if missing.len() > shown { " and more" } else { "" };
        format!(
            "{}{more}",
            Listed::first(shown, missing.iter().take(shown).map(|(permission, _)| permission))
        )
    }

    /// What the API server must confirm before `missing` may deny.
    pub(super) fn basis_of(missing: &Missing<'_, '_>) -> Vec<LiveQuery> {
        let permissions = Vec::from_iter(missing.iter().map(|(permission, _)| permission.clone()));
        let read_from = missing.iter().take(SHOWN).filter_map(|(_, grant)| lookup_of(grant.through));
        let holds = (!permissions.is_empty()).then_some(LiveQuery::Holds(permissions));
        [Self::privilege_query()].into_iter().chain(holds).chain(read_from.map(LiveQuery::from)).collect()
    }

    /// Reports `missing`, if there is any. `what` says where the permissions are, and `fix` what to do.
    pub(super) fn report_missing(
        &self,
        missing: &Missing<'_, '_>,
        what: &str,
        fix: &str,
        check: &mut Check<'_>,
    ) {
        let Some((_, first)) = missing.first() else { return };
        let (user, list, advice) = (Quoted(&self.user.name), self.list(missing), self.gitops_advice());
        let message = format_args!("{user} does not hold cluster-wide {what}: {list}; {fix}{advice}");
        check.report(Rule::PrivilegeEscalation, first.entry, message).resting_on(Self::basis_of(missing));
    }

    /// Reports the `missing` permissions that a write adds.
    pub(super) fn report_added(&self, missing: &Missing<'_, '_>, check: &mut Check<'_>) {
        self.report_missing(
            missing,
            "what this adds",
            "leave those out, or ask someone who holds them",
            check,
        );
    }
}

/// The live read that confirms what a grant was read from.
pub(super) fn lookup_of(through: Through<'_>) -> Option<Lookup> {
    match through {
        Through::Nothing => None,
        Through::Function(function) => Some(Lookup::named(Kind::FunctionResource, function.name())),
        Through::ClusterRole(role) => Some(Lookup::named(Kind::ClusterRole, role.name())),
    }
}

fn escalate() -> Permission {
    Permission::on("escalate", Kind::RoleTemplate.group(), Kind::RoleTemplate.plural())
}
