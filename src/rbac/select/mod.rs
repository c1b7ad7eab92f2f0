//! Label selectors over the catalog's ClusterRoles.

mod requirements;
mod syntax;

use std::fmt::{self, Display, Formatter};

use foldhash::HashSet;

pub(super) use self::requirements::Requirements;
pub(crate) use self::syntax::{is_valid_selector, selector_errors, selector_query};
use crate::budget::{Budget, weight};
use crate::catalog::{Catalog, Table};
use crate::model::{ClusterRole, ClusterRoleBody, LabelSelector, Metadata, Operator, RoleTemplate};
use crate::text::{Listed, Quoted, Text};

/// The cost of comparing one term with one role, apart from the length of its text.
const TERM_COST: usize = 3;
/// Looking a term up in the index costs as much as comparing it with this many roles.
const LOOKUP_FACTOR: usize = 30;
/// The cost of taking one role from the index, and of keeping it.
const CANDIDATE_COST: usize = 10;

/// One condition of a selector, from either `matchLabels` or `matchExpressions`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Term<'a> {
    /// The label.
    pub key: &'a str,
    /// How it is compared.
    pub operator: Operator,
    /// What it is compared with.
    pub values: &'a [Text],
}

/// The terms of `selector`. One with an unknown operator is left out, which errs towards matching.
pub fn terms(selector: &LabelSelector) -> impl Iterator<Item = Term<'_>> + Clone {
    let labels = selector.match_labels.iter();
    let exact =
        labels.map(|(key, value)| Term { key, operator: Operator::In, values: std::slice::from_ref(value) });
    exact.chain(selector.match_expressions.iter().filter_map(|expression| {
        Some(Term {
            key: &expression.key,
            operator: expression.operator.known()?,
            values: &expression.values,
        })
    }))
}

impl<'t> Term<'t> {
    /// Returns true if only objects that have the label can satisfy it.
    pub fn requires_label(self) -> bool {
        matches!(self.operator, Operator::In | Operator::Exists)
    }

    /// Returns true if an object with this metadata satisfies it.
    pub fn matches(self, metadata: &Metadata) -> bool {
        let value = metadata.label(self.key);
        let is_listed = || value.is_some_and(|value| self.values.iter().any(|listed| listed == value));
        match self.operator {
            Operator::In => is_listed(),
            Operator::NotIn => !is_listed(),
            Operator::Exists => value.is_some(),
            Operator::DoesNotExist => value.is_none(),
        }
    }

    fn cost(self) -> usize {
        TERM_COST + weight([self.key]).saturating_mul(self.values.len().max(1))
    }

    /// A superset of the roles that satisfy it, from the index where that helps.
    fn candidates<'a: 't>(self, roles: &'a Table<ClusterRoleBody>) -> Candidates<'t, 'a> {
        match self.operator {
            Operator::In => {
                Box::new(self.values.iter().flat_map(move |value| roles.labelled(self.key, value)))
            }
            Operator::Exists => Box::new(roles.with_label(self.key)),
            Operator::NotIn | Operator::DoesNotExist => Box::new(roles.iter()),
        }
    }
}

type Candidates<'t, 'a> = Box<dyn Iterator<Item = &'a ClusterRole> + 't>;

impl Display for Term<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (key, operator) = (Quoted(self.key), <&str>::from(self.operator));
        match (self.operator, self.values) {
            (Operator::In, [value]) => write!(out, "{key}: {}", Quoted(value)),
            (_, []) => write!(out, "{key} {operator}"),
            (_, values) => {
                write!(out, "{key} {operator} ({})", Listed::first(3, values.iter().map(|it| Quoted(it))))
            }
        }
    }
}

/// The ClusterRoles that satisfy all of `terms`, by name.
pub fn select<'a>(
    terms: &[Term<'_>],
    roles: &'a Table<ClusterRoleBody>,
    budget: &Budget,
) -> Vec<&'a ClusterRole> {
    let cost: usize = terms.iter().map(|term| term.cost()).sum();
    if !budget.spend(LOOKUP_FACTOR * cost) {
        return Vec::new();
    }
    let candidates =
        rarest(terms, roles, budget).into_iter().take_while(|_| budget.spend(CANDIDATE_COST + cost));
    let mut matched =
        Vec::from_iter(candidates.filter(|role| terms.iter().all(|term| term.matches(&role.metadata))));
    matched.sort_unstable_by_key(|role| role.name());
    matched.dedup_by_key(|role| role.name());
    matched
}

/// The candidates of the term that has fewest, found by walking all in step until one ends.
fn rarest<'a>(
    terms: &[Term<'_>],
    roles: &'a Table<ClusterRoleBody>,
    budget: &Budget,
) -> Vec<&'a ClusterRole> {
    let indexed = terms.iter().filter(|term| term.requires_label());
    let mut walks = Vec::from_iter(indexed.map(|term| (term.candidates(roles), Vec::new())));
    if walks.is_empty() {
        walks.push((Box::new(roles.iter()), Vec::new()));
    }
    while budget.spend(CANDIDATE_COST * walks.len()) {
        for (candidates, seen) in &mut walks {
            match candidates.next() {
                Some(role) => seen.push(role),
                None => return std::mem::take(seen),
            }
        }
    }
    Vec::new()
}

/// What [`select`] finds, and every ClusterRole that those aggregate in turn.
///
/// Kubernetes copies aggregated rules up by itself, but not at once, and never in files.
pub(crate) fn select_through_aggregation<'a>(
    selector: &'a LabelSelector,
    roles: &'a Table<ClusterRoleBody>,
    budget: &Budget,
) -> Vec<&'a ClusterRole> {
    let (mut pending, mut seen, mut reached) = (vec![selector], HashSet::default(), Vec::new());
    while let Some(selector) = pending.pop() {
        for role in select(&Vec::from_iter(terms(selector)), roles, budget) {
            if seen.insert(role.name()) {
                pending.extend(role.spec.selectors());
                reached.push(role);
            }
        }
    }
    reached
}

/// The RoleTemplates that select the ClusterRole with this metadata, directly or through aggregating ClusterRoles.
pub(crate) fn selecting_roles<'a>(
    role: &'a Metadata,
    catalog: &'a Catalog,
    budget: &Budget,
) -> Vec<&'a RoleTemplate> {
    let (mut pending, mut seen, mut selecting) = (vec![role], HashSet::default(), Vec::new());
    while let Some(role) = pending.pop() {
        let matches = |selector| {
            terms(selector).all(|term| budget.spend(CANDIDATE_COST + term.cost()) && term.matches(role))
        };
        for aggregating in catalog.cluster_roles().into_iter().flat_map(|all| all.maybe_selecting(role)) {
            if aggregating.spec.selectors().iter().any(matches) && seen.insert(aggregating.name()) {
                pending.push(&aggregating.metadata);
            }
        }
        let templates = catalog.roles().into_iter().flat_map(|all| all.maybe_selecting(role));
        selecting.extend(templates.filter(|template| template.spec.selectors().any(matches)));
    }
    selecting
}
