//! All that a role grants, or whether it grants one thing.

use serde::Serialize;

use super::Resolved;
use super::holders::{Holder, holders};
use super::listing::{Listing, Section};
use crate::model::{PolicyRule, labels};
use crate::preview::{Unanswerable, budget};
use crate::rbac::{Grant, Permission, Permissions, Target};
use crate::text::Text;

/// A role's effective permissions, and the objects around it.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RoleOverview {
    /// Its name.
    pub role: Text,
    /// Its level.
    pub level: Text,
    /// What it grants.
    pub scopes: Vec<Section>,
    /// References to FunctionResources that the catalog lacks.
    pub unresolved: Vec<Text>,
    /// The ClusterRoles that the platform generated from it.
    pub generated_cluster_roles: Vec<Text>,
    /// The names of the UserBindings that use it.
    pub user_bindings: Vec<Text>,
    /// Whom those bindings give it to, and where.
    pub bound_to: Vec<Holder>,
}

/// Whether a role grants one permission.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Can {
    /// The role's name.
    pub role: Text,
    /// Whether it does, in any scope.
    pub allowed: bool,
    /// The entries that grant it.
    pub scopes: Vec<Section>,
    /// The entries that grant it on some named objects only.
    pub named_only: Vec<Section>,
    /// References to FunctionResources that the catalog lacks.
    pub unresolved: Vec<Text>,
}

/// Lists what `role` grants.
pub fn show(role: &Resolved) -> Result<RoleOverview, Unanswerable> {
    let budget = budget();
    let mut listing = Listing::new(role.level(), &budget);
    role.resolution.grants.iter().try_for_each(|grant| listing.add_each(grant))?;
    let (name, catalog) = (role.role.name(), role.catalog);
    let generated =
        catalog.cluster_roles().into_iter().flat_map(|all| all.labelled(labels::ROLE_RELATIVE, name));
    let bindings = catalog.user_bindings().into_iter().flat_map(|all| all.of_role(name));
    Ok(RoleOverview {
        role: name.into(),
        level: role.level().into(),
        scopes: listing.into_sections(),
        unresolved: role.unresolved(),
        generated_cluster_roles: generated.map(|object| object.name().into()).collect(),
        user_bindings: bindings.map(|object| object.name().into()).collect(),
        bound_to: holders(name, role.level(), catalog, &budget)?,
    })
}

/// Says whether `role` grants `wanted`, and through which entries.
pub fn can(role: &Resolved, wanted: &Permission) -> Result<Can, Unanswerable> {
    let budget = budget();
    let (mut whole, mut named_only) =
        (Listing::new(role.level(), &budget), Listing::new(role.level(), &budget));
    for grant in &role.resolution.grants {
        let Some(rule) = granted_part(grant.permissions, wanted) else { continue };
        let listing = if rule.targets.names.is_empty() || names_an_object(wanted) {
            &mut whole
        } else {
            &mut named_only
        };
        listing.add_each(&Grant { permissions: (&rule).into(), ..*grant })?;
    }
    let scopes = whole.into_sections();
    Ok(Can {
        role: role.role.name().into(),
        allowed: !scopes.is_empty(),
        scopes,
        named_only: named_only.into_sections(),
        unresolved: role.unresolved(),
    })
}

pub(super) fn names_an_object(wanted: &Permission) -> bool {
    matches!(wanted.target, Target::Resource { name: Some(_), .. })
}

/// The part of `wanted` that `held` allows: all of it, or only some named objects.
pub(super) fn granted_part(held: Permissions, wanted: &Permission) -> Option<PolicyRule> {
    // Kubernetes treats a request that names no object as a request for the name "".
    let mut nameless = wanted.clone();
    if let Target::Resource { name, .. } = &mut nameless.target {
        name.get_or_insert_default();
    }
    if held.allows(&nameless) {
        return Some(wanted.clone().into());
    }
    (!names_an_object(wanted) && allows_some_objects(held, wanted)).then(|| {
        let mut part = PolicyRule::from(wanted.clone());
        part.targets.names.clone_from(&held.targets.names);
        part
    })
}

/// Returns true if `held` allows `wanted` on at least some objects, whatever its `resourceNames` are.
pub(super) fn allows_some_objects(held: Permissions, wanted: &Permission) -> bool {
    let mut wanted = wanted.clone();
    if let Target::Resource { name, .. } = &mut wanted.target {
        *name = held.targets.names.first().cloned();
    }
    held.allows(&wanted)
}
