//! Kubernetes' ClusterRole and ClusterRoleBinding.

use super::record::record;
use super::{LabelSelector, List, Metadata, Object, Principal, labels};
use crate::text::{Text, is_same};

/// What a rule is about, whatever its verbs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Targets {
    /// API groups; `""` is the core group.
    pub groups: List<Text>,
    /// Resources, each maybe with a `/subresource`.
    pub resources: List<Text>,
    /// The only objects that the rule is about. Empty means all.
    pub names: List<Text>,
    /// Paths outside the resource API.
    pub urls: List<Text>,
}

impl Targets {
    /// Returns true if this is the forbidden grant: every object of every resource of every group.
    ///
    /// Kubernetes matches the name `""` with every request that has none: each list, watch and create.
    pub fn is_everything(&self) -> bool {
        self.reaches("*", "*") && (self.names.is_empty() || self.names.iter().any(Text::is_empty))
    }

    /// Returns true if it names, or has a `*` for, at least some objects of `resource` in `group`.
    #[inline]
    pub fn reaches(&self, group: &str, resource: &str) -> bool {
        let includes =
            |list: &[Text], wanted: &str| list.iter().any(|item| item == "*" || is_same(item, wanted));
        includes(&self.groups, group) && includes(&self.resources, resource)
    }

    /// How many strings it holds.
    pub fn size(&self) -> usize {
        self.groups.len() + self.resources.len() + self.names.len() + self.urls.len()
    }

    /// Those strings.
    pub fn entries(&self) -> impl Iterator<Item = &Text> {
        [&self.groups, &self.resources, &self.names, &self.urls].into_iter().flatten()
    }
}

/// One rule of a ClusterRole.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct PolicyRule {
    /// What may be acted on.
    pub targets: Targets,
    /// What may be done to it.
    pub verbs: List<Text>,
}

record!(open PolicyRule {
    "apiGroups" => targets.groups,
    "resources" => targets.resources,
    "resourceNames" => targets.names,
    "nonResourceURLs" => targets.urls,
    "verbs" => verbs,
});

impl PolicyRule {
    /// What is wrong with the set of lists that the rule has. Groups beside URLs are fine: ACP's schema demands them.
    pub fn shape_error(&self) -> Option<RuleShapeError> {
        match (self.targets.resources.is_empty(), self.targets.urls.is_empty()) {
            (true, true) => Some(RuleShapeError::NoTargets),
            (false, false) => Some(RuleShapeError::MixedTargets),
            (false, true) => self.targets.groups.is_empty().then_some(RuleShapeError::NoGroup),
            (true, false) => None,
        }
    }

    /// Returns true if Kubernetes accepts the rule.
    pub fn is_valid(&self) -> bool {
        self.shape_error().is_none() && !self.verbs.is_empty()
    }
}

/// Why Kubernetes would refuse a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[expect(missing_docs, reason = "each message says it")]
pub enum RuleShapeError {
    #[strum(to_string = "has neither resources nor nonResourceURLs; add one of the two")]
    NoTargets,
    #[strum(to_string = "has both resources and nonResourceURLs; split it into two rules")]
    MixedTargets,
    #[strum(to_string = "has resources but no group; add apiGroups, with \"\" for the core group")]
    NoGroup,
}

impl RuleShapeError {
    /// A name that does not change when the message is reworded.
    pub fn name(self) -> &'static str {
        match self {
            Self::NoTargets => "no-targets",
            Self::MixedTargets => "mixed-targets",
            Self::NoGroup => "no-group",
        }
    }
}

/// Returns true if `url` is `*`, or a path that has `*` only at its end.
pub fn is_url_pattern(url: &str) -> bool {
    url == "*" || url.starts_with('/') && !url.strip_suffix('*').unwrap_or(url).contains('*')
}

/// A ClusterRole.
pub type ClusterRole = Object<ClusterRoleBody>;

/// The content of a ClusterRole.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClusterRoleBody {
    /// What it grants now.
    pub rules: List<PolicyRule>,
    pub(super) aggregation: Aggregation,
}

impl ClusterRoleBody {
    /// Returns true if the platform offers the role with this metadata for aggregation.
    pub fn is_offered(role: &Metadata) -> bool {
        role.labels().any(|(key, _)| key.starts_with(labels::AGGREGATE_PREFIX))
    }

    /// The selectors by which Kubernetes fills `rules` from other ClusterRoles.
    pub fn selectors(&self) -> &[LabelSelector] {
        &self.aggregation.selectors
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Aggregation {
    selectors: List<LabelSelector>,
}

record!(open Aggregation { "clusterRoleSelectors" => selectors });

/// A ClusterRoleBinding.
pub type ClusterRoleBinding = Object<BindingBody>;

/// The content of a ClusterRoleBinding.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BindingBody {
    pub(super) role: RoleRef,
    pub(super) subjects: List<Subject>,
}

impl BindingBody {
    /// The name of the ClusterRole that it binds.
    pub fn role(&self) -> &str {
        &self.role.name
    }

    /// Whom it gives that role.
    pub fn principals(&self) -> impl Iterator<Item = Principal> {
        self.subjects.iter().filter_map(|subject| match subject.kind.as_str() {
            "User" => Some(Principal::User(subject.name.clone())),
            "Group" => Some(Principal::Group(subject.name.clone())),
            "ServiceAccount" => Some(Principal::service_account(&subject.namespace, &subject.name)),
            _ => None,
        })
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct RoleRef {
    name: Text,
}

record!(open RoleRef { "name" => name });

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Subject {
    kind: Text,
    name: Text,
    namespace: Text,
}

record!(open Subject { "kind" => kind, "name" => name, "namespace" => namespace });
