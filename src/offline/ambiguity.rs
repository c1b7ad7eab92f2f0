//! Finds lookups that could mean two differing copies of an object.
//!
//! Nothing in the files says which copies belong to the same cluster, and a guess could give a false all-clear.

use compact_str::format_compact;
use foldhash::{HashMap, HashSet};

use super::{Pair, TreeChange};
use crate::budget::Budget;
use crate::catalog::{Catalog, Indexed};
use crate::manifests::{FileError, Manifest};
use crate::model::{
    AnyObject, ClusterRoleBody, Kind, Metadata, MetricSource, Object, ObjectRef, RoleTemplate,
};
use crate::rbac::selecting_roles;
use crate::text::Text;

/// Separates an object's name from the number of one of its versions. No real name has this character.
const VERSION_MARK: char = '\0';

/// An object whose copies differ.
struct Contested<'a> {
    object: &'a ObjectRef,
    copies: [&'a Manifest; 2],
}

/// Returns an error for each contested object that matters to the judgement of another changed object.
///
/// A contested object that changes on its own is no problem, because each copy has its own transition.
pub(super) fn in_lookups(comparison: &TreeChange) -> Vec<FileError> {
    let contested = Vec::from_iter(comparison.objects.iter().filter_map(|pairs| Contested::among(pairs)));
    let Some(first) = comparison.transitions.first().filter(|_| !contested.is_empty()) else {
        return Vec::new();
    };
    let index = Index::new(&first.after, &comparison.objects);
    // Two causes are enough to always find one that is not the contested object itself.
    let mut causes: HashMap<ObjectRef, Vec<&ObjectRef>> = HashMap::default();
    for changed in first.changed.iter().map(|pair| &pair.object) {
        for affected in index.affected_by(changed) {
            let known = causes.entry(affected).or_default();
            known.extend((known.len() < 2).then_some(changed));
        }
    }
    let error = |contested: &Contested| {
        let affected = index.affected_by(contested.object);
        let known = affected.iter().filter_map(|affected| causes.get(affected)).flatten();
        let cause = known.filter(|cause| **cause != contested.object).min()?;
        Some(contested.error(&format!("the change to {cause}")))
    };
    contested.iter().filter_map(error).collect()
}

/// Returns an error for each contested object that a requester's rights could come from.
pub(super) fn in_rights(comparison: &TreeChange) -> Vec<FileError> {
    let is_source = |kind| matches!(kind, Kind::ClusterRole | Kind::ClusterRoleBinding | Kind::UserBinding);
    let copies = comparison.objects.iter().filter_map(|pairs| {
        let object = Some(&pairs.first()?.object).filter(|object| is_source(object.kind))?;
        Some(Contested { object, copies: differing(pairs.iter().filter_map(|pair| pair.old))? })
    });
    copies.map(|contested| contested.error("the requester's rights")).collect()
}

impl<'a> Contested<'a> {
    fn among(pairs: &'a [Pair<'a>]) -> Option<Self> {
        let [first, _, ..] = pairs else { return None };
        let deleted = pairs.iter().filter(|pair| pair.new.is_none()).find_map(|pair| pair.old);
        let copies = differing(pairs.iter().filter_map(|pair| pair.new))
            .or_else(|| differing(pairs.iter().filter_map(|pair| pair.old)))
            .or_else(|| Some([pairs.iter().find_map(|pair| pair.new)?, deleted?]))?;
        Some(Self { object: &first.object, copies })
    }

    fn error(&self, what: &str) -> FileError {
        let [first, second] = self.copies;
        first.error(format!(
            "{} has differing copies at {} and {}, and it is not clear which one counts for {what}; \
             run the command once for each cluster's files, or remove one copy",
            self.object,
            first.place(),
            second.place()
        ))
    }
}

fn differing<'a>(mut copies: impl Iterator<Item = &'a Manifest>) -> Option<[&'a Manifest; 2]> {
    let first = copies.next()?;
    let decoded = std::cell::LazyCell::new(|| first.decode());
    Some([first, copies.find(|other| other.json != first.json && other.decode() != *decoded)?])
}

/// Tells who depends on whom, with every version of every copy present at the same time.
struct Index {
    catalog: Catalog,
    /// The names under which the catalog holds the versions of an object, besides its own name.
    aliases: HashMap<ObjectRef, Vec<Text>>,
}

impl Index {
    fn new(catalog: &Catalog, objects: &[Vec<Pair>]) -> Self {
        let mut index = Self { catalog: catalog.clone(), aliases: HashMap::default() };
        let varies = |pairs: &&Vec<Pair>| pairs.len() > 1 || pairs.iter().any(Pair::is_changed);
        let mut seen = HashSet::default();
        for Pair { object, old, new, .. } in objects.iter().filter(varies).flatten() {
            for version in old.iter().chain(new).filter(|version| seen.insert((object, &version.json))) {
                let aliases = index.aliases.entry(object.clone()).or_default();
                let mut document = version.document();
                document.metadata.name =
                    format_compact!("{}{VERSION_MARK}{}", version.stored_name(), aliases.len());
                aliases.push(index.catalog.insert(AnyObject::of(object.kind, &document)));
            }
        }
        index
    }

    /// The objects whose judgement reads `object`, and `object` itself.
    fn affected_by(&self, object: &ObjectRef) -> HashSet<ObjectRef> {
        let mut affected = HashSet::from_iter([object.clone()]);
        match object.kind {
            Kind::MonitorAccessPolicy | Kind::MetricSource => {
                affected.extend(self.policies_that_read(object))
            }
            Kind::FunctionResource | Kind::ClusterRole => {
                let roles = self.roles_that_read(object).into_iter();
                affected.extend(roles.map(|role| without_version(Kind::RoleTemplate, &role.metadata)));
            }
            Kind::RoleTemplate | Kind::UserBinding | Kind::ClusterRoleBinding => {}
        }
        let roles = affected.iter().filter(|affected| affected.kind == Kind::RoleTemplate);
        let bindings =
            roles.filter_map(|role| Some(self.catalog.user_bindings()?.of_role(&role.id))).flatten();
        affected.extend(Vec::from_iter(bindings.map(|it| without_version(Kind::UserBinding, &it.metadata))));
        affected
    }

    fn versions<'a, S: Indexed + 'a>(&'a self, object: &'a ObjectRef) -> impl Iterator<Item = &'a Object<S>> {
        let names = self.aliases.get(object).into_iter().flatten().chain([&object.id]);
        names.filter_map(|id| self.catalog.objects::<S>()?.get(id))
    }

    fn roles_that_read<'a>(&'a self, object: &'a ObjectRef) -> Vec<&'a RoleTemplate> {
        let Some(roles) = self.catalog.roles() else { return Vec::new() };
        if object.kind == Kind::FunctionResource {
            return roles.referring_to(&object.id).chain(roles.referring_to("*")).collect();
        }
        let (budget, versions) = (Budget::of(Budget::REVIEW), self.versions::<ClusterRoleBody>(object));
        let selecting =
            Vec::from_iter(versions.flat_map(|it| selecting_roles(&it.metadata, &self.catalog, &budget)));
        // If the search was cut short, any role may select it.
        if budget.is_exhausted() { roles.iter().collect() } else { selecting }
    }

    fn policies_that_read(&self, object: &ObjectRef) -> Option<ObjectRef> {
        let is_listed = |source: &MetricSource| {
            let policies = self.catalog.policies().zip(source.spec.type_name());
            policies.is_some_and(|(all, name)| all.listing(&source.metadata.namespace, name).next().is_some())
        };
        (object.kind == Kind::MonitorAccessPolicy || self.versions(object).any(is_listed))
            .then(|| all_policies_beside(object))
    }
}

/// The policies of one namespace decide together what a user sees, so they count as one object.
fn all_policies_beside(object: &ObjectRef) -> ObjectRef {
    ObjectRef { kind: Kind::MonitorAccessPolicy, id: format_compact!("{}/", object.namespace()) }
}

fn without_version(kind: Kind, metadata: &Metadata) -> ObjectRef {
    ObjectRef { kind, id: metadata.name.split(VERSION_MARK).next().unwrap_or_default().into() }
}
