//! RoleTemplates and ClusterRoles as they are written out.

use std::collections::BTreeMap;
use std::fmt::Display;

use serde::Serialize;

use crate::model::{self, AnyObject, Kind, LabelSelector, PolicyRule, RoleTemplate};
use crate::text::Text;

/// A RoleTemplate or a ClusterRole, to be serialized as YAML or JSON.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RoleManifest {
    api_version: String,
    kind: Kind,
    pub(super) metadata: WrittenMetadata,
    #[serde(skip_serializing_if = "Option::is_none")]
    spec: Option<WrittenSpec>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rules: Vec<WrittenRule>,
}

impl RoleManifest {
    pub(super) fn template(metadata: WrittenMetadata, spec: WrittenSpec) -> Self {
        let kind = Kind::RoleTemplate;
        Self { api_version: kind.api_version(), kind, metadata, spec: Some(spec), rules: Vec::new() }
    }

    pub(super) fn cluster_role(metadata: WrittenMetadata, rules: Vec<WrittenRule>) -> Self {
        let kind = Kind::ClusterRole;
        Self { api_version: kind.api_version(), kind, metadata, spec: None, rules }
    }

    /// The object as the model reads it.
    pub(super) fn to_object(&self) -> AnyObject {
        // Strings, lists and maps always serialize. If they did not, the empty text would be read as malformed.
        AnyObject::parse(self.kind, &serde_json::to_string(self).unwrap_or_default())
    }

    /// The RoleTemplate as the model reads it.
    pub fn read_back(&self) -> RoleTemplate {
        match self.to_object() {
            AnyObject::RoleTemplate(role) => role,
            _ => RoleTemplate::default(),
        }
    }
}

/// One thing that a manifest drops from its source, or replaces.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Adjustment {
    /// Its field path in the source.
    pub path: String,
    /// What was done, and why.
    pub message: String,
}

impl Adjustment {
    pub(super) fn new(path: impl Display, message: impl Display) -> Self {
        Self { path: path.to_string(), message: message.to_string() }
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct WrittenMetadata {
    pub name: Text,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub annotations: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct WrittenSpec {
    /// An empty list is written out, so that applying the manifest removes the stored references.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rules: Option<Vec<WrittenReference>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub custom_rules: Vec<WrittenRule>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aggregation_rules: Vec<WrittenAggregation>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct WrittenReference {
    pub function_resource_ref: Text,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub module: Text,
    pub verbs: Vec<Text>,
}

/// One of a RoleTemplate's `customRules`, or of a ClusterRole's `rules`.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct WrittenRule {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub api_groups: Vec<Text>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub resources: Vec<Text>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub resource_names: Vec<Text>,
    #[serde(rename = "nonResourceURLs", skip_serializing_if = "Vec::is_empty")]
    pub urls: Vec<Text>,
    pub verbs: Vec<Text>,
}

impl From<&PolicyRule> for WrittenRule {
    fn from(PolicyRule { targets, verbs }: &PolicyRule) -> Self {
        Self {
            api_groups: targets.groups.to_vec(),
            resources: targets.resources.to_vec(),
            resource_names: targets.names.to_vec(),
            urls: targets.urls.to_vec(),
            verbs: verbs.to_vec(),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct WrittenAggregation {
    pub scope: Text,
    pub cluster_role_selectors: Vec<WrittenSelector>,
}

impl WrittenAggregation {
    /// Copies `rule`, and passes each label key of its selectors through `rename`.
    pub(super) fn copy(rule: &model::AggregationRule, rename: impl Fn(&Text) -> Text) -> Self {
        let expression = |written: &model::Expression| WrittenExpression {
            key: rename(&written.key),
            operator: written.operator.as_str().into(),
            values: written.values.to_vec(),
        };
        let selector = |written: &LabelSelector| WrittenSelector {
            match_labels: written
                .match_labels
                .iter()
                .map(|(key, value)| (rename(key), value.clone()))
                .collect(),
            match_expressions: written.match_expressions.iter().map(expression).collect(),
        };
        Self {
            scope: rule.scope.as_str().into(),
            cluster_role_selectors: rule.selectors.iter().map(selector).collect(),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct WrittenSelector {
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub match_labels: BTreeMap<Text, Text>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub match_expressions: Vec<WrittenExpression>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct WrittenExpression {
    key: Text,
    operator: Text,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    values: Vec<Text>,
}
