//! Changes that give nothing to anybody in the files, but that objects outside the files are likely to pass on.
//!
//! These are listed only when no catalog was given.

use foldhash::HashSet;

use super::{Diff, States, cluster_roles};
use crate::model::{ClusterRole, ClusterRoleBody, Effect, FunctionResource, FunctionSpec, Kind, PolicySpec};
use crate::preview::role::{Section, excess};
use crate::preview::{Unanswerable, budget, require_well_formed, spend};
use crate::rbac::Resolution;
use crate::text::{Quoted, Text};
use crate::visibility::Topic;

const ADVICE: &str = "give --catalog or --cluster";

pub(super) fn list(states: &States, diff: &mut Diff) {
    let roles = diff.roles.iter().chain(&diff.cluster_roles);
    let through = roles.flat_map(|role| Section::rows(&role.gained)).filter_map(|row| row.through.clone());
    let bound = diff.cluster_roles.iter().filter(|role| role.may_gain()).filter_map(|role| role.new.clone());
    let shown = HashSet::<Text>::from_iter(through.chain(bound));

    // Built-in roles refer to "*", so every FunctionResource is in use, even a new one.
    let functions =
        states.edits::<FunctionSpec>().map(|edit| (edit.object, function_widens(edit.old, edit.new)));
    let cluster_roles = states
        .edits::<ClusterRoleBody>()
        .map(|edit| (edit.object, cluster_role_widens(edit.old, edit.new, states)));
    for (object, widens) in functions.chain(cluster_roles).filter(|(object, _)| !shown.contains(&object.id)) {
        match widens {
            Ok(false) => {}
            Ok(true) => diff.give_up(
                object,
                format_args!(
                    "it grants more than before, and objects outside these files may use it; {ADVICE}"
                ),
            ),
            Err(cause) => diff.give_up(object, cause),
        }
    }

    for edit in states.edits::<PolicySpec>() {
        let Some(deny) = edit.old.filter(|old| old.spec.is(Effect::Deny)) else { continue };
        let has_allows = (states.after.policies())
            .is_some_and(|all| all.highest_priority(&deny.metadata.namespace, Effect::Allow).is_some());
        if !has_allows && edit.new.is_none_or(|new| new.spec != deny.spec) {
            diff.give_up(
                edit.object,
                format_args!("this Deny is changed or deleted, and no Allow of its namespace is in these files; {ADVICE}"),
            );
        }
    }

    for edit in states.edits::<PolicySpec>() {
        let Some(policy) = edit.new.filter(|new| new.spec.is(Effect::Allow)) else { continue };
        let is_defined = |name: &str| {
            let mut sources = states.after.metric_sources().into_iter();
            sources.any(|all| all.defining(&policy.metadata.namespace, name).next().is_some())
        };
        let mut types = policy.spec.entries().map(|it| &it.name);
        if let Some(name) =
            types.find(|name| matches!(Topic::of_type(name), Topic::Custom(_)) && !is_defined(name))
            && edit.old.is_none_or(|old| old.spec != policy.spec)
        {
            let name = Quoted(name);
            diff.give_up(
                edit.object,
                format_args!("the MetricSource of the type {name} is not in these files; {ADVICE}"),
            );
        }
    }
}

fn function_widens(
    old: Option<&FunctionResource>,
    new: Option<&FunctionResource>,
) -> Result<bool, Unanswerable> {
    new.map_or(Ok(()), |new| require_well_formed(Kind::FunctionResource, new))?;
    let budget = budget();
    let [old, new] =
        [old, new].map(|it| it.map(|it| Resolution::of_function(it, &budget)).unwrap_or_default());
    spend(&budget, 0)?;
    Ok(!excess(&new, &old)?.sections.is_empty())
}

/// A new ClusterRole is taken to be unused, unless it has a label by which Kubernetes or ACP aggregates it.
fn cluster_role_widens(
    old: Option<&ClusterRole>,
    new: Option<&ClusterRole>,
    states: &States,
) -> Result<bool, Unanswerable> {
    let Some(role) = new else { return Ok(false) };
    let is_newly_offered = role.metadata.labels().any(|(key, value)| {
        key.contains("/aggregate-to-") && old.is_none_or(|old| old.metadata.label(key) != Some(value))
    });
    if old.is_none() && !is_newly_offered {
        return Ok(false);
    }
    Ok(cluster_roles::compare_versions(old.filter(|_| !is_newly_offered), new, states)?.may_gain())
}
