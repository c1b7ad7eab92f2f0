//! Whether an update of a role gains anything through a fault that the stored role has too.

use std::cell::LazyCell;
use std::ops::ControlFlow;

use foldhash::HashSet;

use super::dangers::find_dangers;
use super::grants::reads_secrets;
use super::resolve_both;
use crate::budget::Budget;
use crate::model::{PolicyRule, RoleSpec};
use crate::rbac::{self, Defects, Entry, Gain, Permissions, Resolution};
use crate::rules::{Comparison, Fault, PermissionBan, Rule};

/// The cost of sorting one gained permission into the faults that it belongs to.
const SORTING_COST: usize = 50;

/// The rules whose faults something is gained through, each with its entry if the fault is about one entry.
type Gaining = HashSet<(Rule, Option<Entry>)>;

pub(super) fn tolerance<'a>(comparison: Comparison<'a, RoleSpec>) -> impl FnMut(&Fault, bool) -> bool + 'a {
    let gaining = LazyCell::new(move || gaining(comparison));
    // For a dependent, one grant can be a warning before the write and a denial after it. Only a gain counts there.
    let is_dependent = comparison.old == comparison.new;
    move |fault: &Fault, was_stored| {
        (was_stored || is_dependent && fault.rule == Rule::WildcardGrant)
            && [None, Entry::around(&fault.path)].into_iter().all(|it| !gaining.contains(&(fault.rule, it)))
    }
}

fn gaining(comparison: Comparison<'_, RoleSpec>) -> Gaining {
    let ([mut old, new], budget) = (resolve_both(comparison), comparison.budget);
    let bans = comparison.settings.forbidden_permissions.iter();
    let bans = Vec::from_iter(bans.filter(|ban| ban.applies_to(comparison.new.name())));
    let mut gaining = Gaining::default();
    for_each_gain(&old, &new, budget, |gain| add_granting_faults(gain, &bans, &mut gaining));
    // Fixing one of several faults in how a role is written may bring entries to life. That is no gain through the others.
    old.overlook(Defects::all());
    for_each_gain(&old, &new, budget, |gain| add_writing_faults(gain.entry(), &mut gaining));
    gaining
}

fn for_each_gain(
    old: &Resolution<'_>,
    new: &Resolution<'_>,
    budget: &Budget,
    mut found: impl FnMut(Gain<'_, '_>),
) {
    let _ = rbac::gain(old, new, &[], budget, |gain| {
        found(gain);
        if budget.spend(SORTING_COST) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
}

/// Adds the faults in what a role grants that `gain` comes through.
fn add_granting_faults(gain: Gain<'_, '_>, bans: &[&PermissionBan], gaining: &mut Gaining) {
    let entry = gain.entry();
    gaining
        .extend([Rule::ForbiddenReference, Rule::SelectorMatchesEverything].map(|rule| (rule, Some(entry))));
    let Gain::Permission(grant, permission) = gain else { return };
    let gained = PolicyRule::from(permission);
    let gained = Permissions::from(&gained);
    let is_banned = bans.iter().any(|ban| ban.first_granted(gained).is_some());
    gaining.extend(grant.permissions.targets.is_everything().then_some((Rule::WildcardGrant, Some(entry))));
    gaining.extend(is_banned.then_some((Rule::ForbiddenPermission, Some(entry))));
    gaining.extend(reads_secrets(gained).then_some((Rule::ReadOnlySecrets, None)));
    find_dangers(gained, entry, |_| gaining.extend([(Rule::DangerousPermission, None)]));
}

/// Adds the faults in how a role is written that a gain at `entry` comes through.
fn add_writing_faults(entry: Entry, gaining: &mut Gaining) {
    const CONFLICT: (Rule, Option<Entry>) = (Rule::RulesAggregationConflict, None);
    match entry {
        Entry::Rule(_) => gaining.extend([(Rule::RetiredMethod, None), CONFLICT]),
        Entry::CustomRule(_) => gaining.extend([(Rule::InvalidCustomRule, Some(entry))]),
        Entry::Selector { .. } => gaining.extend([(Rule::InvalidSelector, Some(entry)), CONFLICT]),
    }
}
