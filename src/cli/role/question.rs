//! The VERB and RESOURCE of a question.

use anyhow::ensure;

use crate::rbac::{Permission, Target, intended_verb, parse_target};
use crate::text::{Quoted, Text};

/// Refuses a question with a typo in it, because the answer "no" would be misleading.
pub(super) fn permission(
    verb: &str,
    resource: &str,
    resource_name: Option<Text>,
) -> anyhow::Result<Permission> {
    let meant = intended_verb(verb);
    ensure!(meant.0.is_none_or(|meant| meant == verb), "{} is not a verb{meant}", Quoted(verb));
    let mut target = parse_target(resource)?;
    match &mut target {
        Target::Resource { name, .. } => *name = resource_name,
        Target::Url(_) => ensure!(resource_name.is_none(), "a URL takes no --resource-name"),
    }
    Ok(Permission { target, verb: verb.into() })
}
