//! Whether a requester's own UserBindings let them hand out a role.
//!
//! Holding all that a role grants cannot be required: the built-in namespace admin hands out the developer role
//! every day, and does not hold all of it.

use std::ops::ControlFlow;

use foldhash::HashMap;

use super::gain::first_outside;
use super::rights::unknown_part;
use super::role_lookup;
use crate::model::{
    AggregationScope, BindingPlace, BindingSubject, Choice, Kind, Level, RoleTemplate, User, UserBinding,
    labels, user_hash,
};
use crate::rbac::{self, Gain, Grant, Place, Resolution};
use crate::rules::role::resolve;
use crate::rules::{Check, LiveQuery, Lookup, Requester};
use crate::text::Quoted;

/// The cost of looking at one of the requester's bindings, and at each of its subjects and places.
const BINDING_COST: usize = 30;

static CLUSTER_WIDE: Choice<AggregationScope> = Choice::Known(AggregationScope::Cluster);
static IN_NAMESPACES: Choice<AggregationScope> = Choice::Known(AggregationScope::BusinessNs);

/// What one of the requester's own roles allows.
#[derive(Clone, Copy, PartialEq)]
enum Authority {
    /// It may not write UserBindings.
    None,
    /// It may write them, but it does not include the role that is handed out.
    OtherRoles,
    /// It may hand out that role, in the places where it applies.
    ThisRole,
}

/// Looks for a UserBinding of the requester that lets them hand out `role` in `places`, or says why none does.
pub(super) fn may_delegate(
    role: &RoleTemplate,
    places: &[BindingPlace<'_>],
    requester: &Requester<'_>,
    check: &Check<'_>,
    basis: &mut Vec<LiveQuery>,
) -> Result<(), String> {
    let (hash, mut authorities, mut obstacle) = (user_hash(&requester.user.name), HashMap::default(), None);
    for own in own_bindings(requester, &hash) {
        let Some(own_role) = own.roles().next().and_then(|name| requester.catalog.roles()?.get(name)) else {
            continue;
        };
        let Ok(own_level) = check.settings.level_of(&own_role.metadata).parse::<Level>() else { continue };
        let authority = *authorities
            .entry(own_role.name())
            .or_insert_with(|| authority(own_role, own_level, role, requester, check));
        let reached =
            if authority == Authority::None { Vec::new() } else { own.certain_places(Some(own_level)) };
        if !check.budget.spend(BINDING_COST * (1 + own.spec.subjects.len() + reached.len())) {
            break;
        }
        match (authority, first_outside(&reached, places, check.budget)) {
            (Authority::None, _) => {}
            (Authority::ThisRole, None) => return Ok(()),
            // A binding that applies in the right place explains more than one that does not.
            (_, None) => obstacle = Some((own_role.name(), None)),
            (_, outside) => obstacle = obstacle.or(Some((own_role.name(), outside))),
        }
    }
    let Some((own_role, outside)) = obstacle else {
        return Err("none of their UserBindings has a role that may write UserBindings".into());
    };
    basis.extend(role_lookup(own_role).map(LiveQuery::from));
    let cause = outside.map_or("include it".into(), |place| format!("apply {place}"));
    Err(format!("their own role {} does not {cause}", Quoted(own_role)))
}

/// The bindings that certainly give the requester a role. `hash` is the MD5 of their name.
fn own_bindings<'a>(
    requester: &Requester<'a>,
    hash: &'a str,
) -> impl Iterator<Item = &'a UserBinding> + use<'a> {
    let (User { name, groups }, bindings) = (requester.user, requester.catalog.user_bindings());
    let themselves =
        [BindingSubject::User(name), BindingSubject::ServiceAccount(name), BindingSubject::HashedUser(hash)];
    let subjects = themselves.into_iter().chain(groups.iter().map(|group| BindingSubject::Group(group)));
    let naming =
        subjects.flat_map(move |subject| bindings.into_iter().flat_map(move |all| all.giving_to(subject)));
    naming.filter(|binding| binding.is_in_force())
}

/// The live reads that find the bindings of `user`. They leave out only those that are labelled for another user.
pub(super) fn own_bindings_lookups(user: &User) -> impl Iterator<Item = Lookup> {
    let selectors =
        [format!("{} in ({},)", labels::USER, user_hash(&user.name)), format!("!{}", labels::USER)];
    selectors.into_iter().map(|selector| Lookup::labelled(Kind::UserBinding, &selector))
}

fn authority(
    own_role: &RoleTemplate,
    own_level: Level,
    role: &RoleTemplate,
    requester: &Requester<'_>,
    check: &Check<'_>,
) -> Authority {
    let settings = check.settings;
    let mut held = rbac::resolve(own_role, settings.default_level(), requester.catalog, check.budget);
    held.grants.retain(|grant| grant.defects.is_empty());
    place_custom_rules(&mut held);
    let is_built_in_within = settings.is_built_in(&role.metadata)
        && settings.is_built_in(&own_role.metadata)
        && settings.level_of(&role.metadata).parse().is_ok_and(|level| own_level.includes(level));
    if !held.grants.iter().any(writes_bindings) {
        Authority::None
    } else if is_built_in_within || covers(held, role, check) {
        Authority::ThisRole
    } else {
        Authority::OtherRoles
    }
}

fn writes_bindings(grant: &Grant<'_>) -> bool {
    let (rule, kind) = (grant.permissions, Kind::UserBinding);
    // UserBindings are in no namespace, so a wildcard that applies inside namespaces does not reach them.
    let is_meant = || {
        rule.targets.resources.iter().any(|it| it == kind.plural())
            || Place::Scope(&CLUSTER_WIDE).includes(grant.place)
    };
    rule.targets.reaches(kind.group(), kind.plural())
        && rule.targets.names.is_empty()
        && ["create", "update", "patch"].into_iter().any(|verb| rule.has_verb(verb))
        && is_meant()
}

/// Returns true if `held` grants everything that `role` does. The levels may differ, because places are compared apart.
fn covers(mut held: Resolution<'_>, role: &RoleTemplate, check: &Check<'_>) -> bool {
    let mut wanted = resolve(role, check);
    place_custom_rules(&mut wanted);
    (held.level, wanted.level) = ("", "");
    let is_partly_unknown = unknown_part(role, &wanted, check.settings).is_some();
    // What is unknown today is covered only if their own role has the same references and selectors.
    let shares_entries = role.is_well_formed() && !check.settings.has_built_in_name(&role.metadata);
    let cluster_wide = held.grants.iter().filter(|grant| grant.place.includes(Place::Scope(&CLUSTER_WIDE)));
    let cluster_wide = Vec::from_iter(cluster_wide.map(|grant| grant.permissions));
    let flow = rbac::gain(&held, &wanted, &cluster_wide, check.budget, |gain| {
        if is_partly_unknown || matches!(gain, Gain::Permission(..)) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    flow.is_continue() && (shares_entries || !is_partly_unknown)
}

/// `customRules` apply wherever the role is bound. This turns that into a scope, to compare roles of two levels.
fn place_custom_rules(resolution: &mut Resolution<'_>) {
    let is_namespaced = matches!(resolution.level.parse(), Ok(Level::Project | Level::Namespace));
    let scope = if is_namespaced { &IN_NAMESPACES } else { &CLUSTER_WIDE };
    for grant in resolution.grants.iter_mut().filter(|grant| grant.place == Place::Level) {
        grant.place = Place::Scope(scope);
    }
}
