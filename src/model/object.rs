//! What every kind shares: metadata, names, and the people that objects name.

use std::fmt::{self, Display, Formatter};

use compact_str::format_compact;

use super::record::record;
use super::{
    ClusterRole, ClusterRoleBinding, Document, FunctionResource, Kind, Labels, MetricSource, Mismatch,
    Policy, RoleTemplate, SchemaError, UserBinding,
};
use crate::text::{Quoted, Text};

/// Names an object within its kind: `name`, or `namespace/name`.
pub fn id(namespace: &str, name: &str) -> Text {
    if namespace.is_empty() { name.into() } else { format_compact!("{namespace}/{name}") }
}

/// Names one object of any kind. It is shown as `Kind "id"`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectRef {
    /// Its kind.
    pub kind: Kind,
    /// Its [`id`].
    pub id: Text,
}

impl ObjectRef {
    /// Names the object of `kind` that has this metadata.
    pub fn to(kind: Kind, metadata: &Metadata) -> Self {
        Self { kind, id: id(if kind.is_namespaced() { &metadata.namespace } else { "" }, &metadata.name) }
    }

    /// Its namespace, which is empty if it has none.
    pub fn namespace(&self) -> &str {
        self.id.split_once('/').map_or("", |(namespace, _)| namespace)
    }
}

impl Display for ObjectRef {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.kind, Quoted(&self.id))
    }
}

/// The part of `metadata` that rules read.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Metadata {
    /// Empty while a `generateName` is being mutated.
    pub name: Text,
    /// Empty for a cluster-scoped object.
    pub namespace: Text,
    /// `None` where there is no `labels` map for a patch to add to.
    pub labels: Option<Labels>,
    /// Empty in a file. An Event needs it to be shown beside its object.
    pub uid: Text,
    /// The annotations that rules read.
    pub annotations: Annotations,
}

/// The annotations that rules read. The others can be large, and are skipped.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Annotations {
    /// On a UserBinding: the name of its user.
    pub user: Text,
}

record!(open Annotations { "auth.cpaas.io/user.email" => user });

record!(open Metadata {
    "name" => name,
    "namespace" => namespace,
    "labels" => labels,
    "uid" => uid,
    "annotations" => annotations,
});

impl Metadata {
    /// The value of the label `key`.
    pub fn label(&self, key: &str) -> Option<&str> {
        self.labels.as_ref()?.get(key).map(Text::as_str)
    }

    /// Every label, in the order of their keys.
    pub fn labels(&self) -> impl Iterator<Item = (&Text, &Text)> {
        self.labels.iter().flat_map(Labels::iter)
    }
}

/// An object of one kind, read as far as it could be.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Object<S> {
    /// Its name and labels.
    pub metadata: Metadata,
    /// Its content, with defaults in the place of what did not fit.
    pub spec: S,
    /// What did not fit.
    pub schema_errors: Vec<SchemaError>,
}

impl<S> Object<S> {
    /// `metadata.name`.
    pub fn name(&self) -> &str {
        &self.metadata.name
    }

    /// Returns true if everything in it was understood, unknown fields aside.
    pub fn is_well_formed(&self) -> bool {
        self.schema_errors.iter().all(|fault| matches!(fault.mismatch, Mismatch::Unknown { .. }))
    }

    /// Returns true if the `spec` of `new` differs from this one only in how it is written.
    pub fn reads_like(&self, new: &Self) -> bool
    where
        S: PartialEq,
    {
        new.is_well_formed() && self.spec == new.spec && self.schema_errors == new.schema_errors
    }
}

/// An object of any kind that the catalog holds.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "each variant is the `Kind` of the same name")]
pub enum AnyObject {
    RoleTemplate(RoleTemplate),
    FunctionResource(FunctionResource),
    MonitorAccessPolicy(Policy),
    UserBinding(UserBinding),
    MetricSource(MetricSource),
    ClusterRole(ClusterRole),
    ClusterRoleBinding(ClusterRoleBinding),
}

impl AnyObject {
    /// Reads a stored object whole: cutting one short could hide what it grants.
    pub fn parse(kind: Kind, json: &str) -> Self {
        Self::of(kind, &Document::parse(json))
    }

    /// Reads the rest of `document`, whole.
    pub fn of(kind: Kind, document: &Document<'_>) -> Self {
        match kind {
            Kind::RoleTemplate => Self::RoleTemplate(document.decode_whole()),
            Kind::FunctionResource => Self::FunctionResource(document.decode_whole()),
            Kind::MonitorAccessPolicy => Self::MonitorAccessPolicy(document.decode_whole()),
            Kind::UserBinding => Self::UserBinding(document.decode_whole()),
            Kind::MetricSource => Self::MetricSource(document.decode_whole()),
            Kind::ClusterRole => Self::ClusterRole(document.decode_whole()),
            Kind::ClusterRoleBinding => Self::ClusterRoleBinding(document.decode_whole()),
        }
    }
}

/// Whom a binding or a policy names. A service account is the user that it signs in as.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Principal {
    /// A user name.
    User(Text),
    /// A group name.
    Group(Text),
}

impl Principal {
    /// The user that a service account signs in as.
    pub fn service_account(namespace: &str, name: &str) -> Self {
        Self::User(format_compact!("system:serviceaccount:{namespace}:{name}"))
    }
}

impl Display for Principal {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::User(name) => write!(out, "user {}", Quoted(name)),
            Self::Group(name) => write!(out, "group {}", Quoted(name)),
        }
    }
}

/// Who is asking, as the API server authenticated them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct User {
    /// The user name.
    pub name: Text,
    /// Every group, `system:authenticated` included.
    pub groups: Vec<Text>,
}

impl User {
    /// The user that `kubectl --as --as-group` acts as, with the groups that the API server adds.
    pub fn impersonated(name: Text, mut groups: Vec<Text>) -> Self {
        let account = name.strip_prefix("system:serviceaccount:").and_then(|account| account.split_once(':'));
        if let Some((namespace, _)) = account.filter(|_| groups.is_empty()) {
            groups =
                vec!["system:serviceaccounts".into(), format_compact!("system:serviceaccounts:{namespace}")];
        }
        if name == "system:anonymous" {
            groups.push("system:unauthenticated".into());
        } else if !groups.iter().any(|group| group == "system:unauthenticated") {
            groups.push("system:authenticated".into());
        }
        Self { name, groups }
    }

    /// Every way in which a binding or a policy can name this user.
    pub fn principals(&self) -> impl Iterator<Item = Principal> {
        let groups = self.groups.iter().cloned().map(Principal::Group);
        std::iter::once(Principal::User(self.name.clone())).chain(groups)
    }
}
