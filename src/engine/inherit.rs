//! Whether an update only keeps a fault that the stored object has.

use foldhash::{HashMap, HashSet};

use crate::budget::Budget;
use crate::rules::{Extent, Finding, Needs, Rule};
use crate::text::Text;

/// The faults of the stored object.
#[derive(Default)]
pub struct Inheritance {
    faults: HashMap<(Rule, String), Vec<Extent>>,
}

impl FromIterator<Finding> for Inheritance {
    fn from_iter<I: IntoIterator<Item = Finding>>(findings: I) -> Self {
        let mut faults: HashMap<_, Vec<_>> = HashMap::default();
        for finding in findings {
            faults
                .entry((finding.rule, finding.identity.unwrap_or(finding.message)))
                .or_default()
                .push(finding.extent);
        }
        Self { faults }
    }
}

impl Inheritance {
    /// Whether `finding` is one of them, and no wider. A fault that stood once excuses one finding.
    pub fn excuses(&mut self, finding: &Finding, budget: &Budget) -> bool {
        // What was not read cannot be compared, and rights are about the change, not the object.
        if finding.rule == Rule::LimitExceeded || finding.rule.needs() == Needs::Rights {
            return false;
        }
        let identity = finding.identity.as_ref().unwrap_or(&finding.message);
        let Some(before) = self.faults.get_mut(&(finding.rule, identity.clone())) else { return false };
        match &finding.extent {
            Extent::Once => before.pop().is_some(),
            Extent::Conditions(conditions) => before.iter().any(|old| match old {
                Extent::Conditions(fewer) => budget.spend(2 + 2 * fewer.len()) && fewer.is_subset(conditions),
                _ => false,
            }),
            Extent::Grant { verbs, targets } => {
                let mut uncovered = Vec::from_iter(verbs);
                before.iter().take_while(|_| !budget.is_exhausted()).any(|old| {
                    let Extent::Grant { verbs: old_verbs, targets: old_targets } = old else { return false };
                    let applies = budget.spend(2 + 2 * (targets.len() + uncovered.len()))
                        && targets.iter().all(|target| includes(old_targets, target));
                    uncovered.retain(|verb| !applies || !includes(old_verbs, verb));
                    applies && uncovered.is_empty()
                })
            }
        }
    }
}

fn includes(set: &HashSet<Text>, item: &str) -> bool {
    set.contains(item) || set.contains("*")
}
