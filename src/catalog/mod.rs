//! The other objects that rules look up.
//!
//! A [`Catalog`] is a value: cloning it is cheap and later changes leave the clone alone. Each pass of the
//! rules works on one clone, so it never waits for a writer and can lay fresher reads over its own copy. A review
//! that asks the API server runs the rules again, on the newest clone.

mod indexes;
mod key;
mod policies;
mod table;

use strum::EnumCount;

pub use self::indexes::Indexed;
use self::table::AnyTable;
pub use self::table::Table;
pub use crate::model::id;
use crate::model::{
    AnyObject, BindingBody, ClusterRoleBody, FunctionSpec, Kind, Object, PolicySpec, RoleSpec, SourceSpec,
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
    states: [Option<State>; Kind::COUNT],
    is_cache: bool,
    roles: Table<RoleSpec>,
    function_resources: Table<FunctionSpec>,
    policies: Table<PolicySpec>,
    user_bindings: Table<UserBindingSpec>,
    metric_sources: Table<SourceSpec>,
    cluster_roles: Table<ClusterRoleBody>,
    cluster_role_bindings: Table<BindingBody>,
}

impl Catalog {
    /// An empty catalog to fill from files. It is taken to be complete.
    pub fn of_files() -> Self {
        Self::with_every_kind(State::Current)
    }

    /// An empty catalog to fill from a cluster. It may be behind, so a denial is confirmed live.
    pub fn of_cluster() -> Self {
        Self { is_cache: true, ..Self::with_every_kind(State::Loading) }
    }

    fn with_every_kind(state: State) -> Self {
        Self { states: [Some(state); _], ..Self::default() }
    }

    /// Returns true if this is a copy of a cluster, so that the cluster can be asked to confirm it.
    pub fn is_cache(&self) -> bool {
        self.is_cache
    }

    /// Returns true if a requester's rights can be worked out.
    pub fn knows_rights(&self) -> bool {
        self.is_cache || self.cluster_role_bindings().is_some_and(|bindings| bindings.size() > 0)
    }

    /// Returns true if there is a catalog at all, however little it holds.
    pub fn exists(&self) -> bool {
        self.states.iter().any(Option::is_some)
    }

    /// How far the objects of `kind` can be trusted.
    pub fn state(&self, kind: Kind) -> State {
        self.states.get(kind as usize).copied().flatten().unwrap_or(State::Absent)
    }

    /// Records how far the objects of `kind` can be trusted.
    pub fn set_state(&mut self, kind: Kind, state: State) {
        if let Some(slot) = self.states.get_mut(kind as usize) {
            *slot = Some(state);
        }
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

    /// A copy in which the object with this [`id`] is `object`, or is gone.
    pub(crate) fn with<S: Indexed>(&self, id: &str, object: Option<&Object<S>>) -> Self {
        let mut catalog = self.clone();
        catalog.remove(S::KIND, id);
        if let Some(object) = object {
            S::table_mut(&mut catalog).insert(object.clone());
            // The first object of a kind can be written before the watch has seen that its CRD is installed.
            if catalog.state(S::KIND) == State::Absent {
                catalog.set_state(S::KIND, State::Stale);
            }
        }
        catalog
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

    /// Replaces all the objects of `kind` with those of `source`, which are shared and not copied.
    pub(crate) fn copy_kind(&mut self, kind: Kind, source: &Self) {
        match kind {
            Kind::RoleTemplate => self.roles = source.roles.clone(),
            Kind::FunctionResource => self.function_resources = source.function_resources.clone(),
            Kind::MonitorAccessPolicy => self.policies = source.policies.clone(),
            Kind::UserBinding => self.user_bindings = source.user_bindings.clone(),
            Kind::MetricSource => self.metric_sources = source.metric_sources.clone(),
            Kind::ClusterRole => self.cluster_roles = source.cluster_roles.clone(),
            Kind::ClusterRoleBinding => self.cluster_role_bindings = source.cluster_role_bindings.clone(),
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

    /// The objects whose content is `S`, or `None` while that kind is [`State::Absent`].
    pub fn objects<S: Indexed>(&self) -> Option<&Table<S>> {
        (self.state(S::KIND) != State::Absent).then(|| S::table(self))
    }

    /// The RoleTemplates. Like the six below, `None` while the kind is [`State::Absent`].
    pub fn roles(&self) -> Option<&Table<RoleSpec>> {
        self.objects()
    }

    /// The FunctionResources.
    pub fn function_resources(&self) -> Option<&Table<FunctionSpec>> {
        self.objects()
    }

    /// The MonitorAccessPolicies.
    pub fn policies(&self) -> Option<&Table<PolicySpec>> {
        self.objects()
    }

    /// The UserBindings.
    pub fn user_bindings(&self) -> Option<&Table<UserBindingSpec>> {
        self.objects()
    }

    /// The MetricSources.
    pub fn metric_sources(&self) -> Option<&Table<SourceSpec>> {
        self.objects()
    }

    /// The ClusterRoles.
    pub fn cluster_roles(&self) -> Option<&Table<ClusterRoleBody>> {
        self.objects()
    }

    /// The ClusterRoleBindings.
    pub fn cluster_role_bindings(&self) -> Option<&Table<BindingBody>> {
        self.objects()
    }
}
