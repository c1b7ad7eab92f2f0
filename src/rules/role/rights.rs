//! What an unprivileged requester may not do to a role.
//!
//! Kubernetes checks only the controller that compiles a role, so this is the only check on its author.

use super::references::NAME_FIELD;
use super::{OFFICIAL_LABEL, resolve};
use crate::model::{Kind, Path, RoleTemplate, labels};
use crate::rbac::{Defects, Entry, Gain};
use crate::rules::settings::is_official;
use crate::rules::{Check, Lookup, Requester, Rule};
use crate::text::Quoted;

pub(super) fn check(
    old: Option<&RoleTemplate>,
    new: Option<&RoleTemplate>,
    requester: &Requester<'_>,
    check: &mut Check<'_>,
) {
    check_built_in(old, new, requester, check);
    if let Some(new) = new.filter(|_| check.runs(Rule::PrivilegeEscalation)) {
        check_gain(old, new, requester, check);
    }
}

fn check_built_in(
    old: Option<&RoleTemplate>,
    new: Option<&RoleTemplate>,
    requester: &Requester<'_>,
    check: &mut Check<'_>,
) {
    let is_marked = |role: Option<&RoleTemplate>| role.is_some_and(|role| is_official(&role.metadata));
    if [old, new].into_iter().flatten().any(|role| check.settings.is_built_in(&role.metadata)) {
        let deed = match (old, new) {
            (None, _) => "create a built-in role",
            (_, None) => "delete a built-in role",
            _ => "change a built-in role",
        };
        requester.refuse(Rule::BuiltInProtected, Path::NAME, deed, check);
    } else if is_marked(new) && !is_marked(old) {
        requester.refuse(Rule::BuiltInProtected, OFFICIAL_LABEL, "label a role as official", check);
    }
}

fn check_gain(
    old: Option<&RoleTemplate>,
    new: &RoleTemplate,
    requester: &Requester<'_>,
    check: &mut Check<'_>,
) {
    let (mut before, mut after) =
        (old.map(|old| resolve(old, check)).unwrap_or_default(), resolve(new, check));
    // Removing an invalid rule is the way to fix a role, so it must not need the rights of all the valid ones.
    before.overlook(Defects::BESIDE_INVALID_RULE);
    // A wider selector is refused as a whole, whatever it picks up today.
    after.grants.retain(|grant| !matches!(grant.entry, Entry::Selector { .. }));

    let missing = requester.missing(&before, &after, check.budget, |gain| match gain {
        Gain::Selector(entry) => {
            let deed = "add or widen a selector, or put one into force by fixing the role, because it can match \
                        ClusterRoles that are created later";
            requester.refuse(Rule::PrivilegeEscalation, entry, deed, check);
        }
        Gain::Reference(index) => check_reference(new, index, requester, check),
        Gain::Permission(..) => {}
    });
    requester.report_added(&missing, check);
}

fn check_reference(role: &RoleTemplate, index: usize, requester: &Requester<'_>, check: &mut Check<'_>) {
    let Some(name) = role.spec.references.get(index).map(|reference| &reference.name) else { return };
    check.relies_on(Rule::PrivilegeEscalation, Lookup::all(Kind::FunctionResource));
    // No FunctionResource is named `*`, which is right here: it includes those that are created later.
    if check
        .catalog
        .function_resources()
        .is_none_or(|functions| functions.get(name).is_none_or(|it| !it.is_well_formed()))
    {
        let deed = format_args!(
            "add or widen a reference to {}, because what it will grant is unknown",
            Quoted(name)
        );
        requester
            .refuse(
                Rule::PrivilegeEscalation,
                Path::SPEC.entry("rules", index).field(NAME_FIELD),
                deed,
                check,
            )
            .resting_on(labels::is_object_name(name).then(|| Lookup::named(Kind::FunctionResource, name)));
    }
}
