//! The answer to a [`super::Question`].

use serde::Serialize;
use strum::Display;

use super::Note;
use crate::model::Policy;
use crate::text::Text;

/// What the user sees, and why.
#[derive(Clone, Debug, Serialize)]
pub struct Answer {
    /// Whether the cluster is open to them at all.
    pub cluster: Decision,
    /// The type that was asked about, or else every type that is not hidden.
    pub types: Vec<TypeAnswer>,
    /// The policies that name them, in the order in which ClusterPulse tries them.
    pub policies: Vec<PolicyTrial>,
    /// What else bears on the answer.
    pub notes: Vec<Note>,
}

/// How much is seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Verdict {
    /// All of what was asked about.
    Visible,
    /// It depends on a filter that the question does not settle.
    Filtered,
    /// None of it.
    Hidden,
}

/// A verdict, and what decided it.
#[derive(Clone, Debug, Serialize)]
pub struct Decision {
    /// The verdict.
    pub verdict: Verdict,
    /// The policy that decided, if one did.
    pub policy: Option<Text>,
    /// The field of that policy.
    pub path: Option<String>,
    /// The cause in words.
    pub reason: String,
}

impl Decision {
    pub(super) fn by(policy: &Policy, path: String, verdict: Verdict, reason: impl Into<String>) -> Self {
        Self { verdict, policy: Some(policy.name().into()), path: Some(path), reason: reason.into() }
    }

    pub(super) fn hidden_by_default(reason: impl Into<String>) -> Self {
        Self { verdict: Verdict::Hidden, policy: None, path: None, reason: reason.into() }
    }
}

/// What is seen of one type, or of one resource of it.
#[derive(Clone, Debug, Serialize)]
pub struct TypeAnswer {
    /// The type.
    #[serde(rename = "type")]
    pub name: Text,
    /// The verdict and its cause.
    #[serde(flatten)]
    pub decision: Decision,
    /// Each filter on the type, in the order in which they are applied.
    pub filters: Vec<FilterCheck>,
    /// Each aggregation of the type's MetricSource. Empty unless the type is granted.
    pub aggregations: Vec<Aggregation>,
    /// Whether aggregations count only the resources that the user sees. Set for a granted custom type.
    pub recomputed: Option<bool>,
}

/// One filter, held against the resource.
#[derive(Clone, Debug, Serialize)]
pub struct FilterCheck {
    /// Which filter: `namespaces`, `names`, `fields.phase` or `labels.tier`.
    pub filter: String,
    /// What came of it.
    pub outcome: Outcome,
    /// The field that decided: one entry, a list, or the whole filter.
    pub path: String,
    /// The cause in words.
    pub reason: String,
}

/// What came of one filter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Outcome {
    /// It lets the resource through.
    Passes,
    /// It hides the resource.
    Hides,
    /// The question does not give the value that it looks at.
    Undecided,
    /// It has no effect on this type.
    Skipped,
}

/// One aggregation of a custom type.
#[derive(Clone, Debug, Serialize)]
pub struct Aggregation {
    /// Its name in the MetricSource.
    pub name: Text,
    /// Whether the user sees it.
    pub visible: bool,
    /// The cause in words.
    pub reason: &'static str,
}

/// A policy that names the user.
#[derive(Clone, Debug, Serialize)]
pub struct PolicyTrial {
    /// Its name.
    pub name: Text,
    /// Its priority.
    pub priority: i64,
    /// `Allow` or `Deny`.
    pub effect: Text,
    /// Whether it applies to this cluster now.
    pub standing: Standing,
}

/// Whether a policy applies to a cluster at some time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Standing {
    /// It does.
    Matches,
    /// None of its rules selects the cluster.
    OtherClusters,
    /// `enabled` is false.
    Disabled,
    /// `notBefore` is still to come.
    NotYetValid,
    /// `notAfter` has passed.
    Expired,
    /// ClusterPulse cannot parse a date in it, and ignores it without saying so.
    UnreadableDate,
}
