//! What a comparison finds.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use itertools::Itertools;
use jiff::Timestamp;

use crate::model::{Content, FieldPath, Kind, Object, Principal, SourceSpec};
use crate::pattern::Undecided;
use crate::text::{Quoted, Text};
use crate::visibility::Topic;

/// Everything that a change makes visible, or may make visible.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Gains {
    /// One gain for each target, deciding rule and set of interchangeable subjects.
    pub shown: Vec<Gain>,
    /// The changes that could not be decided. Each of them counts as a gain.
    pub unproven: Vec<Unproven>,
}

impl Gains {
    /// Returns true if it is certain that nobody can see anything new.
    pub fn is_empty(&self) -> bool {
        self.shown.is_empty() && self.unproven.is_empty()
    }
}

/// Something that was hidden and is now visible.
#[derive(Clone, Debug, PartialEq)]
pub struct Gain {
    /// The namespace of the policies.
    pub namespace: Text,
    /// What becomes visible.
    pub target: Target,
    /// Who sees it. These subjects are interchangeable, and the example uses the first.
    pub subjects: Vec<Principal>,
    /// The policy that shows it.
    pub policy: Text,
    /// The field of that policy that shows it.
    pub path: FieldPath,
    /// The policy that hid it before, or `None` if it was hidden because no policy showed it.
    pub hidden_by: Option<Text>,
    /// Whether the example's whole cluster was hidden before.
    pub with_cluster: bool,
    /// One request that shows the gain.
    pub example: Example,
}

/// A thing that ClusterPulse shows or hides.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Target {
    /// The cluster itself.
    Cluster,
    /// Resources of a built-in or custom type.
    Type(Text),
    /// One aggregation of a custom type.
    Aggregation {
        /// The type.
        type_name: Text,
        /// The aggregation.
        name: Text,
    },
}

impl Target {
    /// A type, and each aggregation of its `source`.
    pub(super) fn of_type(type_name: &str, source: Option<&SourceSpec>) -> impl Iterator<Item = Self> {
        let names = source.into_iter().flat_map(SourceSpec::aggregations).unique();
        let aggregations =
            names.map(move |name| Self::Aggregation { type_name: type_name.into(), name: name.into() });
        std::iter::once(Self::Type(type_name.into())).chain(aggregations)
    }

    /// The type that it belongs to, unless it is the cluster.
    pub fn type_name(&self) -> Option<&str> {
        match self {
            Self::Cluster => None,
            Self::Type(type_name) | Self::Aggregation { type_name, .. } => Some(type_name),
        }
    }

    /// What ClusterPulse looks up for it.
    pub fn topic(&self) -> Topic<'_> {
        self.type_name().map_or(Topic::Cluster, Topic::of_type)
    }
}

impl Display for Target {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cluster => out.write_str("the cluster"),
            Self::Type(name) => write!(out, "type {}", Quoted(name)),
            Self::Aggregation { type_name, name } => {
                write!(out, "aggregation {} of type {}", Quoted(name), Quoted(type_name))
            }
        }
    }
}

/// A concrete request. It names only the attributes of a resource that some filter looks at.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Example {
    /// The user, if the name matters.
    pub user: Option<Text>,
    /// The user's groups.
    pub groups: Vec<Text>,
    /// The cluster.
    pub cluster: Text,
    /// The resource's namespace. It is empty for a cluster-wide operator.
    pub namespace: Option<Text>,
    /// The resource's name.
    pub name: Option<Text>,
    /// The resource's fields. A field may exist on only one side of the change.
    pub fields: BTreeMap<Text, Text>,
    /// The resource's labels. An empty value also stands for a missing label.
    pub labels: BTreeMap<Text, Text>,
    /// The time, or `None` for now.
    pub at: Option<Timestamp>,
}

impl Display for Example {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let user = self.user.iter().cloned().map(Principal::User);
        let subjects = user.chain(self.groups.iter().cloned().map(Principal::Group));
        write!(out, "{} on cluster {}", subjects.format(" and "), Quoted(&self.cluster))?;
        for (what, value) in [("namespace", &self.namespace), ("name", &self.name)] {
            if let Some(value) = value {
                write!(out, ", {what} {}", Quoted(value))?;
            }
        }
        for (what, values) in [("field", &self.fields), ("label", &self.labels)] {
            for (key, value) in values {
                write!(out, ", {what} {} = {}", Quoted(key), Quoted(value))?;
            }
        }
        self.at.map_or(Ok(()), |at| write!(out, ", at {at}"))
    }
}

/// A change that may show more, although there is no example of it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unproven {
    /// The namespace of the changed object.
    pub namespace: Text,
    /// Its kind.
    pub kind: Kind,
    /// Its name.
    pub name: Text,
    /// Why it could not be decided.
    pub cause: Cause,
}

impl Unproven {
    pub(super) fn of<S: Content>(object: &Object<S>, cause: Cause) -> Self {
        Self {
            namespace: object.metadata.namespace.clone(),
            kind: S::KIND,
            name: object.name().into(),
            cause,
        }
    }
}

/// Why a change could not be decided.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[expect(missing_docs, reason = "each message says it")]
pub enum Cause {
    #[error("the policies and their patterns are too complex to compare within the work limit")]
    WorkLimit,
    #[error("the policy {} has, or had, a filter entry that ClusterPulse cannot compile", Quoted(.0))]
    InvalidFilter(Text),
    #[error("the field {} is now read or computed differently, so filters on it may hide less", Quoted(.0))]
    FieldRedefined(Text),
    #[error("the aggregation {} is now computed differently", Quoted(.0))]
    AggregationRedefined(Text),
    #[error("it now collects other resources")]
    OtherResources,
    #[error("filterAggregations is now false, so aggregations also count the resources that filters hide")]
    UnfilteredAggregations,
    #[error("more than one MetricSource defines the type {}", Quoted(.0))]
    AmbiguousType(Text),
}

impl From<Undecided> for Cause {
    fn from(_: Undecided) -> Self {
        Self::WorkLimit
    }
}
