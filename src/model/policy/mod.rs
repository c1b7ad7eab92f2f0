//! ClusterPulse's MonitorAccessPolicy. Absent fields take the defaults of the vendor's CRD.

mod cached;
mod cluster_selector;
mod resources;

use std::hash::{BuildHasher, Hash, Hasher};

use itertools::Itertools;
use strum::{EnumString, IntoStaticStr, VariantNames};

pub use self::cluster_selector::ClusterSelector;
pub use self::resources::{
    Aggregations, BuiltInType, FilterLists, Filters, Resources, TypeAccess, Visibility,
};
use super::record::record;
use super::{Choice, List, Moment, Object, Path, Principal, Validity, Vocabulary};
use crate::pattern::Language;
use crate::text::Text;

/// A MonitorAccessPolicy.
pub type Policy = Object<PolicySpec>;

/// Who may, or may not, see what on which clusters.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PolicySpec {
    /// Whom it applies to.
    pub identity: Identity,
    /// Whether it allows or denies.
    pub access: Access,
    scope: Scope,
    lifecycle: Lifecycle,
}

record!(closed PolicySpec {
    "identity" => identity (required),
    "access" => access (required),
    "scope" => scope (required),
    "lifecycle" => lifecycle,
});

impl PolicySpec {
    /// `spec.scope.clusters`, which holds `default` and `rules`.
    pub const CLUSTERS_PATH: Path<'static> = Path::SPEC.field("scope").field("clusters");

    /// Whether the effect is `effect`.
    pub fn is(&self, effect: Effect) -> bool {
        self.access.effect.is(effect)
    }

    /// `scope.clusters.default`.
    pub fn cluster_default(&self) -> &Choice<ClusterDefault> {
        &self.scope.clusters.default
    }

    /// `scope.clusters.rules`.
    pub fn rules(&self) -> &[ClusterRule] {
        &self.scope.clusters.rules
    }

    /// Returns true if it has `default: allow`. It then says something about the built-in types of every cluster.
    pub fn has_default_allow(&self) -> bool {
        self.cluster_default().is(ClusterDefault::Allow)
    }

    /// The entries for types, from all its rules.
    pub fn entries(&self) -> impl Iterator<Item = &TypeAccess> {
        self.rules().iter().flat_map(|rule| &rule.resources.types)
    }

    /// The names of the clusters that any of its rules selects.
    pub fn clusters(&self) -> Language {
        Language::union(self.rules().iter().map(|rule| rule.selector.clusters().clone()))
    }

    /// Returns true for an Allow that can mislead because of the Allows below it. `default: allow` lifts their
    /// filters, and a custom type with `visibility: none` is left for them to show.
    pub fn affects_lower_policies(&self) -> bool {
        let mut entries = self.entries();
        self.is(Effect::Allow) && (self.has_default_allow() || entries.any(TypeAccess::passes_on))
    }

    /// A hash of what it shows. Two Allows with the same one never undo each other, whatever their priorities.
    pub fn digest_of_entries(&self, hasher: &impl BuildHasher) -> u64 {
        let mut state = hasher.build_hasher();
        let mut lists = self.rules().iter().map(|rule| &rule.resources.types);
        let restricts_built_in =
            |entry: &TypeAccess| entry.restricts() && entry.name.parse::<BuiltInType>().is_ok();
        let lifts_its_own = self.has_default_allow() && lists.clone().flatten().any(restricts_built_in);
        // If it shows the same on all its clusters, it does not matter which clusters those are.
        match lists.all_equal_value() {
            Ok(entries) if !lifts_its_own => entries.hash(&mut state),
            _ => {
                for ClusterRule { selector, resources, .. } in self.rules() {
                    (&selector.names, &selector.pattern, &resources.types).hash(&mut state);
                }
            }
        }
        state.finish()
    }

    /// Replaces `scope.clusters`.
    pub(crate) fn set_clusters(&mut self, default: Choice<ClusterDefault>, rules: List<ClusterRule>) {
        self.scope.clusters = Clusters { default, rules };
    }

    /// `lifecycle.validity`.
    pub fn validity(&self) -> &Validity {
        &self.lifecycle.validity
    }

    /// The period, from `now` on, in which ClusterPulse applies the policy. It is `None` if it never will.
    pub fn remaining_life(&self, now: Moment) -> Option<(Moment, Moment)> {
        let (start, end) = self.validity().window().filter(|_| self.access.enabled)?;
        Some((start.max(now), end)).filter(|(start, end)| start <= end)
    }

    /// Everyone that it names.
    pub fn principals(&self) -> impl Iterator<Item = Principal> {
        let Subjects { users, groups, service_accounts } = &self.identity.subjects;
        let accounts = service_accounts.iter().map(|it| Principal::service_account(&it.namespace, &it.name));
        let users = users.iter().cloned().map(Principal::User);
        users.chain(groups.iter().cloned().map(Principal::Group)).chain(accounts)
    }
}

/// `spec.identity`.
#[derive(Clone, Debug, PartialEq)]
pub struct Identity {
    /// Policies are tried from the highest priority down.
    pub priority: i64,
    /// Whom the policy applies to.
    pub subjects: Subjects,
}

impl Default for Identity {
    fn default() -> Self {
        Self { priority: 100, subjects: Subjects::default() }
    }
}

record!(closed Identity { "priority" => priority, "subjects" => subjects (required) });

/// `spec.identity.subjects`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Subjects {
    /// User names.
    pub users: List<Text>,
    /// Group names.
    pub groups: List<Text>,
    /// Service accounts.
    pub service_accounts: List<ServiceAccount>,
}

record!(closed Subjects { "users" => users, "groups" => groups, "serviceAccounts" => service_accounts });

impl Subjects {
    /// How many entries the three lists have together.
    pub fn count(&self) -> usize {
        self.users.len() + self.groups.len() + self.service_accounts.len()
    }
}

/// A service account among the subjects.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ServiceAccount {
    /// Its name.
    pub name: Text,
    /// Its namespace. ClusterPulse takes an absent one as `default`.
    pub namespace: Text,
}

record!(closed ServiceAccount { "name" => name (required), "namespace" => namespace } then default_namespace);

impl ServiceAccount {
    fn default_namespace(&mut self) {
        if self.namespace.is_empty() {
            self.namespace = "default".into();
        }
    }
}

/// `spec.access`.
#[derive(Clone, Debug, PartialEq)]
pub struct Access {
    /// Allow or Deny.
    pub effect: Choice<Effect>,
    /// A disabled policy is ignored.
    pub enabled: bool,
}

impl Default for Access {
    fn default() -> Self {
        Self { effect: Choice::default(), enabled: true }
    }
}

record!(closed Access { "effect" => effect (required), "enabled" => enabled });

/// What a policy does to the clusters that it matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
pub enum Effect {
    /// Shows them, through its filters.
    Allow,
    /// Hides them completely.
    Deny,
}

impl Vocabulary for Effect {}

#[derive(Clone, Debug, Default, PartialEq)]
struct Scope {
    clusters: Clusters,
}

record!(closed Scope { "clusters" => clusters (required) });

#[derive(Clone, Debug, PartialEq)]
struct Clusters {
    default: Choice<ClusterDefault>,
    rules: List<ClusterRule>,
}

impl Default for Clusters {
    fn default() -> Self {
        Self { default: Choice::Known(ClusterDefault::None), rules: List::default() }
    }
}

record!(closed Clusters { "default" => default, "rules" => rules });

/// What a policy does about clusters that none of its rules match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum ClusterDefault {
    /// Opens none of them, but decides on their built-in types if another policy opens them.
    Allow,
    /// The same as `None`.
    Deny,
    /// Leaves them to other policies.
    None,
}

impl Vocabulary for ClusterDefault {
    const LEGACY: &'static [(&'static str, Self)] = &[("all", Self::Allow), ("filtered", Self::Deny)];
}

/// One of `scope.clusters.rules`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClusterRule {
    /// The clusters that it is about.
    pub selector: ClusterSelector,
    /// What may be done there.
    pub permissions: ViewPermissions,
    /// What is shown there.
    pub resources: Resources,
}

record!(closed ClusterRule {
    "selector" => selector (required),
    "permissions" => permissions,
    "resources" => resources,
});

/// A rule's `permissions`. ClusterPulse 1.0 never checks them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ViewPermissions {
    /// `view`.
    pub view: Option<bool>,
    /// `viewMetrics`.
    pub view_metrics: Option<bool>,
}

record!(closed ViewPermissions { "view" => view, "viewMetrics" => view_metrics });

#[derive(Clone, Debug, Default, PartialEq)]
struct Lifecycle {
    validity: Validity,
}

record!(closed Lifecycle { "validity" => validity });
