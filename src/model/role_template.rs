//! ACP's RoleTemplate.

use strum::{EnumString, IntoStaticStr, VariantNames};

use super::record::record;
use super::{Choice, LabelSelector, List, Object, PolicyRule, ShortList, Spelling, Vocabulary};
use crate::text::Text;

/// A RoleTemplate.
pub type RoleTemplate = Object<RoleSpec>;

/// The three methods by which a role grants.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RoleSpec {
    /// `rules`: verbs on FunctionResources.
    pub references: List<Reference>,
    /// RBAC rules written out.
    pub custom_rules: List<CustomRule>,
    /// ClusterRoles picked by label.
    pub aggregation_rules: List<AggregationRule>,
}

record!(closed RoleSpec {
    "rules" => references,
    "customRules" => custom_rules,
    "aggregationRules" => aggregation_rules,
});

impl RoleSpec {
    /// The selectors of every aggregation rule.
    pub fn selectors(&self) -> impl Iterator<Item = &LabelSelector> {
        self.aggregation_rules.iter().flat_map(|rule| &rule.selectors)
    }
}

/// One of `rules`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reference {
    /// A FunctionResource's name, or `*` for all of them.
    pub name: Text,
    /// What may be done to its resources.
    pub verbs: ShortList<Text>,
    /// The product module that the console files it under. It grants nothing.
    pub module: Text,
}

record!(closed Reference {
    "functionResourceRef" => name (required),
    "verbs" => verbs (required),
    "module" => module,
});

/// One of `customRules`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CustomRule {
    /// The rule, with the group of the old spelling among its groups.
    pub rule: PolicyRule,
    /// `apiGroup`, the old spelling of `apiGroups`.
    pub single_group: Spelling<Option<Text>>,
}

record!(closed CustomRule {
    "apiGroups" => rule.targets.groups,
    "apiGroup" => single_group.0,
    "resources" => rule.targets.resources,
    "resourceNames" => rule.targets.names,
    "nonResourceURLs" => rule.targets.urls,
    "verbs" => rule.verbs (required),
} then merge_groups);

impl CustomRule {
    fn merge_groups(&mut self) {
        let groups = &mut self.rule.targets.groups;
        if let Some(group) = self.single_group.0.as_ref().filter(|group| !groups.contains(group)) {
            *groups = groups.iter().chain([group]).cloned().collect();
        }
    }
}

/// One of `aggregationRules`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AggregationRule {
    /// Where the selected rules apply.
    pub scope: Choice<AggregationScope>,
    /// A ClusterRole is selected if any of these matches it.
    pub selectors: List<LabelSelector>,
}

record!(closed AggregationRule { "scope" => scope (required), "clusterRoleSelectors" => selectors });

/// Where aggregated rules apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum AggregationScope {
    /// Cluster-wide.
    Cluster,
    /// The project's own namespace.
    ProjectNs,
    /// The namespaces that workloads run in.
    BusinessNs,
    /// The platform's namespace.
    SystemNs,
    /// `kube-public`.
    KubePublic,
}

impl Vocabulary for AggregationScope {}

/// What a role is bound to: the value of its level label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Level {
    /// Every cluster.
    Platform,
    /// One cluster.
    Cluster,
    /// One project.
    Project,
    /// One namespace.
    Namespace,
}

impl Vocabulary for Level {}

impl Level {
    /// Returns true if `other` is this level or lies within it. A project spans clusters, so neither holds the other.
    pub fn includes(self, other: Self) -> bool {
        self == other || self == Self::Platform || other == Self::Namespace
    }
}

/// The verbs that a reference takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "lowercase")]
#[expect(missing_docs, reason = "these are Kubernetes' own words")]
pub enum Verb {
    Get,
    List,
    Watch,
    Create,
    Update,
    Patch,
    Delete,
    DeleteCollection,
    #[strum(serialize = "*")]
    Any,
}

impl Vocabulary for Verb {}

impl Verb {
    /// Returns true if `verb` is `get`, `list` or `watch`.
    pub fn only_reads(verb: &str) -> bool {
        matches!(verb.parse(), Ok(Self::Get | Self::List | Self::Watch))
    }
}
