//! One rule that a role grants: what it allows, where it applies, and which entry it comes from.

use std::fmt::{self, Display, Formatter};

use super::Permissions;
use crate::budget::weight;
use crate::model::{AggregationScope, Binding, Choice, ClusterRole, FieldPath, FunctionResource, Path, Step};

/// One rule that a role grants.
#[derive(Clone, Copy, Debug)]
pub struct Grant<'a> {
    /// The rule.
    pub permissions: Permissions<'a>,
    /// Where it applies.
    pub place: Place<'a>,
    /// The entry of the role that it comes from.
    pub entry: Entry,
    /// The other object that the entry brings in.
    pub through: Through<'a>,
    /// Why the platform may not grant it after all.
    pub defects: Defects,
}

bitflags::bitflags! {
    /// Faults that may stop ACP's controller or Kubernetes from granting a rule.
    ///
    /// The controller is not public, so such a rule may be in force or not. To be safe in both cases, rules judge
    /// it as granted, and an update that removes one of these faults is taken to grant it for the first time.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Defects: u8 {
        /// The role has a field of the wrong type, or lacks a required one.
        const MALFORMED_ROLE = 1;
        /// The same is true of the FunctionResource that the rule is in.
        const MALFORMED_FUNCTION = 1 << 1;
        /// The role has both `rules` and `aggregationRules`.
        const METHOD_CONFLICT = 1 << 2;
        /// One of the role's selectors is invalid. Kubernetes then refuses all that are in the same ClusterRole.
        const INVALID_SELECTOR = 1 << 3;
        /// Kubernetes refuses the rule itself.
        const INVALID_RULE = 1 << 4;
        /// Kubernetes refuses a rule in the same list, and with it the ClusterRole that would hold both.
        const BESIDE_INVALID_RULE = 1 << 5;
    }
}

/// Where a [`Grant`] applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place<'a> {
    /// Wherever the role is bound.
    Level,
    /// Where a FunctionResource's rule binds.
    Binding(&'a Binding),
    /// An aggregation rule's scope.
    Scope(&'a Choice<AggregationScope>),
}

impl Place<'_> {
    /// The steps that it takes to hash or compare it.
    pub(super) fn weight(self) -> usize {
        match self {
            Self::Level => 1,
            Self::Binding(binding) => weight(binding.texts()),
            Self::Scope(scope) => weight([scope.as_str()]),
        }
    }

    /// Returns true if a grant here is known to apply everywhere that a grant at `other` does.
    pub fn includes(self, other: Place<'_>) -> bool {
        let lies_in = |binding: &Binding, scope: &Choice<AggregationScope>| {
            binding.aggregation_scope().is_some_and(|it| scope.is(it))
        };
        match (self, other) {
            (Self::Binding(this), Place::Binding(other)) => this.includes(other),
            (Self::Scope(scope), Place::Binding(binding)) => lies_in(binding, scope),
            (Self::Binding(binding), Place::Scope(scope)) => lies_in(binding, scope) && !binding.is_limited(),
            _ => self == other,
        }
    }
}

/// An entry of a role or of a FunctionResource. It is shown as its field path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Entry {
    /// The entry of `rules` at this position.
    Rule(usize),
    /// The entry of `customRules` at this position.
    CustomRule(usize),
    /// A selector of `aggregationRules`.
    Selector {
        /// The position of the aggregation rule.
        rule: usize,
        /// The position of the selector in it.
        index: usize,
    },
}

impl Entry {
    /// The entry that is at `path`, or that `path` leads into.
    pub fn around(path: &FieldPath) -> Option<Self> {
        use Step::{Field, Item};
        let [_spec, Field(list), Item(position), rest @ ..] = path.steps() else { return None };
        match (list.as_str(), rest) {
            ("rules", _) => Some(Self::Rule(*position)),
            ("customRules", _) => Some(Self::CustomRule(*position)),
            ("aggregationRules", [_, Item(index), ..]) => {
                Some(Self::Selector { rule: *position, index: *index })
            }
            _ => None,
        }
    }
}

impl From<Entry> for FieldPath {
    fn from(entry: Entry) -> Self {
        match entry {
            Entry::Rule(index) => Path::SPEC.entry("rules", index).into(),
            Entry::CustomRule(index) => Path::SPEC.entry("customRules", index).into(),
            Entry::Selector { rule, index } => {
                Path::SPEC.entry("aggregationRules", rule).entry("clusterRoleSelectors", index).into()
            }
        }
    }
}

impl Display for Entry {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        FieldPath::from(*self).fmt(out)
    }
}

/// The other object that a [`Grant`] is written in.
#[derive(Clone, Copy, Debug)]
pub enum Through<'a> {
    /// There is none: the entry holds the rule itself.
    Nothing,
    /// A FunctionResource that the entry names, or any one if the entry names `*`.
    Function(&'a FunctionResource),
    /// A ClusterRole that the entry selects.
    ClusterRole(&'a ClusterRole),
}

impl<'a> Through<'a> {
    /// The object's name.
    pub fn name(self) -> Option<&'a str> {
        match self {
            Self::Nothing => None,
            Self::Function(function) => Some(function.name()),
            Self::ClusterRole(role) => Some(role.name()),
        }
    }
}
