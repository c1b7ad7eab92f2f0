//! Whether an update only keeps a fault that the stored object has.

use foldhash::HashMap;

use crate::budget::Budget;
use crate::rules::{Extent, Fault, Needs, Rule};

/// The faults of the stored object.
#[derive(Default)]
pub struct Inheritance {
    faults: HashMap<(Rule, String), Vec<Extent>>,
}

impl FromIterator<Fault> for Inheritance {
    fn from_iter<I: IntoIterator<Item = Fault>>(findings: I) -> Self {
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
    pub fn excuses(&mut self, finding: &Fault, budget: &Budget) -> bool {
        // What was not read cannot be compared, and rights are about the change, not the object.
        if finding.rule == Rule::LimitExceeded || finding.rule.needs() == Needs::Rights {
            return false;
        }
        let identity = finding.identity.as_ref().unwrap_or(&finding.message);
        let before = self.faults.get_mut(&(finding.rule, identity.clone()));
        before.is_some_and(|before| finding.extent.is_within(before, budget))
    }
}
