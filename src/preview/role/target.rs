//! Resources as people write them: `secrets`, `pods/log`, `deployments.apps`, `/healthz`.

use crate::rbac::Target;
use crate::text::{Dictionary, Quoted};

/// Kubernetes adds no more to the core group. Any other name without a group is a slip, and "no" would
/// be a dangerous answer to it.
const CORE_RESOURCES: &str = "* bindings componentstatuses configmaps endpoints events limitranges namespaces \
    nodes persistentvolumeclaims persistentvolumes pods podtemplates replicationcontrollers resourcequotas \
    secrets serviceaccounts services";

/// A name that is not of the core group and does not say of which it is.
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
    let parent = plural.split('/').next().unwrap_or(plural);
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
