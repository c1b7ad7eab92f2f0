//! What `access` is asked, and why it may not be able to answer.

use crate::model::{Labels, Map, Moment};
use crate::pattern::Undecided;
use crate::preview::Unanswerable;
use crate::text::{Quoted, Text};

/// What is looked at, where, and when.
#[derive(Clone, Debug)]
pub struct AccessQuery {
    /// The cluster's name.
    pub cluster: Text,
    /// The cluster's labels. ClusterPulse never reads them, so they only affect the notes.
    pub cluster_labels: Labels,
    /// One type, or `None` to ask about the cluster and list the types that are visible.
    pub type_name: Option<Text>,
    /// What is known about one resource of that type.
    pub resource: Resource,
    /// The namespace that ClusterPulse watches. It is not needed if only one namespace holds policies.
    pub policy_namespace: Option<Text>,
    /// The time that validity windows are compared with.
    pub now: Moment,
}

/// One resource. A filter on something that is not given stays undecided.
#[derive(Clone, Debug, Default)]
pub struct Resource {
    /// Its namespace. `""` and `*` say that it has none, as for a cluster-wide operator.
    pub namespace: Option<Text>,
    /// Its name.
    pub name: Option<Text>,
    /// The fields that its MetricSource extracts or computes.
    pub fields: Map<Text>,
    /// Its labels.
    pub labels: Labels,
}

/// Why `access` gives no answer.
#[derive(Debug, thiserror::Error)]
pub enum AccessError {
    /// The catalog does not allow an answer.
    #[error(transparent)]
    Unanswerable(#[from] Unanswerable),
    /// The type that was asked about has several definitions.
    #[error("several MetricSources define the type {} differently, and ClusterPulse may use any of them; keep one", Quoted(.0))]
    AmbiguousType(Text),
    /// The query gives a field that no resource of the type has.
    #[error("the MetricSource of {} does not extract or compute a field {}{advice}", Quoted(.type_name), Quoted(.field))]
    UnknownField {
        /// The type.
        type_name: Text,
        /// The field.
        field: Text,
        /// The field that may have been meant, or the list of fields.
        advice: String,
    },
    /// The query gives a value that does not fit the type of its field.
    #[error("the field {} has the type {field_type}, so it cannot be {}", Quoted(.field), Quoted(.value))]
    ImpossibleValue {
        /// The field.
        field: Text,
        /// Its type, as a MetricSource writes it.
        field_type: &'static str,
        /// The value.
        value: Text,
    },
}

impl From<Undecided> for AccessError {
    fn from(_: Undecided) -> Self {
        Unanswerable::TooLarge.into()
    }
}
