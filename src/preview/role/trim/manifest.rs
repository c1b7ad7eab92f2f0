//! A RoleTemplate as it is written out.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::model::{AnyObject, Kind, RoleTemplate};
use crate::text::Text;

/// A RoleTemplate, to be serialized as YAML or JSON.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RoleManifest {
    api_version: String,
    kind: Kind,
    metadata: Metadata,
    spec: Spec,
}

impl RoleManifest {
    pub(super) fn new(metadata: Metadata, spec: Spec) -> Self {
        Self { api_version: Kind::RoleTemplate.api_version(), kind: Kind::RoleTemplate, metadata, spec }
    }

    /// The role as the model reads it.
    pub fn read_back(&self) -> RoleTemplate {
        // Strings, lists and maps always serialize; were it otherwise, empty text reads as malformed.
        let json = serde_json::to_string(self).unwrap_or_default();
        match AnyObject::parse(Kind::RoleTemplate, &json) {
            AnyObject::RoleTemplate(role) => role,
            _ => RoleTemplate::default(),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Metadata {
    pub name: Text,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub annotations: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Spec {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<Reference>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub custom_rules: Vec<CustomRule>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aggregation_rules: Vec<AggregationRule>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Reference {
    pub function_resource_ref: Text,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub module: Text,
    pub verbs: Vec<Text>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct CustomRule {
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

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct AggregationRule {
    pub scope: Text,
    pub cluster_role_selectors: Vec<Selector>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Selector {
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub match_labels: BTreeMap<Text, Text>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub match_expressions: Vec<Expression>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Expression {
    pub key: Text,
    pub operator: Text,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<Text>,
}
