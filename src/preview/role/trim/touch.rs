//! Whether a rule includes a resource that the copy must not have.

use crate::model::Targets;
use crate::preview::role::show::allows_some_objects;
use crate::rbac::{Permission, Permissions, Target};
use crate::text::Text;

const ANY_VERB: &[Text] = &[Text::const_new("*")];

/// The first of `unwanted` that `targets` reach.
pub(super) fn first_reached<'a>(targets: &Targets, unwanted: &'a [Target]) -> Option<&'a Target> {
    unwanted.iter().find(|target| reaches(targets, target))
}

/// Returns true if `targets` include any object of `target`, or any of its subresources.
pub(super) fn reaches(targets: &Targets, target: &Target) -> bool {
    let wanted = Permission { target: target.clone(), verb: "*".into() };
    allows_some_objects(Permissions { targets, verbs: ANY_VERB }, &wanted)
        || matches!(target, Target::Resource { group, resource, .. } if targets.resources.iter().any(|entry| {
            entry.split_once('/').is_some_and(|(parent, _)| parent == resource) && targets.reaches(group, entry)
        }))
}
