//! The users and groups that hold one permission, through UserBindings and ClusterRoleBindings.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use serde::Serialize;

use super::cluster_role::AsTemplate;
use super::holders::{Holder, holders};
use super::listing::{ROW_COST, ScopeFields, scope_fields};
use super::show::{granted_part, names_an_object};
use super::target::require_no_typo_of;
use super::{BindingKind, Resolved, UnknownResource};
use crate::budget::Budget;
use crate::catalog::Catalog;
use crate::model::{AggregationScope, BindCluster, Kind};
use crate::preview::{Unanswerable, budget, require_well_formed, spend};
use crate::rbac::{Permission, Place};
use crate::text::Text;

/// ACP's management cluster always has this name.
const GLOBAL_CLUSTER: &str = "global";
/// The namespace of the scope `system-ns`.
const SYSTEM_NAMESPACE: &str = "cpaas-system";

/// The place that a question is about. A part that is `None` means any.
#[derive(Clone, Debug, Default)]
pub struct PlaceFilter {
    /// The cluster.
    pub cluster: Option<Text>,
    /// The project.
    pub project: Option<Text>,
    /// The namespace.
    pub namespace: Option<Text>,
}

/// Who holds a permission.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct WhoCan {
    /// One item for each subject, binding, place and granting entry.
    pub subjects: Vec<Permitted>,
    /// The bound roles that the catalog lacks, each as `Kind/name`. The answer leaves their subjects out.
    pub missing_roles: BTreeSet<String>,
    /// The FunctionResources that bound roles refer to and that the catalog lacks.
    pub unresolved: BTreeSet<Text>,
}

/// One way in which one subject holds the permission.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Permitted {
    /// Who, where, and through which binding.
    #[serde(flatten)]
    pub holder: Holder,
    /// The name of the RoleTemplate, or of the ClusterRole.
    pub role: Text,
    /// The field path of the role's entry that grants it.
    pub entry: String,
    /// The FunctionResource or ClusterRole that the entry brings in.
    pub through: Option<Text>,
    /// Where that entry applies.
    pub scope: ScopeFields,
    /// If this is not empty, it is granted only on the objects of these names.
    pub resource_names: Vec<Text>,
}

/// Why the question has no answer.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message says it")]
pub enum WhoCanError {
    #[error(transparent)]
    Unanswerable(#[from] Unanswerable),
    #[error(transparent)]
    MistypedResource(#[from] UnknownResource),
    #[error(
        "the catalog has no UserBinding and no ClusterRoleBinding; add them with --catalog, or use --cluster"
    )]
    NoBindings,
}

/// Lists who holds `wanted` in `place`. Where it is not known whether a rule applies there, its holders are listed.
pub fn who_can(
    wanted: &Permission,
    place: &PlaceFilter,
    default_level: &str,
    catalog: &Catalog,
) -> Result<WhoCan, WhoCanError> {
    if catalog.count(Kind::UserBinding) + catalog.count(Kind::ClusterRoleBinding) == 0 {
        return Err(WhoCanError::NoBindings);
    }
    let mut search = HolderSearch { wanted, place, budget: budget(), found: WhoCan::default() };

    let mut bound = BTreeSet::new();
    for binding in catalog.user_bindings().into_iter().flat_map(|all| all.sorted()) {
        require_well_formed(Kind::UserBinding, binding)?;
        bound.extend(binding.roles());
    }
    let mut granted = HashSet::default();
    for name in bound {
        let Some(role) = catalog.roles().and_then(|all| all.get(name)) else {
            search.found.missing_roles.insert(format!("{}/{name}", Kind::RoleTemplate));
            continue;
        };
        let role = Resolved::new(role, default_level, catalog)?;
        search.found.unresolved.extend(role.unresolved());
        search.add(&role, &holders(name, role.level(), catalog, &search.budget)?)?;
        granted.extend(role.resolution.grants.iter().map(|grant| grant.permissions.targets));
    }

    let mut bound = BTreeMap::<&str, Vec<Holder>>::new();
    for binding in catalog.cluster_role_bindings().into_iter().flat_map(|all| all.sorted()) {
        require_well_formed(Kind::ClusterRoleBinding, binding)?;
        let holders = binding.spec.principals().map(|who| Holder::of_rbac_binding(binding.name(), who, None));
        bound.entry(binding.spec.role()).or_default().extend(holders);
    }
    for (name, holders) in bound {
        let Some(role) = catalog.cluster_roles().and_then(|all| all.get(name)) else {
            search.found.missing_roles.insert(format!("{}/{name}", Kind::ClusterRole));
            continue;
        };
        search.add(&AsTemplate::new(role)?.resolve(catalog)?, &holders)?;
        granted.extend(role.spec.rules.iter().map(|rule| &rule.targets));
    }
    require_no_typo_of(granted.iter().copied(), catalog, &wanted.target)?;

    search.found.subjects.sort_unstable();
    search.found.subjects.dedup();
    Ok(search.found)
}

struct HolderSearch<'a> {
    wanted: &'a Permission,
    place: &'a PlaceFilter,
    budget: Budget,
    found: WhoCan,
}

impl HolderSearch<'_> {
    fn add(&mut self, role: &Resolved, holders: &[Holder]) -> Result<(), Unanswerable> {
        for grant in &role.resolution.grants {
            let Some(part) = granted_part(grant.permissions, self.wanted) else { continue };
            spend(&self.budget, holders.len())?;
            for holder in holders.iter().filter(|holder| self.place.may_be_reached(holder, grant.place)) {
                spend(&self.budget, ROW_COST + part.targets.names.len())?;
                let mut entry = grant.entry.to_string();
                if holder.binding_kind != BindingKind::UserBinding {
                    AsTemplate::restore_path(&mut entry);
                }
                self.found.subjects.push(Permitted {
                    holder: holder.clone(),
                    role: role.role.name().into(),
                    entry,
                    through: grant.through.name().map(Text::from),
                    scope: scope_fields(grant.place, role.level()),
                    resource_names: if names_an_object(self.wanted) {
                        Vec::new()
                    } else {
                        part.targets.names.to_vec()
                    },
                });
            }
        }
        Ok(())
    }
}

impl PlaceFilter {
    /// Returns false if it is certain that a rule at `rule`, bound as `holder` is, does not apply here.
    ///
    /// A rule can apply outside the place of its binding, such as cluster-wide or in the platform's namespace.
    fn may_be_reached(&self, holder: &Holder, rule: Place) -> bool {
        let agree = |asked: &Option<Text>, given: Option<&str>| {
            asked.as_deref().zip(given).is_none_or(|(a, b)| a == b)
        };
        let bound = |part| holder.place.get(part).map(Text::as_str);
        let (scope, binding) = match rule {
            Place::Level => (Some(AggregationScope::BusinessNs), None),
            Place::Scope(scope) => (scope.known(), None),
            Place::Binding(binding) => (binding.aggregation_scope(), Some(binding)),
        };
        let is_in_cluster = match binding.and_then(|binding| binding.cluster.known()) {
            _ if binding.is_some_and(|binding| !binding.target_cluster.is_empty()) => true,
            Some(BindCluster::Global) => agree(&self.cluster, Some(GLOBAL_CLUSTER)),
            Some(BindCluster::Business) if self.cluster.as_deref() == Some(GLOBAL_CLUSTER) => false,
            _ => agree(&self.cluster, bound("cluster")),
        };
        let is_in_project = binding.is_some_and(|binding| !binding.target_project.is_empty())
            || agree(&self.project, bound("project"));
        let is_namespace = |name: &str| self.namespace.as_ref().map_or(is_in_project, |asked| asked == name);
        let is_in_namespace =
            match (scope, binding.map(|it| it.target_namespace.as_str()).filter(|it| !it.is_empty())) {
                (Some(AggregationScope::Cluster), _) | (None, None) => true,
                (_, Some(target)) => is_namespace(target),
                (Some(AggregationScope::BusinessNs), None) => {
                    is_in_project && agree(&self.namespace, bound("namespace"))
                }
                // A project's own namespace has the project's name.
                (Some(AggregationScope::ProjectNs), None) => {
                    is_in_project && agree(&self.namespace, bound("project"))
                }
                (Some(AggregationScope::SystemNs), None) => is_namespace(SYSTEM_NAMESPACE),
                (Some(scope @ AggregationScope::KubePublic), None) => is_namespace(scope.into()),
            };
        is_in_cluster && is_in_namespace
    }
}
