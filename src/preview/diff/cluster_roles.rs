//! The permissions that ClusterRoles gain and lose, where a binding gives them to somebody directly.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::{Diff, RoleDiff, States, roles};
use crate::catalog::Catalog;
use crate::model::{ClusterRole, ClusterRoleBody, Kind, ObjectRef};
use crate::preview::role::{AsTemplate, Holder};
use crate::preview::{Unanswerable, budget};
use crate::rbac::select_through_aggregation;

pub(super) fn compare(states: &States, diff: &mut Diff) {
    let edited =
        HashMap::from_iter(states.edits::<ClusterRoleBody>().map(|it| (it.object.id.as_str(), it.object)));
    if edited.is_empty() {
        return;
    }
    let mut bound = BTreeMap::<&str, Vec<Holder>>::new();
    for binding in states.after.cluster_role_bindings().into_iter().flat_map(|all| all.iter()) {
        let holders = binding.spec.principals().map(|it| Holder::of_rbac_binding(binding.name(), it, None));
        bound.entry(binding.spec.role()).or_default().extend(holders);
    }
    for (role, holder) in states.role_bindings {
        bound.entry(role).or_default().push(holder.clone());
    }
    for (name, mut bound_to) in bound.into_iter().filter(|(_, holders)| !holders.is_empty()) {
        let aggregated =
            || [&states.before, &states.after].into_iter().find_map(|it| edit_below(name, it, &edited));
        let Some(cause) = edited.get(name).copied().or_else(aggregated) else { continue };
        bound_to.sort_unstable();
        match compare_one(name, states) {
            Ok(role) if role.is_empty() => {}
            Ok(role) => diff.cluster_roles.push(RoleDiff { bound_to, file: states.file_of(cause), ..role }),
            Err(cause) => diff.give_up(&ObjectRef { kind: Kind::ClusterRole, id: name.into() }, cause),
        }
    }
}

/// One of the `edited` ClusterRoles that the ClusterRole `name` may aggregate.
fn edit_below<'a>(
    name: &str,
    catalog: &Catalog,
    edited: &HashMap<&str, &'a ObjectRef>,
) -> Option<&'a ObjectRef> {
    let (all, budget) = (catalog.cluster_roles()?, budget());
    let selectors = all.get(name)?.spec.selectors().iter();
    let mut selected = selectors.flat_map(|selector| select_through_aggregation(selector, all, &budget));
    let found = selected.find_map(|role| edited.get(role.name()));
    found.or_else(|| edited.values().filter(|_| budget.is_exhausted()).min()).copied()
}

/// Compares the two versions of the ClusterRole `name`, with all that they aggregate.
fn compare_one(name: &str, states: &States) -> Result<RoleDiff, Unanswerable> {
    let [old, new] = [&states.before, &states.after].map(|catalog| catalog.cluster_roles()?.get(name));
    compare_versions(old, new, states)
}

pub(super) fn compare_versions(
    old: Option<&ClusterRole>,
    new: Option<&ClusterRole>,
    states: &States,
) -> Result<RoleDiff, Unanswerable> {
    let (old, new) = (old.map(AsTemplate::new).transpose()?, new.map(AsTemplate::new).transpose()?);
    let old = old.as_ref().map(|role| role.resolve(&states.before)).transpose()?;
    let new = new.as_ref().map(|role| role.resolve(&states.after)).transpose()?;
    let (mut role, _) = roles::compare(old.as_ref(), new.as_ref())?;
    AsTemplate::restore_paths(&mut role.gained);
    AsTemplate::restore_paths(&mut role.lost);
    role.notes.iter_mut().for_each(AsTemplate::restore_path);
    Ok(role)
}
