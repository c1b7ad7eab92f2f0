//! The answer to an [`super::AccessQuery`].

use serde::Serialize;
use strum::Display;

use super::Note;
use crate::model::FieldPath;
use crate::text::Text;
use crate::visibility::{Claim, Dormancy};

/// What the user sees, and why.
#[derive(Clone, Debug, Serialize)]
pub struct Answer {
    /// Whether the cluster is open to them at all.
    pub cluster: Explanation,
    /// The type that was asked about, or else every type that is not hidden.
    pub types: Vec<TypeAnswer>,
    /// The policies that name them, from the highest priority down.
    pub policies: Vec<PolicyTrial>,
    /// What else the reader should know about the answer.
    pub notes: Vec<Note>,
    /// Names in the query that may be mistyped.
    pub hints: Vec<String>,
}

/// How much is seen, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Seen {
    /// Nothing of what was asked about.
    Hidden,
    /// It depends on a value that the query does not give.
    Filtered,
    /// All of what was asked about.
    Visible,
}

/// How much is seen, and what decided it.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    /// How much is seen. Where priorities tie, it is the most that any order shows.
    pub verdict: Seen,
    /// The policy that decided, if one did.
    pub policy: Option<Text>,
    /// The field of that policy.
    pub path: Option<FieldPath>,
    /// The cause in words.
    pub reason: String,
    /// Whether another order of the policies with equal priorities gives another answer.
    pub depends_on_order: bool,
    /// A policy that gives another answer if ClusterPulse tries it first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tied_with: Option<Text>,
}

impl Explanation {
    pub(super) fn by(claim: Claim<'_>, verdict: Seen, reason: impl Into<String>) -> Self {
        let (policy, path) = (Some(claim.policy.name().into()), Some(claim.path()));
        Self { verdict, policy, path, ..Self::hidden_by_default(reason) }
    }

    pub(super) fn hidden_by_default(reason: impl Into<String>) -> Self {
        let reason = reason.into();
        Self {
            verdict: Seen::Hidden,
            policy: None,
            path: None,
            reason,
            depends_on_order: false,
            tied_with: None,
        }
    }

    pub(super) fn set_tie(&mut self, rival: Option<Claim<'_>>) {
        self.depends_on_order = rival.is_some();
        self.tied_with = rival.map(|rival| rival.policy.name().into());
    }
}

/// What is seen of one type, or of one resource of it.
#[derive(Clone, Debug, Serialize)]
pub struct TypeAnswer {
    /// The type.
    #[serde(rename = "type")]
    pub name: Text,
    /// How much is seen, and why.
    #[serde(flatten)]
    pub explanation: Explanation,
    /// Each filter on the type.
    pub filters: Vec<FilterResult>,
    /// Each aggregation of the type's MetricSource. It is empty unless the type is granted.
    pub aggregations: Vec<Aggregation>,
    /// Whether aggregations count only the resources that the user sees. It is set for a granted custom type.
    pub recomputed: Option<bool>,
}

impl TypeAnswer {
    pub(super) fn unfiltered(name: &str, explanation: Explanation) -> Self {
        Self {
            name: name.into(),
            explanation,
            filters: Vec::new(),
            aggregations: Vec::new(),
            recomputed: None,
        }
    }

    /// The names of the aggregations that the user sees.
    pub fn shown_aggregations(&self) -> impl Iterator<Item = &str> + Clone {
        self.aggregations.iter().filter(|it| it.visible).map(|it| it.name.as_str())
    }
}

/// What one filter does to the resource.
#[derive(Clone, Debug, Serialize)]
pub struct FilterResult {
    /// Which filter: `namespaces`, `names`, `fields.phase` or `labels.tier`.
    pub filter: String,
    /// What it does.
    pub outcome: FilterOutcome,
    /// The field that decided: one entry, a list, or the whole filter.
    pub path: FieldPath,
    /// The cause in words.
    pub reason: String,
}

/// What one filter does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum FilterOutcome {
    /// It lets the resource through.
    Passes,
    /// It hides the resource.
    Hides,
    /// The query does not give the value that it looks at.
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
    /// One of its rules selects the cluster.
    Matches,
    /// None of its rules selects the cluster, but `default: allow` makes it apply to the built-in types.
    ByDefault,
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

impl From<Dormancy> for Standing {
    fn from(dormancy: Dormancy) -> Self {
        match dormancy {
            Dormancy::Disabled => Self::Disabled,
            Dormancy::UnreadableDate => Self::UnreadableDate,
            Dormancy::NotYetValid => Self::NotYetValid,
            Dormancy::Expired => Self::Expired,
        }
    }
}
