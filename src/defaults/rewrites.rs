use json_patch::PatchOperation;
use serde_json::{Map, Value, json};

use super::set;
use crate::model::{Choice, Labels, PolicySpec};

/// A spelling that ClusterPulse's guide uses and ClusterPulse refuses.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Rewrite<'a> {
    /// `default: all` or `default: filtered`.
    ClusterDefault {
        /// The guide's word.
        written: &'static str,
        /// The one that ClusterPulse reads.
        meant: &'static str,
    },
    /// A selector that holds labels and nothing else.
    BareLabels {
        /// The position of its rule.
        rule: usize,
        /// The labels.
        labels: &'a Labels,
    },
}

/// Everything in `policy` that is to be spelt differently.
pub(crate) fn rewrites(policy: &PolicySpec) -> impl Iterator<Item = Rewrite<'_>> {
    let default = match *policy.cluster_default() {
        Choice::Legacy(meant, written) => Some(Rewrite::ClusterDefault { written, meant: meant.into() }),
        _ => None,
    };
    let bare = policy.rules().iter().enumerate().filter(|(_, rule)| rule.selector.labels_are_bare.0);
    default
        .into_iter()
        .chain(bare.map(|(rule, it)| Rewrite::BareLabels { rule, labels: &it.selector.labels }))
}

impl Rewrite<'_> {
    /// The operation that carries it out.
    pub(crate) fn patch(&self) -> PatchOperation {
        match self {
            Self::ClusterDefault { meant, .. } => set(["spec", "scope", "clusters", "default"], json!(meant)),
            Self::BareLabels { rule, labels } => {
                let labels: Map<_, _> = labels
                    .iter()
                    .map(|(key, value)| (key.to_string(), Value::from(value.as_str())))
                    .collect();
                set(
                    ["spec", "scope", "clusters", "rules", &rule.to_string(), "selector"],
                    json!({"matchLabels": labels}),
                )
            }
        }
    }
}
