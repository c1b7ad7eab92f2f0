//! The other objects that rules look up.
//!
//! A [`Catalog`] is a value: cloning it is cheap and later changes leave the clone alone. A review works on
//! one clone from start to end, so it never waits on a writer and can lay fresher reads over its own copy.

mod indexes;
mod table;

use std::collections::BTreeMap;
use std::sync::Arc;

use strum::VariantArray;

pub use self::indexes::Indexed;
use self::table::AnyTable;
pub use self::table::Table;
pub use crate::model::id;
use crate::model::{
    AnyObject, BindingBody, ClusterRoleBody, FunctionSpec, Kind, PolicySpec, RoleSpec, SourceSpec,
    UserBindingSpec,
};
use crate::text::Text;

/// How far the catalog's objects of one kind can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// There is no catalog, or the CRD is not installed. Rules that look the kind up are skipped.
    Absent,
    /// The first list has not finished.
    Loading,
    /// Read from files, or following a watch.
    Current,
    /// The watch broke, so changes may be missing.
    Stale,
}

/// Objects by kind, and how fresh each kind is. The default one holds nothing and knows of no kind.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    states: BTreeMap<Kind, State>,
    is_cache: bool,
    frozen_rights: Option<Arc<Self>>,
    roles: Table<RoleSpec>,
    function_resources: Table<FunctionSpec>,
    policies: Table<PolicySpec>,
    user_bindings: Table<UserBindingSpec>,
    metric_sources: Table<SourceSpec>,
    cluster_roles: Table<ClusterRoleBody>,
    cluster_role_bindings: Table<BindingBody>,
}

impl Catalog {
    /// An empty catalog to fill from files. What it then holds is taken as all there is.
    pub fn of_files() -> Self {
        Self::with_every_kind(State::Current)
    }

    /// An empty catalog to fill from a cluster. It may lag, so no denial rests on it alone.
    pub fn of_cluster() -> Self {
        Self { is_cache: true, ..Self::with_every_kind(State::Loading) }
    }

    fn with_every_kind(state: State) -> Self {
        Self { states: Kind::VARIANTS.iter().map(|kind| (*kind, state)).collect(), ..Self::default() }
    }

    /// Whether this is a copy of a cluster, which can be asked for the truth.
    pub fn is_cache(&self) -> bool {
        self.is_cache
    }

    /// Whether a requester's rights can be worked out.
    pub fn knows_rights(&self) -> bool {
        self.is_cache || self.rights().cluster_role_bindings().is_some_and(|bindings| bindings.size() > 0)
    }

    /// Whether there is a catalog at all, however little it holds.
    pub fn exists(&self) -> bool {
        !self.states.is_empty()
    }

    /// Keeps what is added or removed from now on out of [`Self::rights`].
    pub fn freeze_rights(&mut self) {
        self.frozen_rights = Some(Arc::new(self.rights().clone()));
    }

    /// The catalog that a requester's rights are read from.
    pub fn rights(&self) -> &Self {
        self.frozen_rights.as_deref().unwrap_or(self)
    }

    /// How far the objects of `kind` can be trusted.
    pub fn state(&self, kind: Kind) -> State {
        self.states.get(&kind).copied().unwrap_or(State::Absent)
    }

    /// Records how far the objects of `kind` can be trusted.
    pub fn set_state(&mut self, kind: Kind, state: State) {
        self.states.insert(kind, state);
    }

    /// Adds an object, or replaces the one of its name, and returns its [`id`].
    pub fn insert(&mut self, object: AnyObject) -> Text {
        match object {
            AnyObject::RoleTemplate(object) => self.roles.insert(object),
            AnyObject::FunctionResource(object) => self.function_resources.insert(object),
            AnyObject::MonitorAccessPolicy(object) => self.policies.insert(object),
            AnyObject::UserBinding(object) => self.user_bindings.insert(object),
            AnyObject::MetricSource(object) => self.metric_sources.insert(object),
            AnyObject::ClusterRole(object) => self.cluster_roles.insert(object),
            AnyObject::ClusterRoleBinding(object) => self.cluster_role_bindings.insert(object),
        }
    }

    /// Removes the object of `kind` with this [`id`], if there is one.
    pub fn remove(&mut self, kind: Kind, id: &str) {
        let table: &mut dyn AnyTable = match kind {
            Kind::RoleTemplate => &mut self.roles,
            Kind::FunctionResource => &mut self.function_resources,
            Kind::MonitorAccessPolicy => &mut self.policies,
            Kind::UserBinding => &mut self.user_bindings,
            Kind::MetricSource => &mut self.metric_sources,
            Kind::ClusterRole => &mut self.cluster_roles,
            Kind::ClusterRoleBinding => &mut self.cluster_role_bindings,
        };
        table.remove(id);
    }

    /// Removes the objects of `kind` whose [`id`] does not pass `keep`.
    pub fn retain(&mut self, kind: Kind, keep: impl Fn(&str) -> bool) {
        for id in self.table(kind).ids().iter().filter(|id| !keep(id)) {
            self.remove(kind, id);
        }
    }

    /// How many objects of `kind` it holds.
    pub fn count(&self, kind: Kind) -> usize {
        self.table(kind).size()
    }

    fn table(&self, kind: Kind) -> &dyn AnyTable {
        match kind {
            Kind::RoleTemplate => &self.roles,
            Kind::FunctionResource => &self.function_resources,
            Kind::MonitorAccessPolicy => &self.policies,
            Kind::UserBinding => &self.user_bindings,
            Kind::MetricSource => &self.metric_sources,
            Kind::ClusterRole => &self.cluster_roles,
            Kind::ClusterRoleBinding => &self.cluster_role_bindings,
        }
    }

    fn unless_absent<'a, S: Indexed>(&self, table: &'a Table<S>) -> Option<&'a Table<S>> {
        (self.state(S::KIND) != State::Absent).then_some(table)
    }

    /// The RoleTemplates. Like the six below, `None` while the kind is [`State::Absent`].
    pub fn roles(&self) -> Option<&Table<RoleSpec>> {
        self.unless_absent(&self.roles)
    }

    /// The FunctionResources.
    pub fn function_resources(&self) -> Option<&Table<FunctionSpec>> {
        self.unless_absent(&self.function_resources)
    }

    /// The MonitorAccessPolicies.
    pub fn policies(&self) -> Option<&Table<PolicySpec>> {
        self.unless_absent(&self.policies)
    }

    /// The UserBindings.
    pub fn user_bindings(&self) -> Option<&Table<UserBindingSpec>> {
        self.unless_absent(&self.user_bindings)
    }

    /// The MetricSources.
    pub fn metric_sources(&self) -> Option<&Table<SourceSpec>> {
        self.unless_absent(&self.metric_sources)
    }

    /// The ClusterRoles.
    pub fn cluster_roles(&self) -> Option<&Table<ClusterRoleBody>> {
        self.unless_absent(&self.cluster_roles)
    }

    /// The ClusterRoleBindings.
    pub fn cluster_role_bindings(&self) -> Option<&Table<BindingBody>> {
        self.unless_absent(&self.cluster_role_bindings)
    }
}
