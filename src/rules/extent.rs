//! How much a fault is about, so that an update can be seen to narrow or widen it.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use crate::budget::{Budget, weight};
use crate::model::{ClusterSelector, Operator};
use crate::rbac::Term;
use crate::text::Text;

/// How much a fault is about.
#[derive(Clone, Debug)]
pub enum Extent {
    /// One occurrence, on these clusters. A second is a new fault.
    Once(Entries),
    /// Some verbs on some things, each list of which must stay within its older self.
    Grant {
        /// The verbs.
        verbs: Entries,
        /// The things. Findings of one identity have the same lists, in the same order.
        targets: Vec<Entries>,
    },
    /// Every object but those with these labels. More of them narrow it.
    AllBut(HashMap<Text, Entries>),
}

/// Some names, or all that there are.
#[derive(Clone, Debug)]
pub enum Entries {
    /// Every name.
    All,
    /// Shared, as every finding in one rule of a policy is about the same clusters.
    Some(Rc<HashSet<Text>>),
}

impl Entries {
    /// Exactly these.
    pub fn literal(names: impl IntoIterator<Item: Into<Text>>) -> Self {
        Self::Some(Rc::new(names.into_iter().map(Into::into).collect()))
    }

    /// These, where `*` stands for all.
    pub fn of(names: &[Text]) -> Self {
        if names.iter().any(|name| name == "*") { Self::All } else { Self::literal(names.iter().cloned()) }
    }

    /// A rule's `resourceNames`, where none stands for all.
    pub fn of_resource_names(names: &[Text]) -> Self {
        if names.is_empty() { Self::All } else { Self::literal(names.iter().cloned()) }
    }

    /// The clusters of a selector. Patterns and labels cannot be compared, and narrowing one must pass.
    pub fn of_clusters(selector: &ClusterSelector) -> Self {
        let is_by_name = selector.pattern.is_empty() && selector.labels.is_empty();
        if is_by_name { Self::literal(selector.names.iter().cloned()) } else { Self::All }
    }

    fn size(&self) -> usize {
        match self {
            Self::All => usize::MAX,
            Self::Some(names) => names.len(),
        }
    }

    fn contains(&self, name: &Text, budget: &Budget) -> bool {
        match self {
            Self::All => true,
            Self::Some(names) => budget.spend(2 * weight([name])) && names.contains(name),
        }
    }

    fn includes(&self, other: &Self, budget: &Budget) -> bool {
        match (self, other) {
            (Self::All, _) => true,
            (_, Self::All) => false,
            (_, Self::Some(names)) => names.iter().all(|name| self.contains(name, budget)),
        }
    }
}

impl Extent {
    /// What a selector of only `NotIn` and `DoesNotExist` terms picks up.
    pub fn of_exclusions(terms: &[Term<'_>]) -> Self {
        let mut excluded = HashMap::<Text, Entries>::default();
        for term in terms {
            match excluded.entry(term.key.into()).or_insert_with(|| Entries::of(&[])) {
                values if term.operator == Operator::DoesNotExist => *values = Entries::All,
                Entries::Some(values) => Rc::make_mut(values).extend(term.values.iter().cloned()),
                Entries::All => {}
            }
        }
        Self::AllBut(excluded)
    }

    /// Whether this is no more than what stood `before`. An occurrence that excuses it is taken from there.
    pub fn is_within(&self, before: &mut Vec<Self>, budget: &Budget) -> bool {
        let mut affordable = before.iter().enumerate().take_while(|_| budget.spend(1));
        match self {
            Self::Once(clusters) => {
                let fitting = affordable.filter_map(|(index, old)| match old {
                    Self::Once(old) if old.includes(clusters, budget) => Some((old.size(), index)),
                    _ => None,
                });
                // The closest fit leaves the wider ones for the findings that need them.
                fitting.min().map(|(_, index)| before.swap_remove(index)).is_some()
            }
            Self::AllBut(excluded) => affordable.any(|(_, old)| {
                let is_kept_out = |(key, values): (&Text, &Entries)| {
                    budget.spend(2 * weight([key]))
                        && excluded.get(key).is_some_and(|it| it.includes(values, budget))
                };
                matches!(old, Self::AllBut(old) if old.iter().all(is_kept_out))
            }),
            Self::Grant { verbs, targets } => {
                let applying = Vec::from_iter(affordable.filter_map(|(_, old)| match old {
                    Self::Grant { verbs, targets: old } => {
                        old.iter().zip(targets).all(|(old, new)| old.includes(new, budget)).then_some(verbs)
                    }
                    _ => None,
                }));
                match verbs {
                    Entries::All => applying.iter().any(|old| old.includes(verbs, budget)),
                    // Entries may be merged, so each verb can come from another one.
                    Entries::Some(verbs) => {
                        let had = |verb| applying.iter().any(|old| old.contains(verb, budget));
                        !applying.is_empty() && verbs.iter().all(had)
                    }
                }
            }
        }
    }
}
