//! The permissions that a change to a role gains and loses.

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::Resolved;
use super::listing::{Listing, Section};
use crate::preview::{Unanswerable, budget, spend};
use crate::rbac::Cover;
use crate::text::{Listed, Quoted, Text};

/// How two versions of a role differ in what they grant.
#[derive(Clone, Debug, Serialize)]
pub struct Diff {
    /// The old role's name, unless the role is new.
    pub old: Option<Text>,
    /// The new role's name, unless the role is removed.
    pub new: Option<Text>,
    /// What only the new one grants.
    pub gained: Vec<Section>,
    /// What only the old one grants.
    pub lost: Vec<Section>,
    /// Changes that may grant more than the catalog can show.
    pub notes: Vec<String>,
}

impl Diff {
    /// Whether the role exists on both sides and means the same.
    pub fn is_empty(&self) -> bool {
        self.old.is_some() && self.new.is_some() && self.lost.is_empty() && !self.may_gain()
    }

    /// Whether the new role grants more, now or as soon as some other object is created.
    pub fn may_gain(&self) -> bool {
        !self.gained.is_empty() || !self.notes.is_empty()
    }
}

/// Compares two roles, each resolved against its own catalog. `None` is a role that does not exist.
pub fn diff(old: Option<&Resolved>, new: Option<&Resolved>) -> Result<Diff, Unanswerable> {
    let name = |role: &Resolved| role.role.name().into();
    let only_in = |role: Option<&Resolved>, other| role.map_or(Ok(Vec::new()), |role| beyond(role, other));
    Ok(Diff {
        old: old.map(name),
        new: new.map(name),
        gained: only_in(new, old)?,
        lost: only_in(old, new)?,
        notes: new.map(|new| notes(old, new)).unwrap_or_default(),
    })
}

/// What `role` grants and `other` does not. At another level, every permission applies somewhere else.
pub(super) fn beyond(role: &Resolved, other: Option<&Resolved>) -> Result<Vec<Section>, Unanswerable> {
    let held = other.filter(|other| other.level() == role.level()).map_or(&[][..], |other| &other.grants);
    // Most rules are kept as they were or with fewer verbs, and a look-up settles those.
    let mut verbs_on = HashMap::<_, HashSet<&str>>::default();
    for grant in held {
        let verbs = grant.permissions.verbs.iter().map(Text::as_str);
        verbs_on.entry((grant.place, grant.permissions.targets)).or_default().extend(verbs);
    }
    let changed = role.grants.iter().filter(|grant| {
        !verbs_on.get(&(grant.place, grant.permissions.targets)).is_some_and(|verbs| {
            verbs.contains("*") || grant.permissions.verbs.iter().all(|verb| verbs.contains(verb.as_str()))
        })
    });

    let budget = budget();
    let cover = Cover::from_iter(held.iter().map(|grant| grant.permissions));
    let mut applying_at = HashMap::default();
    let mut listing = Listing::new(role.level(), &budget);
    for grant in changed {
        if !applying_at.contains_key(&grant.place) {
            spend(&budget, 3 * held.len())?;
        }
        let among = applying_at.entry(grant.place).or_insert_with(|| {
            cover.select(|index| held.get(index).is_some_and(|it| it.place.includes(grant.place)))
        });
        listing.add_uncovered(grant, &cover, among)?;
    }
    Ok(listing.into_sections())
}

fn notes(old: Option<&Resolved>, new: &Resolved) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(old) = old.filter(|old| old.level() != new.level()) {
        let (from, to) = (Quoted(old.level()), Quoted(new.level()));
        notes.push(format!(
            "the level changes from {from} to {to}, so every permission applies somewhere new"
        ));
    }
    let (old_rules, old_references) =
        old.map_or((&[][..], &[][..]), |old| (&old.role.spec.aggregation_rules, &old.role.spec.references));

    let had =
        HashSet::from_iter(old_references.iter().flat_map(|it| it.verbs.iter().map(|verb| (&it.name, verb))));
    let (unresolved, any_verb) = (HashSet::from_iter(new.unresolved.iter().copied()), Text::from("*"));
    let widened = Vec::from_iter(new.role.spec.references.iter().filter(|it| {
        unresolved.contains(&it.name)
            && !had.contains(&(&it.name, &any_verb))
            && it.verbs.iter().any(|verb| !had.contains(&(&it.name, verb)))
    }));
    if !widened.is_empty() {
        let names = Listed::first(10, widened.iter().map(|reference| Quoted(&reference.name)));
        notes.push(format!("new or wider references name no FunctionResource in the catalog: {names}"));
    }

    let had =
        HashSet::from_iter(old_rules.iter().flat_map(|it| it.selectors.iter().map(|one| (&it.scope, one))));
    for (index, rule) in new.role.spec.aggregation_rules.iter().enumerate() {
        if rule.selectors.iter().any(|selector| !had.contains(&(&rule.scope, selector))) {
            notes.push(format!(
                "spec.aggregationRules[{index}] has a new selector, which can match ClusterRoles to come"
            ));
        }
    }
    notes
}
