//! Reasons why ClusterPulse may not do what an answer says, or a policy not what its author meant.

use std::collections::BTreeSet;
use std::fmt::Display;

use serde::Serialize;

use crate::model::Policy;
use crate::text::Quoted;

pub(super) type Notes = BTreeSet<Note>;

/// Something to know beside the verdict.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Note {
    /// What sort of thing.
    pub id: NoteKind,
    /// The policy and field that it is about, and what follows.
    pub message: String,
}

/// The sorts of [`Note`]. The first five are where ClusterPulse 1.0 departs from its guide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum NoteKind {
    /// A cluster was selected by its labels alone.
    ClusterLabels,
    /// A cluster was opened by `default: allow`.
    DefaultAllow,
    /// Something was hidden by `view: false`.
    ViewFalse,
    /// Pods were restricted.
    PodsFilter,
    /// An aggregation is in both lists.
    IncludeAndExclude,
    /// Another policy of the same priority could decide instead.
    EqualPriority,
    /// ClusterPulse passes over a part of a policy.
    Ignored,
}

impl NoteKind {
    pub(super) fn at(self, policy: &Policy, path: &str) -> Note {
        self.about(policy, path, "")
    }

    pub(super) fn about(self, policy: &Policy, path: &str, detail: impl Display) -> Note {
        let consequence = match self {
            Self::ClusterLabels => {
                "matches by the guide, but ClusterPulse 1.0 never looks at a cluster's labels"
            }
            Self::DefaultAllow => "opens the cluster by the guide, but ClusterPulse 1.0 ignores it",
            Self::ViewFalse => "hides by the guide, but ClusterPulse 1.0 never checks it",
            Self::PodsFilter => "restricts pods by the guide, but ClusterPulse 1.0 applies no filter to pods",
            Self::IncludeAndExclude => "yields to include by the guide, but ClusterPulse 1.0 also hides ",
            Self::EqualPriority => "may lose, as ClusterPulse tries equal priorities in no fixed order, to ",
            Self::Ignored => "is ignored: ",
        };
        Note { id: self, message: format!("policy {}: {path} {consequence}{detail}", Quoted(policy.name())) }
    }
}
