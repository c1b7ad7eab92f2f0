//! Permissions laid out for reading: by scope, then by resource, each with the entry that it comes from.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::budget::Budget;
use crate::preview::{Unanswerable, spend};
use crate::rbac::{Cover, Grant, Permission, Place, Target};
use crate::text::Text;

/// The cost of each row. It is far above the time that one takes, so that the budget bounds their memory too.
pub(super) const ROW_COST: usize = 1000;
/// The cost of one more verb in a row.
const VERB_COST: usize = 20;
/// The cost of holding one permission until it is put into a row.
pub(super) const PERMISSION_COST: usize = 100;

/// Where permissions apply, in the fields and words of the objects that say so.
pub type ScopeFields = BTreeMap<&'static str, Text>;

/// The permissions of one scope.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Section {
    /// Where they apply.
    pub scope: ScopeFields,
    /// By group, resource and name.
    pub permissions: Vec<PermissionRow>,
}

impl Section {
    /// The rows of all of `sections`.
    pub fn rows(sections: &[Self]) -> impl Iterator<Item = &PermissionRow> + Clone {
        sections.iter().flat_map(|section| &section.permissions)
    }

    /// How many permissions `sections` hold. Each verb of a row is one.
    pub fn count(sections: &[Self]) -> usize {
        Self::rows(sections).map(|row| row.verbs.len()).sum()
    }
}

/// What one entry of a role grants on one resource.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PermissionRow {
    /// The resource or URL.
    #[serde(flatten, serialize_with = "target_fields")]
    pub target: Target,
    /// The verbs.
    pub verbs: Vec<Text>,
    /// The entry's field path.
    pub entry: String,
    /// The FunctionResource or ClusterRole that the entry brings in.
    pub through: Option<Text>,
}

/// Collects permissions, and sorts them once all are there.
pub(super) struct Listing<'a> {
    level: &'a str,
    budget: &'a Budget,
    scopes: BTreeMap<ScopeFields, Vec<PermissionRow>>,
}

impl<'a> Listing<'a> {
    pub(super) fn new(level: &'a str, budget: &'a Budget) -> Self {
        Self { level, budget, scopes: BTreeMap::new() }
    }

    /// Adds each permission of `grant`.
    pub(super) fn add_each(&mut self, grant: &Grant) -> Result<(), Unanswerable> {
        let (nothing, mut all) = (Cover::default(), Vec::new());
        let _ = nothing.uncovered(grant.permissions, &nothing.select(|_| true), self.budget, |permission| {
            all.push(permission);
            if self.budget.spend(PERMISSION_COST) {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
        self.add(grant, all.into_iter())
    }

    /// Adds some permissions of `grant`.
    pub(super) fn add(
        &mut self,
        grant: &Grant,
        permissions: impl Iterator<Item = Permission>,
    ) -> Result<(), Unanswerable> {
        let mut verbs = BTreeMap::<Target, Vec<Text>>::new();
        for permission in permissions {
            let of_target = verbs.entry(permission.target).or_default();
            spend(self.budget, if of_target.is_empty() { ROW_COST } else { VERB_COST })?;
            of_target.push(permission.verb);
        }
        spend(self.budget, 0)?;
        if !verbs.is_empty() {
            let (entry, through) = (grant.entry.to_string(), grant.through.name().map(Text::from));
            let row = |(target, verbs)| PermissionRow {
                target,
                verbs,
                entry: entry.clone(),
                through: through.clone(),
            };
            self.scopes
                .entry(scope_fields(grant.place, self.level))
                .or_default()
                .extend(verbs.into_iter().map(row));
        }
        Ok(())
    }

    pub(super) fn into_sections(self) -> Vec<Section> {
        let section = |(scope, mut permissions): (ScopeFields, Vec<PermissionRow>)| {
            permissions.sort_by(|left, right| left.target.cmp(&right.target));
            Section { scope, permissions }
        };
        self.scopes.into_iter().map(section).collect()
    }
}

/// Where a grant at `place` applies, in a role of this `level`.
pub(super) fn scope_fields(place: Place, level: &str) -> ScopeFields {
    let fields: &[(&'static str, &str)] = match place {
        Place::Level => &[("level", level)],
        Place::Scope(scope) => &[("scope", scope.as_str())],
        Place::Binding(binding) => &[
            ("bindScope", binding.scope.as_str()),
            ("bindCluster", binding.cluster.as_str()),
            ("bindNamespacePart", binding.namespace_part.as_str()),
            ("bindTargetCluster", &binding.target_cluster),
            ("bindTargetNamespace", &binding.target_namespace),
            ("bindTargetProject", &binding.target_project),
            ("constraintScope", &binding.constraint_scope),
        ],
    };
    fields
        .iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|&(field, value)| (field, value.into()))
        .collect()
}

fn target_fields<S: Serializer>(target: &Target, serializer: S) -> Result<S::Ok, S::Error> {
    let mut fields = serializer.serialize_map(None)?;
    match target {
        Target::Url(url) => fields.serialize_entry("url", url)?,
        Target::Resource { group, resource, name } => {
            fields.serialize_entry("group", group)?;
            fields.serialize_entry("resource", resource)?;
            fields.serialize_entry("name", name)?;
        }
    }
    fields.end()
}
