//! Kubernetes' RBAC semantics, and the one resolver from a RoleTemplate to what it grants.

mod cover;
mod gain;
mod grant;
mod permission;
mod resolve;
mod select;
mod target;

pub use cover::{Cover, Selection};
pub(crate) use gain::wider_selectors;
pub use gain::{Gain, gain};
pub use grant::{Defects, Entry, Grant, Place, Through};
pub use permission::{Permission, Target};
pub use resolve::{Resolution, resolve};
pub use select::{Term, select, terms};
pub(crate) use select::{
    is_valid_selector, select_through_aggregation, selecting_roles, selector_errors, selector_query,
};
pub(crate) use target::parent_resource;
pub use target::{UnknownResource, intended_verb, parse_target, spell_target};

use crate::catalog::Catalog;
use crate::model::{PolicyRule, Targets, User};
use crate::text::Text;

/// Some verbs on some targets: a rule, wherever its two halves were written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Permissions<'a> {
    /// What may be acted on.
    pub targets: &'a Targets,
    /// What may be done to it.
    pub verbs: &'a [Text],
}

impl<'a> From<&'a PolicyRule> for Permissions<'a> {
    fn from(rule: &'a PolicyRule) -> Self {
        Self { targets: &rule.targets, verbs: &rule.verbs }
    }
}

/// The rules that `user` holds cluster-wide. A binding to a missing role grants nothing.
pub fn held_by<'a>(user: &User, catalog: &'a Catalog) -> Vec<Permissions<'a>> {
    let (Some(bindings), Some(roles)) = (catalog.cluster_role_bindings(), catalog.cluster_roles()) else {
        return Vec::new();
    };
    let bound = user.principals().flat_map(|principal| bindings.naming(&principal));
    let mut names = Vec::from_iter(bound.map(|binding| binding.spec.role()));
    names.sort_unstable();
    names.dedup();
    names
        .into_iter()
        .filter_map(|name| roles.get(name))
        .flat_map(|role| &role.spec.rules)
        .map(Into::into)
        .collect()
}
