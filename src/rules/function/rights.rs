//! What an unprivileged requester may not add to a FunctionResource.

use std::fmt;

use foldhash::HashSet;

use crate::model::{BindCluster, Binding, Choice, ResourceRule};
use crate::rbac::{Permissions, Place};
use crate::rules::requester::Addition;
use crate::rules::{Check, Requester};
use crate::text::Text;

/// Any role may refer to a FunctionResource with the verb `*`, now or later.
static ANY_VERB: [Text; 1] = [Text::const_new("*")];

pub fn check(old: &[ResourceRule], new: &[ResourceRule], requester: &Requester<'_>, check: &mut Check<'_>) {
    let before = Vec::from_iter(old.iter().map(grant_of));
    let unchanged = HashSet::from_iter(before.iter().copied());
    let changed = new.iter().map(grant_of).enumerate().filter(|(_, grant)| !unchanged.contains(grant));
    let additions = Vec::from_iter(changed.map(|(index, (permissions, place))| Addition {
        permissions,
        place,
        path: fmt::from_fn(move |out| write!(out, "spec.rules[{index}]")),
        through: None,
    }));
    requester.check_additions(&before, &additions, check);
}

fn grant_of(rule: &ResourceRule) -> (Permissions<'_>, Place<'_>) {
    (Permissions { targets: &rule.targets, verbs: &ANY_VERB }, Place::Binding(&rule.binding))
}

/// A name for `binding` and for each narrower one that it includes, so that narrowing is no new fault.
pub fn places_of(binding: &Binding) -> impl Iterator<Item = String> {
    let on = |cluster| Binding { cluster: Choice::Known(cluster), ..binding.clone() };
    let narrower = [BindCluster::Global, BindCluster::Business].into_iter().map(on);
    let spelt_anew = binding.cluster.known().map_or_else(|| binding.clone(), on);
    narrower.filter(|other| binding.includes(other)).chain([spelt_anew]).map(|place| format!("{place:?}"))
}
