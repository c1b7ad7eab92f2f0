//! What a RoleTemplate grants and to whom, and new manifests that are made from it.

mod cluster_role;
mod excess;
mod holders;
mod listing;
mod manifest;
mod metadata;
mod migrate;
mod own_label;
mod show;
mod target;
mod trim;
mod who_can;

pub(super) use self::cluster_role::AsTemplate;
pub(super) use self::excess::excess;
pub(super) use self::holders::holders;
pub use self::holders::{BindingKind, Holder, HolderKind};
pub use self::listing::{PermissionRow, ScopeFields, Section};
pub use self::manifest::{Adjustment, RoleManifest};
pub use self::migrate::{LimitedRules, MigrateError, MigrateOptions, Migrated, migrate};
pub(super) use self::own_label::requires_own_label;
pub use self::show::{Can, RoleOverview, can, show};
pub use self::target::require_no_typo;
pub use self::trim::{TrimError, TrimOptions, Trimmed, trim};
pub use self::who_can::{Permitted, PlaceFilter, WhoCan, WhoCanError, who_can};
use super::{Unanswerable, require_well_formed, spend};
use crate::budget::Budget;
use crate::catalog::Catalog;
use crate::model::{Kind, RoleTemplate};
use crate::rbac::{Resolution, Through, resolve};
pub use crate::rbac::{UnknownResource, parse_target, spell_target};
use crate::text::Text;

/// Grants stay in memory, so resolving a role gets fewer steps than the rest of a preview.
const RESOLVING_STEPS: u64 = 5 * Budget::REVIEW;

/// A role with everything that it grants.
#[derive(Clone, Debug)]
pub struct Resolved<'a> {
    pub(super) role: &'a RoleTemplate,
    pub(super) catalog: &'a Catalog,
    pub(super) resolution: Resolution<'a>,
}

impl<'a> Resolved<'a> {
    /// Resolves `role`. It is an error if `catalog` has none of the objects that the role needs.
    pub fn new(
        role: &'a RoleTemplate,
        default_level: &'a str,
        catalog: &'a Catalog,
    ) -> Result<Self, Unanswerable> {
        let resolved = Self::as_far_as_known(role, default_level, catalog)?;
        require_lookups(role, catalog).map(|()| resolved)
    }

    /// Resolves `role` with whatever `catalog` holds.
    pub(super) fn as_far_as_known(
        role: &'a RoleTemplate,
        default_level: &'a str,
        catalog: &'a Catalog,
    ) -> Result<Self, Unanswerable> {
        require_well_formed(Kind::RoleTemplate, role)?;
        let budget = Budget::of(RESOLVING_STEPS);
        let resolution = resolve(role, default_level, catalog, &budget);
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
        Ok(Self { role, catalog, resolution })
    }

    fn level(&self) -> &'a str {
        self.resolution.level
    }

    /// The references that name no FunctionResource.
    fn unresolved(&self) -> Vec<Text> {
        let references =
            self.resolution.unresolved.iter().filter_map(|index| self.role.spec.references.get(*index));
        references.map(|reference| reference.name.clone()).collect()
    }
}

/// Returns an error if `role` would seem to grant nothing only because `catalog` lacks a whole kind.
pub(super) fn require_lookups(role: &RoleTemplate, catalog: &Catalog) -> Result<(), Unanswerable> {
    let needed = [
        (Kind::FunctionResource, role.spec.references.len()),
        (Kind::ClusterRole, role.spec.aggregation_rules.len()),
    ];
    let lacking = needed.into_iter().find(|(kind, entries)| *entries > 0 && catalog.count(*kind) == 0);
    lacking.map_or(Ok(()), |(kind, _)| Err(Unanswerable::NoneInCatalog(kind)))
}
