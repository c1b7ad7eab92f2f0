//! Which roles an unprivileged requester may hand out.
//!
//! Kubernetes checks only the controller that turns a UserBinding into bindings, so this is the only check on its
//! author. They need the verb `bind`, or all that the role grants, or a binding of their own that lets them delegate.

use super::delegation::{may_delegate, own_bindings_lookups};
use super::gain::adds;
use super::{role_lookup, role_path};
use crate::model::{Kind, Level, RoleTemplate, UserBinding};
use crate::rbac::{Defects, Entry, Permission, Resolution, Target};
use crate::rules::role::resolve;
use crate::rules::{Check, LiveQuery, Lookup, Requester, Rule, Settings};
use crate::text::Quoted;

const RULE: Rule = Rule::PrivilegeEscalation;

pub(super) fn check(
    old: Option<&UserBinding>,
    new: &UserBinding,
    requester: &Requester<'_>,
    check: &mut Check<'_>,
) {
    for name in new.roles() {
        let role = check.catalog.roles().and_then(|roles| roles.get(name));
        // A role whose level is unknown may be given everywhere.
        let level =
            role.map(|role| check.settings.level_of(&role.metadata).parse().unwrap_or(Level::Platform));
        let binds = bind_permissions(name);
        if old.is_some_and(|old| !adds(old, new, name, level, check.budget))
            || binds.iter().any(|it| requester.holds(it))
        {
            continue;
        }
        for kind in [Kind::UserBinding, Kind::RoleTemplate, Kind::FunctionResource, Kind::ClusterRole] {
            check.relies_on(RULE, Lookup::all(kind));
        }
        let mut basis = Vec::from(binds.map(|permission| LiveQuery::Holds(vec![permission])));
        basis.extend(role_lookup(name).map(LiveQuery::from));
        let obstacle = match role {
            Some(role) => obstacle(role, new, level, requester, check, &mut basis),
            None => Some("it does not exist, so what it will grant is unknown".into()),
        };
        if let Some(obstacle) = obstacle {
            let deed = format_args!("hand out the role {}: {obstacle}", Quoted(name));
            requester.refuse(RULE, role_path(new, name), deed, check).resting_on(basis);
        }
    }
}

/// Either of these lets its holder bind `role`. The platform's controller has the second one.
fn bind_permissions(role: &str) -> [Permission; 2] {
    let (group, resource) = (Kind::RoleTemplate.group().into(), Kind::RoleTemplate.plural().into());
    let this_role = Permission {
        target: Target::Resource { group, resource, name: Some(role.into()) },
        verb: "bind".into(),
    };
    [this_role, Permission::on("bind", Kind::ClusterRole.group(), Kind::ClusterRole.plural())]
}

/// Why the requester may not give `role` through `binding`. What that rests on is added to `basis`.
fn obstacle(
    role: &RoleTemplate,
    binding: &UserBinding,
    level: Option<Level>,
    requester: &Requester<'_>,
    check: &Check<'_>,
    basis: &mut Vec<LiveQuery>,
) -> Option<String> {
    let own_obstacle = may_delegate(role, &binding.places(level), requester, check, basis).err()?;
    let granted = resolve(role, check);
    let missing = requester.missing(&Resolution::default(), &granted, check.budget, drop);
    let lacking = match unknown_part(role, &granted, check.settings) {
        _ if !missing.is_empty() => format!("they do not hold cluster-wide {}", requester.list(&missing)),
        Some(part) => {
            let kind =
                if role.spec.references.is_empty() { Kind::ClusterRole } else { Kind::FunctionResource };
            basis.push(Lookup::all(kind).into());
            format!("what it will grant is unknown, because {part}")
        }
        None => return None,
    };
    basis.extend(Requester::basis_of(&missing));
    basis.extend(own_bindings_lookups(requester.user).map(LiveQuery::from));
    Some(format!("{own_obstacle}, and {lacking}"))
}

/// Says why `role` will probably grant more than `granted`. Holding what it grants today is then not enough.
pub(super) fn unknown_part(
    role: &RoleTemplate,
    granted: &Resolution<'_>,
    settings: &Settings,
) -> Option<String> {
    let is_built_in = settings.is_built_in(&role.metadata);
    if !is_built_in && settings.has_built_in_name(&role.metadata) {
        return Some("it has the name of a built-in role, which an upgrade can put in its place".into());
    }
    if !role.is_well_formed()
        || granted.grants.iter().any(|it| it.defects.contains(Defects::MALFORMED_FUNCTION))
    {
        return Some("it or one of its FunctionResources is malformed".into());
    }
    // The vendor's roles have references that never come to life.
    if is_built_in && !granted.grants.is_empty() {
        return None;
    }
    let mut entries =
        (0..role.spec.references.len()).map(Entry::Rule).chain(granted.selectors().map(|(entry, ..)| entry));
    let idle = entries.find(|entry| granted.is_idle(*entry));
    idle.map(|entry| format!("its entry {entry} grants nothing yet"))
}
