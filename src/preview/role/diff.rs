//! The permissions that a change to a role gains and loses.

use std::ops::ControlFlow;

use serde::Serialize;

use super::Resolved;
use super::listing::{Listing, Section};
use crate::preview::{Unanswerable, budget, spend};
use crate::rbac::{Gain, Resolution, gain};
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
    let (budget, nothing) = (budget(), Resolution::default());
    let mut gained = Vec::new();
    let _ = gain(other.map_or(&nothing, |it| &it.resolution), &role.resolution, &[], &budget, |gain| {
        if let Gain::Permission(grant, permission) = gain {
            gained.push((grant, permission));
        }
        if budget.spend(20) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    let mut listing = Listing::new(role.level(), &budget);
    for of_grant in gained.chunk_by(|left, right| std::ptr::eq(left.0, right.0)) {
        if let Some((grant, _)) = of_grant.first() {
            listing.add(grant, of_grant.iter().map(|(_, permission)| permission.clone()))?;
        }
    }
    spend(&budget, 0)?;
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
    let (nothing, mut widened) = (Resolution::default(), Vec::new());
    let _ = gain(old.map_or(&nothing, |it| &it.resolution), &new.resolution, &[], &budget(), |gain| {
        match gain {
            Gain::Reference(index) if new.resolution.unresolved.binary_search(&index).is_ok() => {
                widened.extend(new.role.spec.references.get(index));
            }
            Gain::Reference(_) => {}
            Gain::Selector(entry) => {
                notes.push(format!("{entry} is a new selector, which can match ClusterRoles to come"))
            }
            Gain::Permission(..) => return ControlFlow::Break(()),
        }
        ControlFlow::Continue(())
    });
    if !widened.is_empty() {
        let names = Listed::first(10, widened.iter().map(|reference| Quoted(&reference.name)));
        notes.push(format!("new or wider references name no FunctionResource in the catalog: {names}"));
    }
    notes
}
