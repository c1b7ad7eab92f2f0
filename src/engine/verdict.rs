//! The outcome of a review.

use std::fmt::{self, Display, Formatter};

use crate::model::{FieldPath, ObjectRef};
use crate::rules::{Action, LiveQuery, Rule};

/// The outcome of a review.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Verdict {
    /// Every finding, by rule and then in the order of the object.
    pub findings: Vec<Finding>,
    /// The rules that found something and were lifted by an exemption, each with that exemption's reason.
    pub exempted: Vec<(Rule, String)>,
    /// What to ask the cluster before reviewing again. If it cannot be asked, this verdict stands.
    pub questions: Vec<LiveQuery>,
}

impl Verdict {
    /// Returns true if the write may go ahead.
    pub fn is_allowed(&self) -> bool {
        self.with_action(Action::Deny).next().is_none()
    }

    /// The rules that deny, or those that warn, each once.
    pub fn rules_with(&self, action: Action) -> impl Iterator<Item = Rule> {
        let mut last = None;
        self.with_action(action)
            .map(|finding| finding.rule)
            .filter(move |rule| last.replace(*rule) != Some(*rule))
    }

    /// The findings that deny, or those that warn.
    pub fn with_action(&self, action: Action) -> impl Iterator<Item = &Finding> + Clone {
        self.findings.iter().filter(move |finding| finding.action == action)
    }
}

/// A finding and what it leads to. It is shown as `[rule] path: message`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// The rule that it breaks.
    pub rule: Rule,
    /// [`Action::Deny`] or [`Action::Warn`].
    pub action: Action,
    /// Why it warns where it would have denied. The message says so too.
    pub leniency: Option<Leniency>,
    /// The other object that the fault is in, if the write introduces it there. The message names it too.
    pub dependent: Option<ObjectRef>,
    /// The field, in the dependent if there is one.
    pub path: FieldPath,
    /// What is wrong and how to fix it, on one line, with any user text quoted.
    pub message: String,
    /// How many faults it stands for. This is 1, unless a rule found too many to list.
    pub count: usize,
}

impl Display for Finding {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "[{}] {}: {}", self.rule, self.path, self.message)
    }
}

/// Why a finding that would deny only warns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Leniency {
    /// The stored object has the fault too.
    #[strum(to_string = "tolerated, as the stored object has this fault too")]
    Inherited,
    /// A privileged requester writes something that the platform ships, and an upgrade must pass.
    #[strum(to_string = "allowed, because this may be a platform upgrade; fix the dependent object")]
    PlatformUpgrade,
    /// The mode is `audit`.
    #[strum(to_string = "would be denied, but rolegate is in audit mode")]
    AuditMode,
}
