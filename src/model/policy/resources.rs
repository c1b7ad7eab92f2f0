use std::fmt::Write;

use serde::de::{MapAccess, SeqAccess};
use strum::{EnumString, IntoStaticStr, VariantNames};

use super::cached::Cached;
use crate::model::decode::{At, FieldName};
use crate::model::json::RawJson;
use crate::model::record::record;
use crate::model::{Choice, Decode, JsonType, Labels, List, Map, Vocabulary};
use crate::pattern::{Language, SyntaxError};
use crate::text::Text;

/// A rule's `resources`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Resources {
    /// What is shown of each type.
    pub types: List<TypeAccess>,
    /// The text of the field, if it is the map that ClusterPulse 0.x used. It is kept only to detect changes.
    pub legacy: Option<String>,
}

impl Decode for Resources {
    const EXPECTED: JsonType = JsonType::List;

    fn read_items<'de, A: SeqAccess<'de>>(&mut self, items: A, at: &At<'_>) -> Result<bool, A::Error> {
        self.types.read_items(items, at)
    }

    fn read_fields<'de, A: MapAccess<'de>>(&mut self, mut fields: A, _: &At<'_>) -> Result<bool, A::Error> {
        let content = self.legacy.insert(String::new());
        while let Some((FieldName(key), value)) = fields.next_entry::<_, RawJson<'_>>()? {
            write!(content, "{key:?}{}", value.text()).map_err(serde::de::Error::custom)?;
        }
        Ok(true)
    }
}

/// What is shown of one type.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct TypeAccess {
    /// `type`: a [`BuiltInType`], or a MetricSource's `resourceTypeName`.
    pub name: Text,
    /// All, none or some.
    pub visibility: Choice<Visibility>,
    /// Which ones.
    pub filters: Filters,
    /// Which aggregations.
    pub aggregations: Aggregations,
}

impl Default for TypeAccess {
    fn default() -> Self {
        Self {
            name: Text::default(),
            visibility: Choice::Known(Visibility::All),
            filters: Filters::default(),
            aggregations: Aggregations::default(),
        }
    }
}

record!(closed TypeAccess {
    "type" => name (required),
    "visibility" => visibility,
    "filters" => filters,
    "aggregations" => aggregations,
});

impl TypeAccess {
    /// Returns true if it is written to hide some resources or aggregations.
    pub fn restricts(&self) -> bool {
        self.visibility.is(Visibility::None) || !self.filters.is_empty() || !self.aggregations.is_empty()
    }

    /// Returns true for a custom type with `visibility: none`. In an Allow, ClusterPulse does not hide the type
    /// for such an entry, but goes on to look for another entry.
    pub fn passes_on(&self) -> bool {
        self.visibility.is(Visibility::None) && self.name.parse::<BuiltInType>().is_err()
    }
}

/// The types that ClusterPulse collects without a MetricSource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "lowercase")]
#[expect(missing_docs, reason = "each is the type of that name")]
pub enum BuiltInType {
    Nodes,
    Namespaces,
    Pods,
    Operators,
    Alerts,
    Events,
}

impl BuiltInType {
    /// Whether its objects have a namespace for a `namespaces` filter to look at.
    pub fn is_namespaced(self) -> bool {
        matches!(self, Self::Pods | Self::Operators | Self::Events)
    }
}

/// How much of a type is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Visibility {
    /// Everything, though filters still apply.
    All,
    /// Nothing.
    None,
    /// What passes the filters.
    Filtered,
}

impl Vocabulary for Visibility {}

/// Conditions that a resource must all pass.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct Filters {
    /// On its namespace.
    pub namespaces: Option<FilterLists>,
    /// On its name.
    pub names: Option<FilterLists>,
    /// On the fields that its MetricSource extracts.
    pub fields: Map<FilterLists>,
    /// Labels that it must have.
    pub labels: Labels,
}

record!(closed Filters {
    "namespaces" => namespaces,
    "names" => names,
    "fields" => fields,
    "labels" => labels,
});

impl Filters {
    /// Whether no filter is written.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// One filter. A denied value never passes. If `allowed` is empty, every other value passes.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct FilterLists {
    /// Literals and wildcards that pass.
    pub allowed: List<Text>,
    /// Literals and wildcards that do not.
    pub denied: List<Text>,
    passing: Cached<Result<Language, SyntaxError>>,
}

record!(closed FilterLists { "allowed" => allowed, "denied" => denied });

impl FilterLists {
    /// A filter with these two lists.
    pub fn new(allowed: List<Text>, denied: List<Text>) -> Self {
        Self { allowed, denied, passing: Cached::default() }
    }

    /// The values that pass both lists. Fails if ClusterPulse cannot compile one of the entries.
    pub fn passing(&self) -> Result<&Language, SyntaxError> {
        let compile = || {
            let denied = Language::filter_entries(&self.denied)?;
            if self.allowed.is_empty() {
                return Ok(denied.complement());
            }
            Ok(Language::filter_entries(&self.allowed)?.minus(&denied))
        };
        self.passing.get(compile).as_ref().map_err(|error| *error)
    }

    /// Returns true if both lists are empty.
    pub fn is_empty(&self) -> bool {
        self.allowed.is_empty() && self.denied.is_empty()
    }
}

/// Which aggregations of a custom type are shown.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct Aggregations {
    /// Only these.
    pub include: List<Text>,
    /// All but these.
    pub exclude: List<Text>,
}

record!(closed Aggregations { "include" => include, "exclude" => exclude });

impl Aggregations {
    /// Both lists, each with its key.
    pub fn lists(&self) -> [(&'static str, &[Text]); 2] {
        [("include", &self.include), ("exclude", &self.exclude)]
    }

    /// Whether it restricts nothing.
    pub fn is_empty(&self) -> bool {
        self.include.is_empty() && self.exclude.is_empty()
    }
}
