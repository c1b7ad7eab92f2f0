//! ClusterPulse's MetricSource.

use super::record::record;
use super::{List, Object};
use crate::text::Text;

/// A MetricSource.
pub type MetricSource = Object<SourceSpec>;

/// The part of a MetricSource that policies depend on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SourceSpec {
    source: Source,
    rbac: Rbac,
    aggregations: List<Aggregation>,
}

record!(open SourceSpec { "source" => source, "rbac" => rbac, "aggregations" => aggregations });

impl SourceSpec {
    /// The name by which policies refer to it, if it has one.
    pub fn type_name(&self) -> Option<&str> {
        Some(self.rbac.type_name.as_str()).filter(|name| !name.is_empty())
    }

    /// The fields that a policy may filter by.
    pub fn filterable_fields(&self) -> &[Text] {
        &self.rbac.filterable_fields
    }

    /// The names of its aggregations.
    pub fn aggregations(&self) -> impl Iterator<Item = &str> + Clone {
        self.aggregations.iter().map(|aggregation| aggregation.name.as_str())
    }

    /// Whether aggregations are recomputed from the resources that a user can see.
    pub fn recomputes_aggregations(&self) -> bool {
        self.rbac.filter_aggregations.unwrap_or(true)
    }

    /// Whether the resources that it collects have no namespace.
    pub fn is_cluster_scoped(&self) -> bool {
        self.source.scope == "Cluster"
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Source {
    scope: Text,
}

record!(open Source { "scope" => scope });

#[derive(Clone, Debug, Default, PartialEq)]
struct Rbac {
    type_name: Text,
    filterable_fields: List<Text>,
    filter_aggregations: Option<bool>,
}

record!(open Rbac {
    "resourceTypeName" => type_name,
    "filterableFields" => filterable_fields,
    "filterAggregations" => filter_aggregations,
});

#[derive(Clone, Debug, Default, PartialEq)]
struct Aggregation {
    name: Text,
}

record!(open Aggregation { "name" => name });
