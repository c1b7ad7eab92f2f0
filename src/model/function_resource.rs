//! ACP's FunctionResource.

use strum::{EnumString, IntoStaticStr, VariantNames};

use super::record::record;
use super::{AggregationScope, Choice, List, Object, Targets, Vocabulary};
use crate::text::Text;

/// A FunctionResource.
pub type FunctionResource = Object<FunctionSpec>;

/// The resources behind one function of the product. The verbs come from the role that refers to it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FunctionSpec {
    /// The resources, and where each is bound.
    pub rules: List<ResourceRule>,
}

record!(closed FunctionSpec { "rules" => rules });

/// One of `rules`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ResourceRule {
    /// The resources, always with exactly one group.
    pub targets: Targets,
    /// Where the controller grants them.
    pub binding: Binding,
    group: Text,
}

record!(closed ResourceRule {
    "apiGroup" => group,
    "resources" => targets.resources,
    "resourceNames" => targets.names,
    "nonResourceURLs" => targets.urls,
    "bindScope" => binding.scope,
    "bindCluster" => binding.cluster,
    "bindNamespacePart" => binding.namespace_part,
    "constraintScope" => binding.constraint_scope,
    "bindTargetNamespace" => binding.target_namespace,
    "bindTargetCluster" => binding.target_cluster,
    "bindTargetProject" => binding.target_project,
} then list_group);

impl ResourceRule {
    fn list_group(&mut self) {
        self.targets.groups = [std::mem::take(&mut self.group)].into();
    }
}

/// Where a [`ResourceRule`] is granted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Binding {
    /// `bindScope`.
    pub scope: Choice<BindScope>,
    /// `bindCluster`.
    pub cluster: Choice<BindCluster>,
    /// `bindNamespacePart`.
    pub namespace_part: Choice<NamespacePart>,
    /// `constraintScope`.
    pub constraint_scope: Text,
    /// `bindTargetNamespace`.
    pub target_namespace: Text,
    /// `bindTargetCluster`.
    pub target_cluster: Text,
    /// `bindTargetProject`.
    pub target_project: Text,
}

impl Binding {
    /// Every field, as written.
    pub fn texts(&self) -> [&str; 7] {
        [
            self.scope.as_str(),
            self.cluster.as_str(),
            self.namespace_part.as_str(),
            &self.constraint_scope,
            &self.target_namespace,
            &self.target_cluster,
            &self.target_project,
        ]
    }

    /// The scope of an aggregation rule that applies in the same namespaces, if there is one.
    ///
    /// The vendor does not state this mapping. It follows from the names.
    pub fn aggregation_scope(&self) -> Option<AggregationScope> {
        match (self.scope.known()?, self.namespace_part.known()?) {
            (BindScope::Cluster, _) => Some(AggregationScope::Cluster),
            (_, NamespacePart::Common) => Some(AggregationScope::BusinessNs),
            (_, NamespacePart::ProjectNs) => Some(AggregationScope::ProjectNs),
            (_, NamespacePart::System) => Some(AggregationScope::SystemNs),
            (_, NamespacePart::KubePublic) => Some(AggregationScope::KubePublic),
            (_, NamespacePart::Cluster | NamespacePart::Unset) => None,
        }
    }

    /// Returns true if the rule is limited to some clusters or targets, which aggregation cannot express.
    pub fn is_limited(&self) -> bool {
        let limits =
            [&self.constraint_scope, &self.target_namespace, &self.target_cluster, &self.target_project];
        !self.cluster.is(BindCluster::Unlimit) || limits.iter().any(|limit| !limit.is_empty())
    }

    /// Returns true if a grant here also applies everywhere that one at `other` does.
    ///
    /// Only `unlimit` is known to include other values, so every other difference counts.
    pub fn includes(&self, other: &Self) -> bool {
        self == other
            || self.cluster.is(BindCluster::Unlimit)
                && *self == Self { cluster: self.cluster.clone(), ..other.clone() }
    }
}

/// Whether a rule is bound cluster-wide or in namespaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum BindScope {
    /// Cluster-wide.
    Cluster,
    /// In the namespaces that [`NamespacePart`] names.
    Namespace,
}

impl Vocabulary for BindScope {}

/// The clusters that a rule is bound in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum BindCluster {
    /// The management cluster.
    Global,
    /// All of them.
    Unlimit,
    /// The workload clusters.
    Business,
}

impl Vocabulary for BindCluster {
    const LEGACY: &'static [(&'static str, Self)] = &[("bussiness", Self::Business)];
}

/// The namespaces that a rule is bound in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum NamespacePart {
    /// Those that workloads run in.
    Common,
    /// The platform's.
    System,
    /// `kube-public`.
    KubePublic,
    /// The project's own.
    #[strum(serialize = "project_ns")]
    ProjectNs,
    /// The whole cluster.
    Cluster,
    /// Empty or absent.
    #[strum(serialize = "")]
    Unset,
}

impl Vocabulary for NamespacePart {}
