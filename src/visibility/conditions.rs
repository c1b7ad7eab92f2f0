//! The tests that an entry puts a resource to, and the aggregations that it shows.

use std::fmt::{self, Display, Formatter};

use crate::model::{Aggregations, BuiltInType, FieldType, FilterLists, SourceSpec, TypeAccess};
use crate::pattern::{Language, Solver, SyntaxError, Undecided, Universe};
use crate::text::Key;

/// The characters of a filter entry with a wildcard that ClusterPulse passes to the regular expression as they are.
pub const REGEX_SYNTAX: [char; 11] = ['[', ']', '(', ')', '{', '}', '+', '^', '$', '\\', '|'];

/// The type of the resources, which settles what a filter can look at.
#[derive(Clone, Copy, Debug)]
pub enum ResourceType<'a> {
    /// A type that ClusterPulse always collects.
    BuiltIn(BuiltInType),
    /// A custom type and its MetricSource. Without that, the type is taken to have a namespace and every field.
    Custom(Option<&'a SourceSpec>),
}

/// What a filter looks at. It displays as its place under `filters`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Attribute<'a> {
    /// The namespace. A resource without one, such as a cluster-wide operator, passes the filter.
    Namespace,
    /// The name.
    Name,
    /// A field, as [`super::compared_as`] prints it. It is `""` where a resource has no value.
    Field(&'a str),
    /// A label. It is `""` where a node does not have it.
    Label(&'a str),
}

impl<'a> Attribute<'a> {
    /// The key of its filter under `filters`, and the key below that for a field or a label.
    pub fn keys(self) -> (&'static str, Option<&'a str>) {
        match self {
            Self::Namespace => ("namespaces", None),
            Self::Name => ("names", None),
            Self::Field(name) => ("fields", Some(name)),
            Self::Label(key) => ("labels", Some(key)),
        }
    }
}

impl Display for Attribute<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (filter, key) = self.keys();
        out.write_str(filter)?;
        key.map_or(Ok(()), |key| Key(key).fmt(out))
    }
}

/// What a filter asks of its attribute.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Test<'a> {
    /// It must pass these lists: see [`ListMatch`].
    Lists(&'a FilterLists),
    /// It must be this text.
    Equals(&'a str),
}

/// What ClusterPulse does with a filter, given what the resources of the type have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    /// It tests the value of each resource.
    Applied,
    /// No resource has the field, so it tests `""` for all of them.
    AppliedToEmptyText,
    /// Every resource passes.
    Skipped,
    /// No resource passes.
    HidesAll,
}

/// One filter of an entry. A resource is shown if it passes all of them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Condition<'a> {
    /// What it looks at.
    pub attribute: Attribute<'a>,
    /// What it asks.
    pub test: Test<'a>,
    /// Whether that has any effect.
    pub treatment: Treatment,
}

impl Condition<'_> {
    /// The values of the attribute with which a resource passes. Where no resource has the attribute, that is
    /// every value or none. Fails if ClusterPulse cannot compile one of the entries.
    pub fn passing(self, solver: &Solver<'_>) -> Result<Result<Language, SyntaxError>, Undecided> {
        let written = match self.test {
            Test::Lists(lists) => lists.passing().cloned(),
            Test::Equals(value) => Ok(Language::literals([value])),
        };
        Ok(match (self.treatment, written) {
            (Treatment::Applied, written) | (_, written @ Err(_)) => written,
            (Treatment::AppliedToEmptyText, Ok(written)) if solver.contains(&written, "")? => {
                Ok(Language::everything())
            }
            (Treatment::Skipped, Ok(_)) => Ok(Language::everything()),
            (Treatment::AppliedToEmptyText | Treatment::HidesAll, Ok(_)) => Ok(Language::nothing()),
        })
    }
}

impl ResourceType<'_> {
    /// The texts that `attribute` can be in a resource of this type.
    pub fn universe(self, attribute: Attribute<'_>) -> Universe {
        match (attribute, self) {
            (Attribute::Namespace, _) | (Attribute::Name, Self::BuiltIn(BuiltInType::Namespaces)) => {
                Universe::Label
            }
            (Attribute::Name, Self::BuiltIn(BuiltInType::Nodes)) => Universe::Subdomain,
            (Attribute::Name, _) => Universe::Line,
            (Attribute::Field(_) | Attribute::Label(_), _) => Universe::Text,
        }
    }

    /// The filters of `entry`. They apply under `visibility: all` too.
    pub fn conditions(self, entry: &TypeAccess) -> impl Iterator<Item = Condition<'_>> {
        let filters = &entry.filters;
        let namespaces = filters.namespaces.iter().map(|lists| (Attribute::Namespace, Test::Lists(lists)));
        let names = filters.names.iter().map(|lists| (Attribute::Name, Test::Lists(lists)));
        let fields = filters.fields.iter().map(|(name, lists)| (Attribute::Field(name), Test::Lists(lists)));
        let labels = filters.labels.iter().map(|(key, value)| (Attribute::Label(key), Test::Equals(value)));
        namespaces.chain(names).chain(fields).chain(labels).map(move |(attribute, test)| {
            let treatment = match test {
                Test::Lists(lists) if lists.is_empty() => Treatment::Skipped,
                _ => self.treatment(attribute),
            };
            Condition { attribute, test, treatment }
        })
    }

    /// What ClusterPulse does with a filter on `attribute` that lists something.
    pub fn treatment(self, attribute: Attribute<'_>) -> Treatment {
        use BuiltInType::{Events, Nodes, Operators, Pods};
        match (attribute, self) {
            (Attribute::Namespace, Self::BuiltIn(Operators | Pods)) => Treatment::Applied,
            (Attribute::Namespace, Self::Custom(source))
                if !source.is_some_and(SourceSpec::is_cluster_scoped) =>
            {
                Treatment::Applied
            }
            (Attribute::Namespace, _) => Treatment::Skipped,
            (Attribute::Name, Self::BuiltIn(Events)) => Treatment::HidesAll,
            (Attribute::Name, _) | (Attribute::Label(_), Self::BuiltIn(Nodes)) => Treatment::Applied,
            (Attribute::Label(_), _) => Treatment::HidesAll,
            (Attribute::Field(name), _) if self.field_type(name).is_some() => Treatment::Applied,
            (Attribute::Field(_), _) => Treatment::AppliedToEmptyText,
        }
    }

    /// The type of the field `name`, or `None` if the resources have no such field.
    pub fn field_type(self, name: &str) -> Option<FieldType> {
        match self {
            Self::BuiltIn(_) => None,
            Self::Custom(None) => Some(FieldType::String),
            Self::Custom(Some(source)) => source.field_type(name),
        }
    }
}

/// One of the two lists of a filter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Side {
    /// `allowed`.
    Allowed,
    /// `denied`.
    Denied,
}

/// What a filter's lists make of one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListMatch {
    /// The denied entry at this position matches. Denied beats allowed.
    Denied(usize),
    /// The allowed entry at this position matches, and no denied one does.
    Allowed(usize),
    /// No denied entry matches, and there is no allowed list.
    NotDenied,
    /// There is an allowed list, and no entry of it matches.
    NotAllowed,
}

impl ListMatch {
    /// `matches` says whether the entry at a position of one of the lists matches the value.
    pub fn of(lists: &FilterLists, mut matches: impl FnMut(Side, usize) -> bool) -> Self {
        if let Some(index) = (0..lists.denied.len()).find(|index| matches(Side::Denied, *index)) {
            Self::Denied(index)
        } else if lists.allowed.is_empty() {
            Self::NotDenied
        } else {
            let found = (0..lists.allowed.len()).find(|index| matches(Side::Allowed, *index));
            found.map_or(Self::NotAllowed, Self::Allowed)
        }
    }

    /// Returns true if the value passes the filter.
    pub fn passes(self) -> bool {
        matches!(self, Self::Allowed(_) | Self::NotDenied)
    }
}

/// What an entry's `aggregations` make of one aggregation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AggregationMatch {
    /// It is in `exclude`, which applies even beside `include`.
    Excluded,
    /// It is in `include`.
    Included,
    /// There is an `include` list without it.
    NotIncluded,
    /// Neither list is about it.
    Unrestricted,
}

impl AggregationMatch {
    /// Looks `name` up in both lists.
    pub fn of(lists: &Aggregations, name: &str) -> Self {
        if lists.exclude.iter().any(|listed| listed == name) {
            Self::Excluded
        } else if lists.include.is_empty() {
            Self::Unrestricted
        } else if lists.include.iter().any(|listed| listed == name) {
            Self::Included
        } else {
            Self::NotIncluded
        }
    }

    /// Returns true if the aggregation is shown.
    pub fn passes(self) -> bool {
        matches!(self, Self::Included | Self::Unrestricted)
    }
}
