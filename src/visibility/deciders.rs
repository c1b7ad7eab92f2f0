//! Which of a user's policies decides.

use itertools::Itertools;

use super::{Claim, Selection, Shown, Topic};

/// The claims that can decide for one user on one cluster.
///
/// ClusterPulse searches the user's policies twice, from the highest priority down: first for the cluster, and
/// then for the type. The two searches can end at different policies. Equal priorities are tried in no fixed
/// order, so each list holds every claim that could come first.
#[derive(Clone, Debug)]
pub struct Deciders<'a> {
    /// The claims on the cluster. With none, the cluster is hidden.
    pub cluster: Vec<Claim<'a>>,
    /// The claims on the topic. This is empty if the cluster is hidden in every order, or if no policy lists
    /// the custom type.
    pub topic: Vec<Claim<'a>>,
}

impl<'a> Deciders<'a> {
    /// `selections` are the policies that name the user and are in force, in any order.
    pub fn among<'s>(selections: impl Iterator<Item = &'s Selection<'a>> + Clone, topic: Topic<'_>) -> Self
    where
        'a: 's,
    {
        let highest = |topic| {
            selections.clone().filter_map(|it| it.claim(topic)).max_set_by_key(|claim| claim.priority())
        };
        let cluster = highest(Topic::Cluster);
        let may_be_open = cluster.iter().any(|claim| !claim.denies());
        Self { cluster, topic: if may_be_open { highest(topic) } else { Vec::new() } }
    }

    /// Everything that the user may be shown, depending on the order of equal priorities. It is never empty.
    pub fn outcomes(&self) -> impl Iterator<Item = Shown<'a>> {
        let may_be_hidden = self.topic.is_empty() || self.cluster.iter().any(|claim| claim.denies());
        self.topic.iter().map(|claim| claim.shown()).chain(may_be_hidden.then_some(Shown::Nothing))
    }
}
