//! What a rule reports, and what makes two reports the same fault.

use super::{Action, LiveQuery, Rule};
use crate::model::FieldPath;
use crate::text::Text;

/// Something that is wrong with an object, before the engine has decided what it leads to.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub rule: Rule,
    pub path: FieldPath,
    /// What is wrong and how to fix it. It is `None` once the rule has reported too many faults to list.
    pub message: Option<String>,
    /// The values that it is about. They are part of its [`FaultKey`].
    pub about: Vec<Text>,
    /// Whether the fault is about the whole object, so that its path is no part of its key.
    pub is_anywhere: bool,
    /// Whether one stored fault can excuse several of these, as when an entry is split in two.
    pub may_repeat: bool,
    pub severity: Severity,
    /// What the API server must confirm before it may deny.
    pub basis: Vec<LiveQuery>,
}

/// What makes a fault the same one in another version of the object.
///
/// Positions in lists are left out, because entries move. The message is left out, so rewording changes no verdict.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FaultKey {
    rule: Rule,
    fields: Vec<Text>,
    about: Vec<Text>,
}

impl Fault {
    pub(crate) fn key(&self) -> FaultKey {
        let fields = self.path.fields().filter(|_| !self.is_anywhere).cloned().collect();
        FaultKey { rule: self.rule, fields, about: self.about.clone() }
    }
}

/// How a fault departs from its rule's usual action.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Severity {
    /// It does not.
    Usual,
    /// It has this action, unless the rule is configured.
    ByDefault(Action),
    /// It is harmless where it stands, so it never denies.
    Harmless,
    /// The vendor's own objects have it, so an audit leaves it out unless the rule is configured.
    OnlyWhenWritten,
}
