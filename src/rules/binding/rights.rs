//! Which roles an unprivileged requester may hand out, and where.
//!
//! Kubernetes checks only the controller that turns a UserBinding into bindings, so this is the only check on its
//! author. Holding everything that the role grants is enough, but it cannot be required: the built-in namespace
//! admin hands out the developer role every day, and does not hold all of it.

use std::ops::ControlFlow;

use foldhash::HashSet;

use super::{is_valid, role_lookup, role_path};
use crate::budget::Budget;
use crate::model::{
    AggregationScope, BindingPlace, BindingSubject, Choice, Kind, Level, RoleTemplate, UserBinding, user_hash,
};
use crate::rbac::{self, Gain, Permission, Place, Resolution, Target};
use crate::rules::role::resolve;
use crate::rules::{Check, LiveQuery, Lookup, Requester, Rule};
use crate::text::Quoted;

const RULE: Rule = Rule::PrivilegeEscalation;
/// The cost of comparing two places.
const PLACE_COST: usize = 2;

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
        let lookups = [Kind::UserBinding, Kind::RoleTemplate, Kind::FunctionResource, Kind::ClusterRole]
            .map(Lookup::all);
        lookups.iter().for_each(|lookup| check.relies_on(RULE, lookup.clone()));
        let mut basis = Vec::from(binds.map(|permission| LiveQuery::Holds(vec![permission])));
        basis.extend(role_lookup(name).map(LiveQuery::from));
        let (path, quoted) = (role_path(new, name), Quoted(name));
        let Some(role) = role else {
            let deed = format_args!(
                "bind the role {quoted}, because it does not exist and what it will grant is unknown"
            );
            requester.refuse(RULE, path, deed, check).resting_on(basis);
            continue;
        };

        let places = new.places(level);
        let Err(obstacle) = may_delegate(role, &places, requester, check, &mut basis) else { continue };
        let (granted, mut is_open) = (resolve(role, check), false);
        let missing = requester.missing(&Resolution::default(), &granted, check.budget, |gain| {
            is_open |= is_unknown(&gain, role, &granted, check);
        });
        let lacking = match (missing.is_empty(), is_open) {
            (true, false) => continue,
            (true, true) => "it refers to a FunctionResource that does not exist".into(),
            (false, _) => format!("they do not hold cluster-wide {}", requester.list(&missing)),
        };
        basis.extend(Requester::basis_of(&missing));
        basis.extend(
            is_open
                .then_some(Kind::FunctionResource)
                .into_iter()
                .chain([Kind::UserBinding])
                .map(|it| Lookup::all(it).into()),
        );
        let deed = format_args!("hand out the role {quoted}: {obstacle}, and {lacking}");
        requester.refuse(RULE, path, deed, check).resting_on(basis);
    }
}

/// Returns true if `new` gives `role` to someone, or somewhere, that `old` did not.
pub(super) fn adds(
    old: &UserBinding,
    new: &UserBinding,
    role: &str,
    level: Option<Level>,
    budget: &Budget,
) -> bool {
    // A user is the same subject whether the name or its MD5 is written.
    let identity = |subject| match subject {
        BindingSubject::User(name) => Err(user_hash(name)),
        BindingSubject::HashedUser(hash) => Err(hash.into()),
        other => Ok(other),
    };
    let subjects = HashSet::from_iter(old.subjects().map(identity));
    !old.roles().any(|name| name == role)
        || new.subjects().any(|subject| !subjects.contains(&identity(subject)))
        || first_outside(&old.places(level), &new.places(level), budget).is_some()
}

/// The first of `places` that lies in none of `reached`, which is sorted.
fn first_outside<'p>(
    reached: &[BindingPlace<'_>],
    places: &[BindingPlace<'p>],
    budget: &Budget,
) -> Option<BindingPlace<'p>> {
    places.iter().copied().find(|place| {
        let mut affordable = reached.iter().take_while(|_| budget.spend(PLACE_COST));
        reached.binary_search(place).is_err() && !affordable.any(|own| own.includes(*place))
    })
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

/// Returns true if nobody can tell what `gain` will grant. Built-in roles have references that never come to life.
fn is_unknown(gain: &Gain<'_, '_>, role: &RoleTemplate, granted: &Resolution<'_>, check: &Check<'_>) -> bool {
    matches!(gain, Gain::Reference(index) if granted.unresolved.binary_search(index).is_ok())
        && !check.settings.is_built_in(&role.metadata)
}

/// Looks for a UserBinding of the requester that lets them hand out `role` in `places`, or says why none does.
fn may_delegate(
    role: &RoleTemplate,
    places: &[BindingPlace<'_>],
    requester: &Requester<'_>,
    check: &Check<'_>,
    basis: &mut Vec<LiveQuery>,
) -> Result<(), String> {
    let (user, catalog, settings) = (requester.user, requester.catalog, check.settings);
    let hash = user_hash(&user.name);
    let subjects = [
        BindingSubject::User(&user.name),
        BindingSubject::ServiceAccount(&user.name),
        BindingSubject::HashedUser(&hash),
    ];
    let subjects = subjects.into_iter().chain(user.groups.iter().map(|group| BindingSubject::Group(group)));
    let own_bindings = subjects
        .flat_map(|subject| catalog.user_bindings().into_iter().flat_map(move |it| it.naming(subject)));

    let mut obstacle = "none of their UserBindings has a role that may write UserBindings".to_owned();
    let mut is_specific = false;
    for own in own_bindings.take_while(|own| check.budget.spend(PLACE_COST * (1 + own.spec.subjects.len()))) {
        let Some(own_role) = own.roles().next().and_then(|name| catalog.roles()?.get(name)) else { continue };
        let Ok(own_level) = settings.level_of(&own_role.metadata).parse::<Level>() else { continue };
        let outside = first_outside(&own.certain_places(own_level), places, check.budget);
        if outside.is_some() && is_specific || !is_valid(own, check) {
            continue;
        }
        let mut held = rbac::resolve(own_role, settings.default_level(), catalog, check.budget);
        held.grants.retain(|grant| grant.defects.is_empty());
        if !may_write_bindings(&held) {
            continue;
        }
        let own_name = Quoted(own_role.name());
        obstacle = match outside {
            Some(place) => format!("their own role {own_name} does not apply {place}"),
            None if is_built_in_within(role, own_role, own_level, check) || covers(held, role, check) => {
                return Ok(());
            }
            None => format!("their own role {own_name} does not include it"),
        };
        is_specific = true;
        basis.extend(role_lookup(own_role.name()).map(LiveQuery::from));
    }
    Err(obstacle)
}

fn may_write_bindings(held: &Resolution<'_>) -> bool {
    let (group, resource) = (Kind::UserBinding.group(), Kind::UserBinding.plural());
    held.grants.iter().map(|grant| grant.permissions).any(|rule| {
        rule.targets.reaches(group, resource)
            && rule.targets.names.is_empty()
            && ["create", "update", "patch"].into_iter().any(|verb| rule.has_verb(verb))
    })
}

fn is_built_in_within(
    role: &RoleTemplate,
    own_role: &RoleTemplate,
    own_level: Level,
    check: &Check<'_>,
) -> bool {
    let settings = check.settings;
    settings.is_built_in(&role.metadata)
        && settings.is_built_in(&own_role.metadata)
        && settings.level_of(&role.metadata).parse().is_ok_and(|level| own_level.includes(level))
}

/// Returns true if `held` grants everything that `role` does. The levels may differ: the places were compared already.
fn covers(mut held: Resolution<'_>, role: &RoleTemplate, check: &Check<'_>) -> bool {
    let mut wanted = resolve(role, check);
    place_custom_rules(&mut held);
    place_custom_rules(&mut wanted);
    (held.level, wanted.level) = ("", "");
    let cluster_wide = held.grants.iter().filter(|grant| grant.place.includes(Place::Scope(&CLUSTER_WIDE)));
    let cluster_wide = Vec::from_iter(cluster_wide.map(|grant| grant.permissions));
    let flow = rbac::gain(&held, &wanted, &cluster_wide, check.budget, |gain| {
        let is_beyond = matches!(gain, Gain::Permission(..)) || is_unknown(&gain, role, &wanted, check);
        if is_beyond { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    flow.is_continue()
}

static CLUSTER_WIDE: Choice<AggregationScope> = Choice::Known(AggregationScope::Cluster);
static IN_NAMESPACES: Choice<AggregationScope> = Choice::Known(AggregationScope::BusinessNs);

/// `customRules` apply wherever the role is bound. This turns that into a scope, to compare roles of two levels.
fn place_custom_rules(resolution: &mut Resolution<'_>) {
    let is_namespaced = matches!(resolution.level.parse(), Ok(Level::Project | Level::Namespace));
    let scope = if is_namespaced { &IN_NAMESPACES } else { &CLUSTER_WIDE };
    for grant in resolution.grants.iter_mut().filter(|grant| grant.place == Place::Level) {
        grant.place = Place::Scope(scope);
    }
}
