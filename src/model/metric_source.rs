//! ClusterPulse's MetricSource, which defines a custom resource type.

use strum::{EnumString, IntoStaticStr, VariantNames};

use super::record::record;
use super::{Choice, LabelSelector, List, Object, Vocabulary};
use crate::text::Text;

/// A MetricSource.
pub type MetricSource = Object<SourceSpec>;

/// The part of a MetricSource that decides what a policy shows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SourceSpec {
    source: Source,
    fields: List<SourceField>,
    computed: List<SourceField>,
    rbac: Rbac,
    aggregations: List<Aggregation>,
}

record!(open SourceSpec {
    "source" => source,
    "fields" => fields,
    "computed" => computed,
    "rbac" => rbac,
    "aggregations" => aggregations,
});

impl SourceSpec {
    /// The name by which policies refer to it, if it has one.
    pub fn type_name(&self) -> Option<&str> {
        Some(self.rbac.type_name.as_str()).filter(|name| !name.is_empty())
    }

    /// The fields that it says a policy may filter by. ClusterPulse itself never reads this list.
    pub fn filterable_fields(&self) -> &[Text] {
        &self.rbac.filterable_fields
    }

    /// `fields`: the values that it extracts from each resource.
    pub fn extracted_fields(&self) -> &[SourceField] {
        &self.fields
    }

    /// `computed`: the values that it works out from the extracted ones.
    pub fn computed_fields(&self) -> &[SourceField] {
        &self.computed
    }

    /// The definition of the field `name`. Values are stored by name, so the last one replaces the others.
    pub fn field(&self, name: &str) -> Option<&SourceField> {
        self.fields.iter().chain(&self.computed).rfind(|field| field.name == name)
    }

    /// The names of the fields that it extracts or computes.
    pub fn field_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.fields.iter().chain(&self.computed).map(|field| field.name.as_str())
    }

    /// The type of the field `name`, or `None` if the field is neither extracted nor computed.
    pub fn field_type(&self, name: &str) -> Option<FieldType> {
        let field = self.field(name)?;
        let is_computed = self.computed.iter().any(|computed| computed.name == name);
        Some(field.value_type.known().unwrap_or(if is_computed {
            FieldType::Float
        } else {
            FieldType::String
        }))
    }

    /// The names of its aggregations.
    pub fn aggregations(&self) -> impl Iterator<Item = &str> + Clone {
        self.aggregations.iter().map(|aggregation| aggregation.name.as_str())
    }

    /// Returns true if aggregations are recomputed from the resources that a user can see.
    pub fn recomputes_aggregations(&self) -> bool {
        self.rbac.filter_aggregations.unwrap_or(true)
    }

    /// Returns true if the resources that it collects have no namespace.
    pub fn is_cluster_scoped(&self) -> bool {
        self.source.scope == "Cluster"
    }

    /// The `apiVersion` and `kind` of the resources that it collects.
    pub fn collected_kind(&self) -> (&str, &str) {
        (&self.source.api_version, &self.source.kind)
    }

    /// Returns true if both collect the same resources.
    pub fn collects_like(&self, other: &Self) -> bool {
        self.collected_kind() == other.collected_kind()
            && self.is_cluster_scoped() == other.is_cluster_scoped()
            && self.source.namespaces == other.source.namespaces
            && self.source.label_selector == other.source.label_selector
    }

    /// Returns true if both define the aggregation `name` in the same way.
    pub fn aggregates_like(&self, other: &Self, name: &str) -> bool {
        let is_named = |aggregation: &&Aggregation| aggregation.name == name;
        self.aggregations.iter().filter(is_named).eq(other.aggregations.iter().filter(is_named))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Source {
    api_version: Text,
    kind: Text,
    scope: Text,
    namespaces: Namespaces,
    label_selector: LabelSelector,
}

record!(open Source {
    "apiVersion" => api_version,
    "kind" => kind,
    "scope" => scope,
    "namespaces" => namespaces,
    "labelSelector" => label_selector,
});

#[derive(Clone, Debug, Default, PartialEq)]
struct Namespaces {
    include: List<Text>,
    exclude: List<Text>,
}

record!(open Namespaces { "include" => include, "exclude" => exclude });

/// One of `fields` or `computed`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SourceField {
    /// The name by which filters and aggregations refer to it.
    pub name: Text,
    /// Where the value is in the resource. It is empty for a computed field.
    pub path: Text,
    /// `type`, as written. [`SourceSpec::field_type`] applies the defaults.
    pub value_type: Choice<FieldType>,
    expression: Text,
    default: Option<Text>,
}

record!(open SourceField {
    "name" => name,
    "path" => path,
    "type" => value_type,
    "expression" => expression,
    "default" => default,
});

/// What ClusterPulse converts a field's value to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "camelCase")]
pub enum FieldType {
    /// Text.
    String,
    /// A whole number.
    Integer,
    /// Any number.
    Float,
    /// `true` or `false`.
    Boolean,
    /// A Kubernetes quantity, as a whole number of bytes or millicores.
    Quantity,
    /// An RFC 3339 time, kept as text.
    Timestamp,
    /// The length of a list or a map.
    ArrayLength,
}

impl Vocabulary for FieldType {}

impl FieldType {
    /// Returns true if its values are numbers.
    pub fn is_number(self) -> bool {
        matches!(self, Self::Integer | Self::Float | Self::Quantity | Self::ArrayLength)
    }
}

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
    function: Text,
    field: Text,
    group_by: Text,
    percentile: i64,
    filter: AggregationFilter,
}

record!(open Aggregation {
    "name" => name,
    "function" => function,
    "field" => field,
    "groupBy" => group_by,
    "percentile" => percentile,
    "filter" => filter,
});

#[derive(Clone, Debug, Default, PartialEq)]
struct AggregationFilter {
    field: Text,
    operator: Text,
    value: Text,
}

record!(open AggregationFilter { "field" => field, "operator" => operator, "value" => value });
