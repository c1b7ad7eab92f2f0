//! The lookups of policies. Thousands can name one group, so rules find the few that matter without a scan.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use foldhash::quality::FixedState;
use itertools::Itertools;

use super::indexes::stored_in;
use super::key::Key;
use super::table::Keys;
use super::{Catalog, Indexed, Table};
use crate::model::{Effect, Policy, PolicySpec, Principal, id};
use crate::pattern::{Language, PrefixIndex};
use crate::text::Text;

/// Ids of policies, of any namespace. Each index is built from all the policies on its first use after a change.
#[derive(Debug, Default)]
pub(super) struct PolicyIndexes {
    /// By the clusters that their rules select.
    by_cluster: OnceLock<PrefixIndex<Text>>,
    /// The Allows, sorted by a hash of what they show.
    by_entries: OnceLock<Vec<(u64, Text)>>,
    /// Those with `default: allow`.
    with_default: OnceLock<Vec<Text>>,
}

fn id_of(policy: &Policy) -> Text {
    id(&policy.metadata.namespace, policy.name())
}

impl Indexed for PolicySpec {
    const HAS_OLD_SPELLINGS: bool = true;
    stored_in!(policies);

    fn add_keys(policy: &Policy, keys: &mut Keys<'_>) {
        let namespace = &policy.metadata.namespace;
        if let Some(effect) = policy.spec.access.effect.known().map(<&str>::from) {
            keys.add(Key::HasEffect { namespace, effect });
            policy.spec.principals().for_each(|to| keys.add(Key::Applies { namespace, effect, to: &to }));
        }
        if policy.spec.is(Effect::Allow) && policy.spec.affects_lower_policies() {
            policy.spec.principals().for_each(|to| keys.add(Key::Overrides { namespace, to: &to }));
        }
        for access in policy.spec.entries() {
            keys.add(Key::Refers { namespace, name: &access.name });
        }
    }

    fn rank(policy: &Policy) -> u16 {
        rank_of_priority(policy.spec.identity.priority)
    }
}

/// A higher priority gets a lower rank. The valid priorities, 1 to 10,000, each get their own.
fn rank_of_priority(priority: i64) -> u16 {
    u16::MAX - u16::try_from(priority.max(0)).unwrap_or(u16::MAX)
}

impl Table<PolicySpec> {
    /// The policies of `namespace` with this effect that name `principal`, from the highest priority down.
    pub fn naming(
        &self,
        namespace: &str,
        effect: Effect,
        principal: &Principal,
    ) -> impl Iterator<Item = &Policy> + use<'_> {
        self.naming_within(namespace, effect, principal, i64::MIN..=i64::MAX)
    }

    /// Like [`Self::naming`], but only for these priorities. The other policies cost nothing.
    pub fn naming_within(
        &self,
        namespace: &str,
        effect: Effect,
        principal: &Principal,
        priorities: RangeInclusive<i64>,
    ) -> impl Iterator<Item = &Policy> + use<'_> {
        self.with_priorities(Key::Applies { namespace, effect: effect.into(), to: principal }, priorities)
    }

    /// Like [`Self::naming_within`], for the Allows that can change what lower policies show.
    pub fn overriding(
        &self,
        namespace: &str,
        principal: &Principal,
        priorities: RangeInclusive<i64>,
    ) -> impl Iterator<Item = &Policy> + use<'_> {
        self.with_priorities(Key::Overrides { namespace, to: principal }, priorities)
    }

    fn with_priorities(
        &self,
        key: Key<'_>,
        priorities: RangeInclusive<i64>,
    ) -> impl Iterator<Item = &Policy> + use<'_> {
        self.under_within(key, rank_of_priority(*priorities.end())..=rank_of_priority(*priorities.start()))
            .filter(move |policy| priorities.contains(&policy.spec.identity.priority))
    }

    /// The highest priority among the policies of `namespace` with this effect.
    pub fn highest_priority(&self, namespace: &str, effect: Effect) -> Option<i64> {
        let highest = self.under(Key::HasEffect { namespace, effect: effect.into() }).next()?;
        // Priorities beyond the valid range share one rank, so the first of them need not be the highest.
        Some(if PolicySpec::rank(highest) == 0 { i64::MAX } else { highest.spec.identity.priority.max(0) })
    }

    /// The policies of `namespace` that list the type `type_name`, from the highest priority down.
    pub fn listing(&self, namespace: &str, type_name: &str) -> impl Iterator<Item = &Policy> + use<'_> {
        self.under(Key::Refers { namespace, name: type_name })
    }

    /// The policies of any namespace with a rule that may select one of `clusters`. One can come several times.
    pub fn selecting<'a, 'c>(
        &'a self,
        clusters: &'c Language,
    ) -> impl Iterator<Item = &'a Policy> + use<'a, 'c> {
        let entries = |policy: &'a Policy| {
            policy.spec.rules().iter().map(|rule| (rule.selector.clusters(), id_of(policy)))
        };
        let index = self
            .policy_indexes()
            .by_cluster
            .get_or_init(|| self.sorted().into_iter().flat_map(entries).collect());
        index.meeting(clusters).filter_map(|id| self.get(id))
    }

    /// The policies of any namespace that have `default: allow`, which is about every cluster.
    pub fn with_default(&self) -> impl Iterator<Item = &Policy> {
        let has_default = |policy: &&Policy| policy.spec.has_default_allow();
        let ids = self
            .policy_indexes()
            .with_default
            .get_or_init(|| self.iter().filter(has_default).map(id_of).sorted().collect());
        ids.iter().filter_map(|id| self.get(id))
    }

    /// The Allows of any namespace that do not show the same as `policy`. The others cost nothing.
    pub fn showing_otherwise(&self, policy: &PolicySpec) -> impl Iterator<Item = &Policy> + use<'_> {
        // A fixed seed keeps the order, and so the reported conflicts, the same in every run.
        let digest = |policy: &PolicySpec| policy.digest_of_entries(&FixedState::default());
        let index = self.policy_indexes().by_entries.get_or_init(|| {
            let allows = self.iter().filter(|policy| policy.spec.is(Effect::Allow));
            allows.map(|allow| (digest(&allow.spec), id_of(allow))).sorted_unstable().collect()
        });
        let own = digest(policy);
        let before = index.iter().take_while(move |(digest, _)| *digest < own);
        let after = index.iter().rev().take_while(move |(digest, _)| *digest > own);
        before.chain(after).filter_map(|(_, id)| self.get(id))
    }
}
