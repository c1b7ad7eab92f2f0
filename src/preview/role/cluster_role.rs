//! A ClusterRole, read by the resolver of RoleTemplates.

use super::{Resolved, Section};
use crate::catalog::Catalog;
use crate::model::{AggregationRule, ClusterRole, CustomRule, Kind, Metadata, RoleSpec, RoleTemplate};
use crate::preview::{Unanswerable, require_well_formed};
use crate::rbac::{Defects, Entry, Place};

/// A RoleTemplate with the rules and the selectors of a ClusterRole.
pub(in crate::preview) struct AsTemplate(RoleTemplate);

impl AsTemplate {
    pub(crate) fn new(role: &ClusterRole) -> Result<Self, Unanswerable> {
        require_well_formed(Kind::ClusterRole, role)?;
        let custom = |rule: &_| CustomRule { rule: Clone::clone(rule), ..CustomRule::default() };
        let selectors = Some(role.spec.selectors()).filter(|selectors| !selectors.is_empty());
        let aggregation =
            selectors.map(|it| AggregationRule { selectors: it.into(), ..AggregationRule::default() });
        Ok(Self(RoleTemplate {
            metadata: Metadata { name: role.metadata.name.clone(), ..Metadata::default() },
            spec: RoleSpec {
                custom_rules: role.spec.rules.iter().map(custom).collect(),
                aggregation_rules: aggregation.into_iter().collect(),
                ..RoleSpec::default()
            },
            schema_errors: Vec::new(),
        }))
    }

    /// A ClusterRole has no level and no scopes, so all its rules apply in the same place.
    pub(crate) fn resolve<'a>(&'a self, catalog: &'a Catalog) -> Result<Resolved<'a>, Unanswerable> {
        let mut resolved = Resolved::as_far_as_known(&self.0, "", catalog)?;
        let is_aggregating = !self.0.spec.aggregation_rules.is_empty();
        for grant in &mut resolved.resolution.grants {
            grant.place = Place::Level;
            // Kubernetes overwrites the rules of an aggregating ClusterRole, so they may not be in force.
            if is_aggregating && matches!(grant.entry, Entry::CustomRule(_)) {
                grant.defects |= Defects::METHOD_CONFLICT;
            }
        }
        Ok(resolved)
    }

    /// Replaces the field path at the start of `text` by the one that the ClusterRole has.
    pub(crate) fn restore_path(text: &mut String) {
        *text = text.replacen("spec.customRules", "rules", 1).replacen(
            "spec.aggregationRules[0]",
            "aggregationRule",
            1,
        );
    }

    /// Does the same for every row.
    pub(crate) fn restore_paths(sections: &mut [Section]) {
        let rows = sections.iter_mut().flat_map(|section| &mut section.permissions);
        rows.for_each(|row| Self::restore_path(&mut row.entry));
    }
}
