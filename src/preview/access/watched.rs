//! The objects that ClusterPulse reads, which are those of its own namespace.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use strum::VariantNames;

use super::{AccessError, AccessQuery};
use crate::catalog::{Catalog, Table};
use crate::model::{BuiltInType, Kind, Path, Policy, PolicySpec, Principal, SourceSpec, User};
use crate::pattern::Solver;
use crate::preview::{Unanswerable, require_well_formed};
use crate::text::{Dictionary, Listed, Quoted};
use crate::visibility::{EVERYONE, Selection, Topic, broken_filter, compared_as};

/// How many names an error message lists.
const LISTED: usize = 12;

pub(super) struct Watched<'a> {
    /// Sorted by name.
    pub policies: Vec<&'a Policy>,
    /// The MetricSource of each custom type.
    pub sources: BTreeMap<&'a str, &'a SourceSpec>,
}

impl<'a> Watched<'a> {
    pub(super) fn read(query: &'a AccessQuery, catalog: &'a Catalog) -> Result<Self, AccessError> {
        let mut policies = catalog.policies().map(Table::sorted).unwrap_or_default();
        let namespaces =
            BTreeSet::from_iter(policies.iter().map(|policy| policy.metadata.namespace.as_str()));
        let namespace = watched_namespace(query, namespaces)?;
        // A manifest without a namespace gets one from kustomize or kubectl.
        let is_watched =
            |written: &str| written.is_empty() || namespace.is_none_or(|watched| watched == written);
        policies.retain(|policy| is_watched(&policy.metadata.namespace));
        if policies.is_empty() {
            let place = namespace.map(|namespace| format!(" in namespace {}", Quoted(namespace)));
            return Err(Unanswerable::NoPolicies(place.unwrap_or_default()).into());
        }
        // Every policy is checked, because the malformed field may be the one that names the user.
        policies.iter().try_for_each(|policy| require_well_formed(Kind::MonitorAccessPolicy, policy))?;

        let mut sources = BTreeMap::new();
        for source in catalog.metric_sources().map(Table::sorted).unwrap_or_default() {
            let custom =
                source.spec.type_name().filter(|name| matches!(Topic::of_type(name), Topic::Custom(_)));
            if let Some(name) = custom.filter(|_| is_watched(&source.metadata.namespace)) {
                if query.type_name.as_ref().is_none_or(|asked| asked == name) {
                    require_well_formed(Kind::MetricSource, source)?;
                }
                let differs = sources.insert(name, &source.spec).is_some_and(|other| *other != source.spec);
                if differs && query.type_name.as_deref() == Some(name) {
                    return Err(AccessError::AmbiguousType(name.into()));
                }
            }
        }
        let watched = Self { policies, sources };
        watched.require_known_fields(query)?;
        Ok(watched)
    }

    /// The built-in types, and then those that MetricSources define.
    pub(super) fn type_names(&self) -> impl Iterator<Item = &'a str> {
        BuiltInType::VARIANTS.iter().chain(self.sources.keys()).copied()
    }

    /// Suggests a type if the one asked about does not exist.
    pub(super) fn hint_on_type(&self, query: &AccessQuery) -> Option<String> {
        let name =
            query.type_name.as_deref().filter(|name| !self.type_names().any(|known| known == *name))?;
        let known = Dictionary::from_iter(self.type_names());
        let names = Vec::from_iter(self.type_names().map(Quoted));
        let advice = known.nearest(name).or(format!("the types are {}", Listed::first(LISTED, &names)));
        Some(format!("there is no type {}{advice}", Quoted(name)))
    }

    /// Suggests a name for the user and for each group that no policy names, if there is a similar one.
    /// Also says if the answer rests on a group that has no members in ClusterPulse.
    pub(super) fn hints_on_subjects(&self, user: &User) -> Vec<String> {
        let named = HashSet::from_iter(self.policies.iter().flat_map(|policy| policy.spec.principals()));
        let names_of = |wants_groups| {
            Dictionary::from_iter(named.iter().filter_map(|principal| match principal {
                Principal::Group(name) => Some(name.as_str()).filter(|_| wants_groups),
                Principal::User(name) => Some(name.as_str()).filter(|_| !wants_groups),
            }))
        };
        let (users, groups) = (names_of(false), names_of(true));
        let hint = |principal: Principal| {
            let suggestion = match &principal {
                Principal::User(name) if name.is_empty() => return None,
                Principal::User(name) => users.nearest(name),
                Principal::Group(name) => groups.nearest(name),
            };
            suggestion.0.map(|_| format!("no policy names the {principal}{suggestion}"))
        };
        let everyone = Principal::Group(EVERYONE.into());
        let on_everyone = (named.contains(&everyone) && user.principals().any(|it| it == everyone)).then(|| {
            format!(
                "ClusterPulse takes groups only from OpenShift's Group objects, so no real user is in the {everyone}; \
                 ask again without it"
            )
        });
        user.principals()
            .filter(|principal| !named.contains(principal))
            .filter_map(hint)
            .chain(on_everyone)
            .collect()
    }

    fn require_known_fields(&self, query: &AccessQuery) -> Result<(), AccessError> {
        let asked = query.type_name.as_deref().and_then(|name| self.sources.get_key_value(name));
        let Some((&type_name, source)) = asked else { return Ok(()) };
        for (field, value) in query.resource.fields.iter() {
            let Some(field_type) = source.field_type(field) else {
                let known = Dictionary::from_iter(source.field_names());
                let fields = match source.field_names().next() {
                    Some(_) => format!("it has {}", Listed::first(LISTED, source.field_names().map(Quoted))),
                    None => "it has no fields".to_owned(),
                };
                let advice = known.nearest(field).or(fields).to_string();
                return Err(AccessError::UnknownField {
                    type_name: type_name.into(),
                    field: field.clone(),
                    advice,
                });
            };
            if compared_as(field_type, value).is_none() {
                let (field, value) = (field.clone(), value.clone());
                return Err(AccessError::ImpossibleValue { field, field_type: field_type.into(), value });
            }
        }
        Ok(())
    }
}

/// Matches a policy that is in force against the cluster of the query.
pub(super) fn select<'a>(
    policy: &'a Policy,
    query: &AccessQuery,
    solver: &Solver<'_>,
) -> Result<Selection<'a>, AccessError> {
    let invalid = |path: Path<'_>| Unanswerable::invalid(Kind::MonitorAccessPolicy, policy, path.to_string());
    policy.spec.access.effect.known().ok_or_else(|| invalid(Path::SPEC.field("access").field("effect")))?;
    policy
        .spec
        .cluster_default()
        .known()
        .ok_or_else(|| invalid(PolicySpec::CLUSTERS_PATH.field("default")))?;
    let selection = Selection::of(policy, &query.cluster, solver)?;
    let has_a_say = !selection.rules.is_empty() || policy.spec.has_default_allow();
    if has_a_say && let Some(path) = broken_filter(policy) {
        return Err(Unanswerable::invalid(Kind::MonitorAccessPolicy, policy, path.to_string()).into());
    }
    Ok(selection)
}

fn watched_namespace<'a>(
    query: &'a AccessQuery,
    mut namespaces: BTreeSet<&'a str>,
) -> Result<Option<&'a str>, Unanswerable> {
    namespaces.remove("");
    match query.policy_namespace.as_deref() {
        None if namespaces.len() > 1 => {
            let listed = Listed::first(LISTED, namespaces.iter().map(|namespace| Quoted(namespace)));
            Err(Unanswerable::SeveralNamespaces(listed.to_string()))
        }
        given => Ok(given.or(namespaces.first().copied())),
    }
}
