//! Where in a policy a fault is.

use crate::model::{Policy, Step, TypeAccess};
use crate::rules::{Fault, Rule};

/// The part of a policy that a fault is in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum FaultPlace {
    /// Outside the rules.
    Policy,
    /// In the selector of a rule. Such a fault selects less, and never shows more.
    Selector(usize),
    Rule(usize),
    Entry(usize, usize),
    /// An entry in whose place another rule decides.
    OverriddenEntry(usize, usize),
}

impl FaultPlace {
    pub(super) fn of(fault: &Fault) -> Self {
        let field = |step: &Step, name: &str| matches!(step, Step::Field(field) if field == name);
        match fault.path.steps() {
            [_, _, _, rules, Step::Item(rule), rest @ ..] if field(rules, "rules") => match rest {
                [selector, ..] if field(selector, "selector") => Self::Selector(*rule),
                [_, Step::Item(entry)] if fault.rule == Rule::IneffectiveFilter => {
                    Self::OverriddenEntry(*rule, *entry)
                }
                [_, Step::Item(entry), ..] => Self::Entry(*rule, *entry),
                _ => Self::Rule(*rule),
            },
            _ => Self::Policy,
        }
    }

    pub(super) fn rule(self) -> Option<usize> {
        match self {
            Self::Policy => None,
            Self::Selector(rule)
            | Self::Rule(rule)
            | Self::Entry(rule, _)
            | Self::OverriddenEntry(rule, _) => Some(rule),
        }
    }

    pub(super) fn entry(self, policy: &Policy) -> Option<&TypeAccess> {
        let (Self::Entry(rule, entry) | Self::OverriddenEntry(rule, entry)) = self else { return None };
        policy.spec.rules().get(rule)?.resources.types.get(entry)
    }
}
