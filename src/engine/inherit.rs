//! Whether a change only keeps a fault that was there before.

use foldhash::HashMap;

use crate::budget::Budget;
use crate::rules::{Comparison, Fault, FaultKey, Judged, Needs, Rule};

/// The faults that an object had before a change.
pub(super) struct Inheritance<'a> {
    /// For each key of a stored fault, how many new faults it can still excuse.
    unused: HashMap<FaultKey, usize>,
    tolerates: Box<Tolerance<'a>>,
    budget: &'a Budget,
}

type Tolerance<'a> = dyn FnMut(&Fault, bool) -> bool + 'a;

impl<'a> Inheritance<'a> {
    /// `stored` holds the faults of the old side of `comparison`.
    pub(super) fn new<S: Judged>(comparison: Comparison<'a, S>, stored: Vec<Fault>) -> Self {
        let mut unused = HashMap::default();
        // What was not read cannot be compared.
        for fault in stored.iter().filter(|fault| fault.rule != Rule::LimitExceeded) {
            *unused.entry(fault.key()).or_default() += 1;
        }
        Self { unused, tolerates: Box::new(S::tolerance(comparison, stored)), budget: comparison.budget }
    }

    /// Returns true if `fault` was there before and the change gains nothing through it.
    ///
    /// One stored fault excuses one new fault, unless that may repeat.
    pub(super) fn excuses(&mut self, fault: &Fault) -> bool {
        // The rules on rights are about the write, not about the object.
        if fault.rule.needs() == Needs::Rights {
            return false;
        }
        let unused = self.unused.get_mut(&fault.key()).filter(|unused| fault.may_repeat || **unused > 0);
        let is_excused = (self.tolerates)(fault, unused.is_some()) && !self.budget.is_exhausted();
        if let Some(unused) = unused.filter(|_| is_excused) {
            *unused = unused.saturating_sub(1);
        }
        is_excused
    }
}
