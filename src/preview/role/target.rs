//! Catches a mistyped resource in a question, which would otherwise get a false "no".

use super::Resolved;
use crate::catalog::{Catalog, Table};
use crate::model::Targets;
use crate::rbac::{Target, UnknownResource, parent_resource as parent, spell_target};
use crate::text::{Quoted, Suggestion, within_edits};

/// Refuses a target that nothing in the catalog names, if it is a typo away from one that `role` grants.
pub fn require_no_typo(role: &Resolved, target: &Target) -> Result<(), UnknownResource> {
    let granted = role.resolution.grants.iter().map(|grant| grant.permissions.targets);
    require_no_typo_of(granted, role.catalog, target)
}

/// Does the same for any `granted` targets.
pub(super) fn require_no_typo_of<'a>(
    granted: impl Iterator<Item = &'a Targets> + Clone,
    catalog: &'a Catalog,
    target: &Target,
) -> Result<(), UnknownResource> {
    let Target::Resource { group, resource, .. } = target else { return Ok(()) };
    let names_it = |targets: &Targets| {
        targets.groups.contains(group) && targets.resources.iter().any(|it| parent(it) == parent(resource))
    };
    let functions = catalog.function_resources().into_iter().flat_map(Table::iter);
    let cluster_roles = catalog.cluster_roles().into_iter().flat_map(Table::iter);
    let mut known = (granted.clone())
        .chain(functions.flat_map(|it| &it.spec.rules).map(|rule| &rule.targets))
        .chain(cluster_roles.flat_map(|it| &it.spec.rules).map(|rule| &rule.targets));
    if group.is_empty() || known.any(names_it) {
        return Ok(());
    }
    let meant = granted.filter_map(|targets| {
        let near_group = targets.groups.iter().find(|it| within_edits(group, it, 1))?;
        let near = targets.resources.iter().find(|it| within_edits(parent(resource), parent(it), 1))?;
        Some(format!("{}.{near_group}", parent(near)))
    });
    meant.min().map_or(Ok(()), |meant| {
        let written = spell_target(target);
        Err(UnknownResource(format!(
            "nothing in the catalog names {}{}",
            Quoted(&written),
            Suggestion(Some(&meant))
        )))
    })
}
