//! Custom roles as the dependents of a FunctionResource or a ClusterRole.

use std::ops::ControlFlow;

use super::grants::rules_on_grants;
use super::resolve_both;
use crate::model::{Kind, Path, RoleSpec, RoleTemplate};
use crate::rbac::{self, Gain, Permissions};
use crate::rules::{Check, Comparison, Lookup, Rule, Settings};
use crate::text::{Listed, Quoted, Text};

/// The widened roles that a message names. The search stops there, because thousands can depend on one object.
pub(crate) const NAMED_ROLES: usize = 10;

/// The names of those of `roles` that are custom.
pub(in crate::rules) fn custom_names<'a>(
    roles: impl Iterator<Item = &'a RoleTemplate>,
    settings: &Settings,
) -> Vec<Text> {
    roles
        .filter(|role| !settings.is_built_in(&role.metadata))
        .map(|role| role.metadata.name.clone())
        .collect()
}

/// Notes that the verdict on replacing the rules `old` by `new` depends on knowing every role.
pub(in crate::rules) fn rely_on_roles<'a>(
    old: impl Iterator<Item = Permissions<'a>> + Clone,
    new: impl Iterator<Item = Permissions<'a>> + Clone,
    check: &mut Check<'_>,
) {
    let (settings, roles) = (check.settings, Lookup::all(Kind::RoleTemplate));
    rules_on_grants(settings)
        .chain([Rule::WidensRoles])
        .for_each(|rule| check.relies_on(rule, roles.clone()));
    // A role that was written a moment ago may not be in the catalog yet. That matters only for what is forbidden.
    let is_added = |is_forbidden: &dyn Fn(Permissions<'_>) -> bool| {
        let stored = foldhash::HashSet::from_iter(old.clone().filter(|rule| is_forbidden(*rule)));
        new.clone().any(|rule| is_forbidden(rule) && !stored.contains(&rule))
    };
    if is_added(&|rule| rule.targets.is_everything()) {
        check.must_confirm(Rule::WildcardGrant, roles.clone());
    }
    if is_added(&|rule| settings.forbidden_permissions.iter().any(|ban| ban.first_granted(rule).is_some())) {
        check.must_confirm(Rule::ForbiddenPermission, roles);
    }
}

pub(super) fn is_widened(comparison: Comparison<'_, RoleSpec>) -> bool {
    let ([old, new], mut is_widened) = (resolve_both(comparison), false);
    let _ = rbac::gain(&old, &new, &[], comparison.budget, |gain| {
        is_widened = matches!(gain, Gain::Permission(..));
        if is_widened { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    is_widened
}

/// Reports at `path` that the roles `widened` gain permissions. `unexamined` more roles depend on the object.
pub(crate) fn report_widened(path: Path<'_>, widened: &[&Text], unexamined: usize, check: &mut Check<'_>) {
    let Some(first) = widened.first() else { return };
    let names = Listed::first(NAMED_ROLES, widened.iter().map(|name| Quoted(name)));
    let others = if unexamined == 0 { String::new() } else { format!(", and possibly to {unexamined} more") };
    let message = format_args!(
        "this update gives new permissions to the custom roles {names}{others}; `rolegate diff` lists them"
    );
    check.report(Rule::WidensRoles, path, message).resting_on([Lookup::named(Kind::RoleTemplate, first)]);
}
