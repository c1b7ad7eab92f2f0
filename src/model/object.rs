//! What every kind shares: metadata, the half-read [`Document`], and the people that objects name.

use std::fmt::{self, Display, Formatter};

use compact_str::format_compact;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use sonic_rs::LazyValue;

use super::decode::{Decoder, FieldName, Presence, cause_of};
use super::record::record;
use super::{
    ClusterRole, ClusterRoleBinding, Decode, Fault, FunctionResource, Kind, Labels, MetricSource, Policy,
    Problem, RoleTemplate, UserBinding,
};
use crate::text::{Quoted, Text};

/// The most JSON values read from one `spec`. The largest role that ships with ACP has about 1,100.
pub const MAX_VALUES: usize = 250_000;
/// The most malformed or unknown fields noted in one `spec`.
pub const MAX_FAULTS: usize = 10_000;

/// The part of `metadata` that rules read.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Metadata {
    /// Empty while a `generateName` is being mutated.
    pub name: Text,
    /// Empty for a cluster-scoped object.
    pub namespace: Text,
    /// `None` where there is no `labels` map for a patch to add to.
    pub labels: Option<Labels>,
}

record!(open Metadata { "name" => name, "namespace" => namespace, "labels" => labels });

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
    pub faults: Vec<Fault>,
}

impl<S> Object<S> {
    /// `metadata.name`.
    pub fn name(&self) -> &str {
        &self.metadata.name
    }

    /// Whether everything in it was understood, unknown fields aside.
    pub fn is_well_formed(&self) -> bool {
        self.faults.iter().all(|fault| matches!(fault.problem, Problem::Unknown { .. }))
    }

    /// Whether the `spec` of `new` differs from this one only in how it is written.
    pub fn reads_like(&self, new: &Self) -> bool
    where
        S: PartialEq,
    {
        new.is_well_formed() && self.spec == new.spec && self.faults == new.faults
    }

    /// Whether `new` is the first version that a controller can read, and so the first to grant anything.
    pub fn is_repaired_by(&self, new: &Self) -> bool {
        !self.is_well_formed() && new.is_well_formed()
    }
}

/// An object with its metadata read and its `spec` left as text until someone needs it.
#[derive(Clone, Debug, Default)]
pub struct Document<'a> {
    /// Its name and labels.
    pub metadata: Metadata,
    spec: Option<LazyValue<'a>>,
    faults: Vec<Fault>,
}

impl<'a> Document<'a> {
    /// Reads JSON text. Text that is no object gives a document that is malformed.
    pub fn parse(json: &'a str) -> Self {
        sonic_rs::from_str(json).unwrap_or_else(|error: sonic_rs::Error| {
            // serde quotes the offending value, which is the client's text.
            if error.is_unmatched_type() { Self::not_a_map() } else { Self::unreadable(cause_of(&error)) }
        })
    }

    /// Stands for a value of any other JSON type.
    pub fn not_a_map() -> Self {
        Self::unreadable("it is not a map".into())
    }

    /// Stands for an object that is missing or could not be read.
    pub fn unreadable(cause: String) -> Self {
        let fault = Fault { path: "object".into(), problem: Problem::Unreadable(cause) };
        Self { faults: vec![fault], ..Self::default() }
    }

    /// The text of `spec`. An absent one reads as empty.
    pub fn spec_text(&self) -> &str {
        self.spec.as_ref().map_or("{}", LazyValue::as_raw_str)
    }

    /// Whether the metadata was understood.
    pub fn is_readable(&self) -> bool {
        self.faults.is_empty()
    }

    /// Reads the rest, within [`MAX_VALUES`] and [`MAX_FAULTS`].
    pub fn decode<S: Decode>(&self) -> Object<S> {
        self.decode_with(Decoder::new(MAX_VALUES, MAX_FAULTS), self.spec_text())
    }

    fn decode_with<S: Decode>(&self, decoder: Decoder, json: &str) -> Object<S> {
        if self.faults.iter().any(|fault| matches!(fault.problem, Problem::Unreadable(_))) {
            return Object { metadata: Metadata::default(), spec: S::default(), faults: self.faults.clone() };
        }
        let spec = decoder.read("spec", json);
        let faults = self.faults.iter().cloned().chain(decoder.into_faults()).collect();
        Object { metadata: self.metadata.clone(), spec, faults }
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Document<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(DocumentVisitor)
    }
}

struct DocumentVisitor;

impl<'de> Visitor<'de> for DocumentVisitor {
    type Value = Document<'de>;

    fn expecting(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str("a Kubernetes object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Self::Value, A::Error> {
        let decoder = Decoder::new(MAX_VALUES, MAX_FAULTS);
        let (mut metadata, mut spec, mut presence) = (Metadata::default(), None, Presence::Null);
        while let Some(FieldName(name)) = fields.next_key()? {
            match &*name {
                "metadata" => {
                    presence = fields.next_value_seed(decoder.at("metadata").fill(&mut metadata))?
                }
                "spec" => spec = fields.next_value()?,
                _ => fields.next_value().map(|IgnoredAny| ())?,
            }
        }
        if presence == Presence::Null {
            decoder.at("metadata").fault(Problem::Missing);
        }
        Ok(Document { metadata, spec, faults: decoder.into_faults() })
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
        let document = Document::parse(json);
        let (decoder, spec) = (Decoder::new(usize::MAX, usize::MAX), document.spec_text());
        match kind {
            Kind::RoleTemplate => Self::RoleTemplate(document.decode_with(decoder, spec)),
            Kind::FunctionResource => Self::FunctionResource(document.decode_with(decoder, spec)),
            Kind::MonitorAccessPolicy => Self::MonitorAccessPolicy(document.decode_with(decoder, spec)),
            Kind::UserBinding => Self::UserBinding(document.decode_with(decoder, spec)),
            Kind::MetricSource => Self::MetricSource(document.decode_with(decoder, spec)),
            // The RBAC kinds have no `spec`: their content stands beside `metadata`.
            Kind::ClusterRole => Self::ClusterRole(document.decode_with(decoder, json)),
            Kind::ClusterRoleBinding => Self::ClusterRoleBinding(document.decode_with(decoder, json)),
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
