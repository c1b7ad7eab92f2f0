//! Kubernetes' ClusterRole and ClusterRoleBinding.

use super::record::record;
use super::{LabelSelector, List, Object, Principal};
use crate::text::Text;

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
    /// Whether this is the forbidden grant: every object of every resource of every group.
    ///
    /// Kubernetes matches the name `""` with every request that has none: each list, watch and create.
    pub fn is_everything(&self) -> bool {
        self.reaches("*", "*") && (self.names.is_empty() || self.names.iter().any(Text::is_empty))
    }

    /// Whether it names, or has a `*` for, at least some objects of `resource` in `group`.
    pub fn reaches(&self, group: &str, resource: &str) -> bool {
        let includes = |list: &[Text], wanted: &str| list.iter().any(|item| item == "*" || item == wanted);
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
