//! What a RoleTemplate grants, what a change to it gains and loses, and a smaller copy of it.

mod diff;
mod listing;
mod show;
mod target;
mod trim;

pub use self::diff::{Diff, diff};
pub use self::listing::{Row, Scope, Section};
pub use self::show::{Can, Shown, can, show};
pub use self::target::require_no_typo;
pub use self::trim::{Change, RoleManifest, TrimError, TrimOptions, Trimmed, trim};
use super::{Unanswerable, require_well_formed, spend};
use crate::budget::Budget;
use crate::catalog::Catalog;
use crate::model::{Kind, Level, RoleTemplate};
use crate::rbac::{Resolution, Through, resolve};
pub use crate::rbac::{UnknownResource, parse_target, spell_target};
use crate::text::Text;

/// A role with everything that it grants.
#[derive(Clone, Debug)]
pub struct Resolved<'a> {
    role: &'a RoleTemplate,
    catalog: &'a Catalog,
    resolution: Resolution<'a>,
    /// The references that name no FunctionResource.
    unresolved: Vec<&'a Text>,
}

impl<'a> Resolved<'a> {
    /// Resolves `role`, provided that `catalog` is fit to tell what it grants.
    pub fn new(role: &'a RoleTemplate, catalog: &'a Catalog) -> Result<Self, Unanswerable> {
        require_well_formed(Kind::RoleTemplate, role)?;
        for (kind, entries) in [
            (Kind::FunctionResource, role.spec.references.len()),
            (Kind::ClusterRole, role.spec.aggregation_rules.len()),
        ] {
            if entries > 0 && catalog.count(kind) == 0 {
                return Err(Unanswerable::NoneInCatalog(kind));
            }
        }
        // Grants stay in memory, so they get less than the rest of a preview.
        let budget = Budget::of(5 * Budget::REVIEW);
        let resolution = resolve(role, Level::Namespace.into(), catalog, &budget);
        spend(&budget, 0)?;
        for of_one_object in
            resolution.grants.chunk_by(|left, right| left.through.name() == right.through.name())
        {
            match of_one_object.first().map(|grant| grant.through) {
                Some(Through::Function(function)) => require_well_formed(Kind::FunctionResource, function)?,
                Some(Through::ClusterRole(role)) => require_well_formed(Kind::ClusterRole, role)?,
                _ => {}
            }
        }
        let unresolved = resolution.unresolved.iter().filter_map(|index| role.spec.references.get(*index));
        let unresolved = unresolved.map(|reference| &reference.name).collect();
        Ok(Self { role, catalog, resolution, unresolved })
    }

    fn level(&self) -> &'a str {
        self.resolution.level
    }

    fn unresolved(&self) -> Vec<Text> {
        self.unresolved.iter().copied().cloned().collect()
    }
}
