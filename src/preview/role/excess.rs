//! What one role has and another does not, laid out for reading.

use std::ops::ControlFlow;

use super::listing::{Listing, PERMISSION_COST, Section};
use crate::preview::{Unanswerable, budget, spend};
use crate::rbac::{Entry, Gain, Resolution, gain};

/// The result of [`gain`], sorted by its kinds.
#[derive(Debug, Default)]
pub(in crate::preview) struct Excess {
    /// The permissions.
    pub sections: Vec<Section>,
    /// The positions in `rules` of the references that are new, or have a new verb.
    pub references: Vec<usize>,
    /// The selectors that can match more ClusterRoles.
    pub selectors: Vec<Entry>,
}

/// Lists what `role` has and `other` does not.
pub(in crate::preview) fn excess(role: &Resolution, other: &Resolution) -> Result<Excess, Unanswerable> {
    let (budget, mut excess, mut permissions) = (budget(), Excess::default(), Vec::new());
    // It stops early only when the budget runs out, which is checked below.
    let _ = gain(other, role, &[], &budget, |gain| {
        match gain {
            Gain::Permission(grant, permission) => permissions.push((grant, permission)),
            Gain::Reference(index) => excess.references.push(index),
            Gain::Selector(entry) => excess.selectors.push(entry),
        }
        if budget.spend(PERMISSION_COST) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    spend(&budget, 0)?;
    let mut listing = Listing::new(role.level, &budget);
    for of_grant in permissions.chunk_by(|left, right| std::ptr::eq(left.0, right.0)) {
        if let Some((grant, _)) = of_grant.first() {
            listing.add(grant, of_grant.iter().map(|(_, permission)| permission.clone()))?;
        }
    }
    Ok(Excess { sections: listing.into_sections(), ..excess })
}
