//! From a RoleTemplate to the permissions that it grants, by all three methods.

use std::fmt::{self, Display, Formatter};
use std::mem::discriminant;

use super::Permissions;
use super::select::select_through_aggregation;
use crate::budget::{Budget, weight};
use crate::catalog::Catalog;
use crate::model::{AggregationScope, Binding, Choice, ClusterRole, FunctionResource, RoleSpec};

/// Charged for each grant. It is far above the time that one takes, so that it bounds their memory.
const GRANT_COST: usize = 50;

/// Everything that a role grants, as far as the catalog can tell.
#[derive(Clone, Debug, Default)]
pub struct Resolution<'a> {
    /// The grants, in the order of the entries that they come from.
    pub grants: Vec<Grant<'a>>,
    /// The positions in `rules` of references that the catalog has no FunctionResource for.
    pub unresolved: Vec<usize>,
}

/// One rule that a role grants, where it applies, and why.
#[derive(Clone, Copy, Debug)]
pub struct Grant<'a> {
    /// The rule.
    pub permissions: Permissions<'a>,
    /// Where it applies.
    pub place: Place<'a>,
    /// The entry of the role that it comes from.
    pub source: Source<'a>,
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
    pub fn weight(self) -> usize {
        match self {
            Self::Level => 1,
            Self::Binding(binding) => weight(binding.texts()),
            Self::Scope(scope) => weight([scope.as_str()]),
        }
    }

    /// Whether a grant here is known to apply everywhere that one at `other` does.
    pub fn includes(self, other: Place<'_>) -> bool {
        match (self, other) {
            (Self::Binding(this), Place::Binding(other)) => this.includes(other),
            _ => self == other,
        }
    }
}

/// The entry of a role that a [`Grant`] comes from. It shows as that entry's field path.
#[derive(Clone, Copy, Debug)]
pub enum Source<'a> {
    /// An entry of `rules`.
    Reference {
        /// Its position.
        index: usize,
        /// The FunctionResource that it names, or one of all for `*`.
        function: &'a FunctionResource,
    },
    /// The entry of `customRules` at this position.
    CustomRule(usize),
    /// A selector of `aggregationRules`.
    Selector {
        /// The position of the aggregation rule.
        rule: usize,
        /// The position of the selector in it.
        index: usize,
        /// A ClusterRole that it picks up.
        role: &'a ClusterRole,
    },
}

impl<'a> Source<'a> {
    /// The name of the other object that the grant comes through, if any.
    pub fn through(self) -> Option<&'a str> {
        match self {
            Self::Reference { function, .. } => Some(function.name()),
            Self::CustomRule(_) => None,
            Self::Selector { role, .. } => Some(role.name()),
        }
    }
}

impl PartialEq for Source<'_> {
    fn eq(&self, other: &Self) -> bool {
        let position = |source: &Self| match *source {
            Self::Reference { index, .. } | Self::CustomRule(index) => (0, index),
            Self::Selector { rule, index, .. } => (rule, index),
        };
        discriminant(self) == discriminant(other)
            && position(self) == position(other)
            && self.through() == other.through()
    }
}

impl Display for Source<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Reference { index, .. } => write!(out, "spec.rules[{index}]"),
            Self::CustomRule(index) => write!(out, "spec.customRules[{index}]"),
            Self::Selector { rule, index, .. } => {
                write!(out, "spec.aggregationRules[{rule}].clusterRoleSelectors[{index}]")
            }
        }
    }
}

/// Resolves `role` against `catalog`. If the budget runs out, grants are missing.
pub fn resolve<'a>(role: &'a RoleSpec, catalog: &'a Catalog, budget: &Budget) -> Resolution<'a> {
    let mut resolution =
        Resolution { grants: Vec::with_capacity(2 * role.references.len()), unresolved: Vec::new() };
    let mut grant = |permissions: Permissions<'a>, place, source| {
        let affordable = budget.spend(GRANT_COST + permissions.targets.size() + permissions.verbs.len());
        affordable.then(|| resolution.grants.push(Grant { permissions, place, source }))
    };
    let mut unresolved = Vec::new();
    let mut walk = || {
        for (index, reference) in role.references.iter().enumerate() {
            let mut through = |function: &'a FunctionResource| {
                function.spec.rules.iter().try_for_each(|rule| {
                    let permissions = Permissions { targets: &rule.targets, verbs: &reference.verbs };
                    grant(permissions, Place::Binding(&rule.binding), Source::Reference { index, function })
                })
            };
            match catalog.function_resources().map(|all| (all, all.get(&reference.name))) {
                Some((all, _)) if reference.name == "*" => {
                    budget.spend(20 * all.iter().len()).then_some(())?;
                    all.sorted().into_iter().try_for_each(through)?;
                }
                Some((_, Some(function))) => through(function)?,
                _ => unresolved.push(index),
            }
        }
        for (index, custom) in role.custom_rules.iter().enumerate() {
            grant((&custom.rule).into(), Place::Level, Source::CustomRule(index))?;
        }
        for (rule, aggregation) in role.aggregation_rules.iter().enumerate() {
            for (index, selector) in aggregation.selectors.iter().enumerate() {
                for role in select_through_aggregation(selector, catalog.cluster_roles()?, budget) {
                    let (place, source) =
                        (Place::Scope(&aggregation.scope), Source::Selector { rule, index, role });
                    role.spec.rules.iter().try_for_each(|held| grant(held.into(), place, source))?;
                }
            }
        }
        Some(())
    };
    walk();
    resolution.unresolved = unresolved;
    resolution
}
