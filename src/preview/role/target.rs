//! Resources as people write them: `secrets`, `pods/log`, `deployments.apps`, `/healthz`.

use super::Resolved;
use crate::catalog::Table;
use crate::model::Targets;
use crate::rbac::Target;
use crate::text::{Dictionary, Quoted, Suggestion, within_edits};

/// Kubernetes adds no more to the core group. Any other name without a group is a slip, and "no" would
/// be a dangerous answer to it.
const CORE_RESOURCES: &str = "* bindings componentstatuses configmaps endpoints events limitranges namespaces \
    nodes persistentvolumeclaims persistentvolumes pods podtemplates replicationcontrollers resourcequotas \
    secrets serviceaccounts services";

/// A name that is no resource's, as far as can be told.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct UnknownResource(String);

/// Reads `RESOURCE[.GROUP][/SUBRESOURCE]`, or a URL.
pub fn parse_target(text: &str) -> Result<Target, UnknownResource> {
    if text.starts_with('/') {
        return Ok(Target::Url(text.into()));
    }
    let (plural, group) = text.split_once('.').unwrap_or((text, ""));
    let (group, subresource) = group.split_at(group.find('/').unwrap_or(group.len()));
    let parent = parent(plural);
    if group.is_empty() && !CORE_RESOURCES.split(' ').any(|core| core == parent) {
        let core = Dictionary::from_iter(CORE_RESOURCES.split(' '));
        let advice = core.nearest(parent).or("add its group, as in deployments.apps");
        return Err(UnknownResource(format!("{} is not a core resource{advice}", Quoted(parent))));
    }
    Ok(Target::Resource {
        group: group.into(),
        resource: format!("{plural}{subresource}").into(),
        name: None,
    })
}

/// Refuses a target that nothing in the catalog names, if it is a typo away from one that `role` grants.
pub fn require_no_typo(role: &Resolved, target: &Target) -> Result<(), UnknownResource> {
    let Target::Resource { group, resource, .. } = target else { return Ok(()) };
    let names_it = |targets: &Targets| {
        targets.groups.contains(group) && targets.resources.iter().any(|it| parent(it) == parent(resource))
    };
    let granted = role.grants.iter().map(|grant| grant.permissions.targets);
    let functions = role.catalog.function_resources().into_iter().flat_map(Table::iter);
    let cluster_roles = role.catalog.cluster_roles().into_iter().flat_map(Table::iter);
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

/// `pods` for `pods/log`.
fn parent(resource: &str) -> &str {
    resource.split('/').next().unwrap_or(resource)
}

/// Writes a target as [`parse_target`] reads it, less the name of an object. The text is not escaped.
pub fn spell_target(target: &Target) -> String {
    match target {
        Target::Url(url) => url.to_string(),
        Target::Resource { group, resource, .. } if group.is_empty() => resource.to_string(),
        Target::Resource { group, resource, .. } => {
            let (plural, subresource) = resource.split_at(resource.find('/').unwrap_or(resource.len()));
            format!("{plural}.{group}{subresource}")
        }
    }
}
