//! What a change adds to a role. Escalation, inherited faults and diffs all ask this one function.

use std::ops::ControlFlow;

use foldhash::{HashMap, HashSet};

use super::select::Requirements;
use super::{Cover, Defects, Entry, Grant, Permission, Permissions, Resolution};
use crate::budget::{Budget, weight};

/// The cost of putting one string of a rule into a [`Cover`].
const INDEXING_COST: usize = 5;
/// The cost of hashing or comparing a place, for each step of its weight.
const PLACE_COST: usize = 2;

/// Something that the new version of a role has and the old one does not.
#[derive(Clone, Debug)]
pub enum Gain<'r, 'a> {
    /// A permission, and the grant that holds it.
    Permission(&'r Grant<'a>, Permission),
    /// The reference at this position of `rules` is new, or has a new verb.
    ///
    /// Whatever it grants today is reported as permissions. It also grants what its FunctionResource holds later.
    Reference(usize),
    /// This selector can match a ClusterRole that no old selector of its scope can, today or later.
    Selector(Entry),
}

impl Gain<'_, '_> {
    /// The entry of the new version that it comes from.
    pub fn entry(&self) -> Entry {
        match self {
            Self::Permission(grant, _) => grant.entry,
            Self::Reference(index) => Entry::Rule(*index),
            Self::Selector(entry) => *entry,
        }
    }
}

/// Calls `found` with everything that `new` gains over `old`. Swap the two to get what is lost.
///
/// A grant of `old` counts only at the same level, where it applied, and if it was at least as certain to be in
/// force (see [`Defects`]). The rules in `held` count everywhere. The result is `Break` if `found` breaks or the
/// budget runs out.
pub fn gain<'r, 'a>(
    old: &Resolution<'_>,
    new: &'r Resolution<'a>,
    held: &[Permissions<'_>],
    budget: &Budget,
    mut found: impl FnMut(Gain<'r, 'a>) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let nothing = Resolution::default();
    let old = if old.level == new.level { old } else { &nothing };
    wider_references(old, new).try_for_each(|index| found(Gain::Reference(index)))?;
    wider_selectors(old, new, budget).try_for_each(|entry| found(Gain::Selector(entry)))?;
    let changed = changed_grants(&old.grants, &new.grants, budget);
    if !changed.is_empty() {
        uncovered(&old.grants, held, &changed, budget, |grant, it| found(Gain::Permission(grant, it)))?;
    }
    spend(budget, 0)
}

fn wider_references<'r>(old: &'r Resolution<'_>, new: &'r Resolution<'_>) -> impl Iterator<Item = usize> {
    let counted = if new.reference_defects.contains(old.reference_defects) { old.references } else { &[] };
    let mut verbs_of = HashMap::<&str, HashSet<&str>>::default();
    for reference in counted {
        verbs_of.entry(&reference.name).or_default().extend(reference.verbs.iter().map(|verb| verb.as_str()));
    }
    new.references.iter().enumerate().filter_map(move |(index, reference)| {
        let earlier = [reference.name.as_str(), "*"].map(|name| verbs_of.get(name));
        let had =
            |verb: &str| earlier.iter().flatten().any(|verbs| verbs.contains(verb) || verbs.contains("*"));
        reference.verbs.iter().any(|verb| !had(verb)).then_some(index)
    })
}

/// The selectors of `new` that can match a ClusterRole that `old` cannot.
pub(crate) fn wider_selectors<'r>(
    old: &'r Resolution<'_>,
    new: &'r Resolution<'_>,
    budget: &'r Budget,
) -> impl Iterator<Item = Entry> {
    let counted = old.selectors().filter(|_| new.selector_defects.contains(old.selector_defects));
    let affordable = counted.take_while(|(_, place, _)| budget.spend(PLACE_COST * place.weight()));
    // Most selectors are kept as they were, and a lookup settles those. The list keeps the search in a fixed order.
    let earlier = Vec::from_iter(affordable.map(|(_, place, selector)| (place, Requirements::of(selector))));
    let kept = HashSet::from_iter(earlier.iter().cloned());
    new.selectors().filter_map(move |(entry, place, selector)| {
        let wanted =
            budget.spend(PLACE_COST * place.weight()).then(|| (place, Requirements::of(selector)))?;
        let is_within = kept.contains(&wanted)
            || (earlier.iter())
                .take_while(|(_, old)| budget.spend(place.weight() + old.weight()))
                .any(|(old_place, old)| *old_place == place && wanted.1.imply(old));
        (!is_within).then_some(entry)
    })
}

/// Leaves out the grants that are kept as they were or with fewer verbs, which in most updates is nearly all.
fn changed_grants<'r, 'a>(old: &[Grant<'_>], new: &'r [Grant<'a>], budget: &Budget) -> Vec<&'r Grant<'a>> {
    let is_same = |old: &Grant<'_>, new: &Grant<'_>| {
        // Two resolutions against one catalog share the rules of each FunctionResource and ClusterRole.
        std::ptr::eq(old.permissions.targets, new.permissions.targets)
            && old.permissions.verbs == new.permissions.verbs
            && (old.defects, old.place) == (new.defects, new.place)
    };
    let is_affordable =
        |grant: &&Grant<'_>| budget.spend(PLACE_COST * grant.place.weight() + rule_weight(grant.permissions));
    let same_start =
        old.iter().zip(new).take_while(|(old, new)| is_affordable(new) && is_same(old, new)).count();
    let rest = new.iter().skip(same_start);
    if old.is_empty() || same_start == new.len() {
        return rest.collect();
    }
    let mut verbs_on = HashMap::<_, HashSet<&str>>::default();
    for grant in old.iter().skip(same_start).take_while(is_affordable) {
        let verbs = grant.permissions.verbs.iter().map(|verb| verb.as_str());
        verbs_on.entry((grant.place, grant.defects, grant.permissions.targets)).or_default().extend(verbs);
    }
    let is_kept = |grant: &Grant<'_>| {
        verbs_on.get(&(grant.place, grant.defects, grant.permissions.targets)).is_some_and(|verbs| {
            verbs.contains("*") || grant.permissions.verbs.iter().all(|verb| verbs.contains(verb.as_str()))
        })
    };
    rest.take_while(is_affordable).filter(|grant| !is_kept(grant)).collect()
}

fn uncovered<'r, 'a>(
    old: &[Grant<'_>],
    held: &[Permissions<'_>],
    wanted: &[&'r Grant<'a>],
    budget: &Budget,
    mut found: impl FnMut(&'r Grant<'a>, Permission) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let rules = || old.iter().map(|grant| grant.permissions).chain(held.iter().copied());
    rules().try_for_each(|rule| spend(budget, INDEXING_COST * rule_weight(rule)))?;
    let cover = Cover::from_iter(rules());
    let mut usable_for = HashMap::default();
    wanted.iter().try_for_each(|&grant| {
        // What is held counts everywhere, so without old grants the place does not matter.
        let key: Option<(_, Defects)> = old.first().map(|_| (grant.place, grant.defects));
        let place_cost = PLACE_COST * grant.place.weight();
        spend(budget, place_cost)?;
        if !usable_for.contains_key(&key) {
            spend(budget, place_cost * old.len() + held.len())?;
        }
        let counts = |old: &Grant<'_>| old.place.includes(grant.place) && grant.defects.contains(old.defects);
        let usable =
            usable_for.entry(key).or_insert_with(|| cover.select(|index| old.get(index).is_none_or(counts)));
        cover.uncovered(grant.permissions, usable, budget, |permission| found(grant, permission))
    })
}

fn rule_weight(rule: Permissions<'_>) -> usize {
    weight(rule.targets.entries().chain(rule.verbs))
}

pub(super) fn spend(budget: &Budget, steps: usize) -> ControlFlow<()> {
    if budget.spend(steps) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}
