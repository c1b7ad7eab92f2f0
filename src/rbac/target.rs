//! Verbs and resources as people write them: `secrets`, `pods/log`, `deployments.apps`, `/healthz`.

use strum::VariantNames;

use super::Target;
use crate::model::Verb;
use crate::text::{Dictionary, Quoted, Suggestion, within_edits};

/// Kubernetes adds no more resources to the core group. Any other name without a group is a mistake, and "no"
/// would be a dangerous answer to a question about it.
const CORE_RESOURCES: &str = "* bindings componentstatuses configmaps endpoints events limitranges namespaces \
    nodes persistentvolumeclaims persistentvolumes pods podtemplates replicationcontrollers resourcequotas \
    secrets serviceaccounts services";

/// A name that does not seem to be the name of any resource.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct UnknownResource(pub(crate) String);

/// Reads `RESOURCE[.GROUP][/SUBRESOURCE]`, or a URL.
pub fn parse_target(text: &str) -> Result<Target, UnknownResource> {
    if text.starts_with('/') {
        return Ok(Target::Url(text.into()));
    }
    let (plural, group) = text.split_once('.').unwrap_or((text, ""));
    let (group, subresource) = group.split_at(group.find('/').unwrap_or(group.len()));
    let parent = parent_resource(plural);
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

/// Returns `pods` for `pods/log`.
pub(crate) fn parent_resource(resource: &str) -> &str {
    resource.split('/').next().unwrap_or(resource)
}

/// Writes a target as [`parse_target`] reads it, without the name of an object. The text is not escaped.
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

/// The usual verb that `written` is, apart from its case or one typo.
pub fn intended_verb(written: &str) -> Suggestion<'static> {
    // Any single character is one edit away from `*`, but it is hardly meant as `*`.
    let is_plausible = |verb: &&str| *verb != "*" || written.contains('*');
    let mut verbs = Verb::VARIANTS.iter().copied().filter(is_plausible);
    Suggestion(verbs.find(|verb| within_edits(written, verb, 1)))
}
