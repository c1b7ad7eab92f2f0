//! Label selectors over the catalog's ClusterRoles.

use std::fmt::{self, Display, Formatter};

use foldhash::HashSet;

use crate::budget::{Budget, weight};
use crate::catalog::Table;
use crate::model::{ClusterRole, ClusterRoleBody, LabelSelector, Metadata, Operator};
use crate::text::{Listed, Quoted, Text};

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
    /// Whether only objects that have the label can satisfy it.
    pub fn requires_label(self) -> bool {
        matches!(self.operator, Operator::In | Operator::Exists)
    }

    /// Whether an object with this metadata satisfies it.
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
    let cost: usize =
        terms.iter().map(|term| 3 + weight([term.key]).saturating_mul(term.values.len().max(1))).sum();
    if !budget.spend(30 * cost) {
        return Vec::new();
    }
    let candidates = rarest(terms, roles, budget).into_iter().take_while(|_| budget.spend(10 + cost));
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
    while budget.spend(8 * walks.len()) {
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
pub(super) fn select_through_aggregation<'a>(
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
