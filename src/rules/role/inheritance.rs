//! Whether an update of a role gains anything through a fault that the stored role has too.

use std::cell::LazyCell;
use std::ops::ControlFlow;

use foldhash::HashSet;

use super::dangers::find_dangers;
use super::grants::reads_secrets;
use super::resolve_both;
use crate::model::{PolicyRule, RoleSpec};
use crate::rbac::{self, Entry, Gain, Permissions};
use crate::rules::{Comparison, Fault, Rule};

/// The cost of sorting one gained permission into the faults that it belongs to.
const SORTING_COST: usize = 50;

/// The rules whose faults something is gained through, each with its entry if the fault is about one entry.
type Gaining = HashSet<(Rule, Option<Entry>)>;

pub(super) fn tolerance<'a>(comparison: Comparison<'a, RoleSpec>) -> impl FnMut(&Fault, bool) -> bool + 'a {
    let gaining = LazyCell::new(move || gaining(comparison));
    move |fault: &Fault, was_stored| {
        was_stored
            && [None, Entry::around(&fault.path)].into_iter().all(|it| !gaining.contains(&(fault.rule, it)))
    }
}

fn gaining(comparison: Comparison<'_, RoleSpec>) -> Gaining {
    let ([old, new], budget) = (resolve_both(comparison), comparison.budget);
    let bans = comparison.settings.forbidden_permissions.iter();
    let bans = Vec::from_iter(bans.filter(|ban| ban.applies_to(comparison.new.name())));
    let mut gaining = Gaining::default();
    let _ = rbac::gain(&old, &new, &[], budget, |gain| {
        let entry = gain.entry();
        match entry {
            Entry::Rule(_) => gaining.extend([
                (Rule::ForbiddenReference, Some(entry)),
                (Rule::RetiredMethod, None),
                (Rule::RulesAggregationConflict, None),
            ]),
            Entry::CustomRule(_) => gaining.extend([(Rule::InvalidCustomRule, Some(entry))]),
            Entry::Selector { .. } => gaining.extend([
                (Rule::SelectorMatchesEverything, Some(entry)),
                (Rule::InvalidSelector, Some(entry)),
                (Rule::RulesAggregationConflict, None),
            ]),
        }
        if let Gain::Permission(grant, permission) = gain {
            let gained = PolicyRule::from(permission);
            let gained = Permissions::from(&gained);
            let is_banned = bans.iter().any(|ban| ban.first_granted(gained).is_some());
            gaining.extend(
                grant.permissions.targets.is_everything().then_some((Rule::WildcardGrant, Some(entry))),
            );
            gaining.extend(is_banned.then_some((Rule::ForbiddenPermission, Some(entry))));
            gaining.extend(reads_secrets(gained).then_some((Rule::ReadOnlySecrets, None)));
            find_dangers(gained, |_| gaining.extend([(Rule::DangerousPermission, None)]));
        }
        if budget.spend(SORTING_COST) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    gaining
}
