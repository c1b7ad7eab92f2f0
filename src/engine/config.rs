//! The configuration file.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Deserialize;

use super::exemption::Exemption;
use crate::defaults::DefaultLabels;
use crate::model::{JudgedKind, Kind, Level, labels};
use crate::rules::config_fields::ConfigurableRule;
use crate::rules::{AccessBan, Action, PermissionBan, Settings};
use crate::text::{Quoted, Text};

/// Everything that can be configured. The default is what no file means.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Config {
    /// Whether anything is denied.
    pub mode: Mode,
    /// What rules and mutation read.
    pub settings: Settings,
    pub(super) exemptions: Vec<Exemption>,
}

/// Whether anything is denied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Mode {
    /// Findings have their actions.
    #[default]
    Enforce,
    /// What would be denied is warned about.
    Audit,
}

/// Why a configuration cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ConfigError(String);

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct File {
    mode: Option<Mode>,
    acp_version: Option<String>,
    rules: Option<BTreeMap<ConfigurableRule, Action>>,
    forbidden_function_resources: Option<Vec<Text>>,
    forbidden_permissions: Option<Vec<PermissionBan>>,
    forbidden_access: Option<Vec<AccessBan>>,
    built_in_roles: Option<Vec<Text>>,
    default_labels: Option<BTreeMap<Kind, BTreeMap<Text, Text>>>,
    exemptions: Option<Vec<Exemption>>,
}

impl Config {
    /// Reads the bytes of a YAML file. An empty one is the default configuration.
    pub fn parse(file: &[u8]) -> Result<Self, ConfigError> {
        Self::read(file).map_err(|ConfigError(cause)| {
            // Text that is copied from a web page often has one, and it looks like an ordinary space.
            let text = String::from_utf8_lossy(file);
            let hint = text.lines().position(|line| line.contains('\u{a0}')).map(|index| {
                format!(
                    "line {} has a no-break space (U+00A0); replace it with an ordinary space: ",
                    index + 1
                )
            });
            ConfigError(hint.unwrap_or_default() + &cause)
        })
    }

    fn read(mut file: &[u8]) -> Result<Self, ConfigError> {
        let mut documents = serde_saphyr::read::<_, File>(&mut file);
        let first = documents.next().transpose().map_err(|error| {
            ConfigError(error.without_snippet().render_with_formatter(&serde_saphyr::UserMessageFormatter))
        })?;
        if documents.next().is_some() {
            return Err(ConfigError("it holds more than one YAML document; merge them".into()));
        }
        Self::of(first.unwrap_or_default()).map_err(ConfigError)
    }

    fn of(file: File) -> Result<Self, String> {
        let defaults = Settings::default();
        let settings = Settings {
            actions: file.rules.into_iter().flatten().map(|(rule, action)| (rule.0, action)).collect(),
            // The list only adds, because a stricter config file must never loosen a rule.
            forbidden: defaults
                .forbidden
                .into_iter()
                .chain(file.forbidden_function_resources.into_iter().flatten())
                .unique()
                .collect(),
            forbidden_permissions: file.forbidden_permissions.unwrap_or_default(),
            forbidden_access: file.forbidden_access.unwrap_or_default(),
            built_in_roles: file.built_in_roles.unwrap_or(defaults.built_in_roles),
            acp_version: file
                .acp_version
                .map(|text| text.parse())
                .transpose()
                .map_err(|cause| format!("acpVersion: {cause}"))?,
            default_labels: DefaultLabels(file.default_labels.unwrap_or_default()),
        };
        for (key, names) in
            [("forbiddenFunctionResources", &settings.forbidden), ("builtInRoles", &settings.built_in_roles)]
        {
            if let Some(name) = names.iter().find(|name| !labels::is_object_name(name)) {
                return Err(format!("{key}: {} cannot name an object; list exact names", Quoted(name)));
            }
        }
        for (kind, configured) in &settings.default_labels.0 {
            if let Some((key, problem)) =
                configured.iter().find_map(|(key, value)| Some((key, label_problem(*kind, key, value)?)))
            {
                return Err(format!("defaultLabels.{kind}: the label {} {problem}", Quoted(key)));
            }
        }
        let exemptions = file.exemptions.unwrap_or_default();
        if let Some((index, problem)) =
            exemptions.iter().enumerate().find_map(|(index, it)| Some((index, it.problem()?)))
        {
            return Err(format!("exemptions[{index}] {problem}"));
        }
        Ok(Self { mode: file.mode.unwrap_or_default(), settings, exemptions })
    }
}

fn label_problem(kind: Kind, key: &str, value: &str) -> Option<&'static str> {
    match key {
        _ if !JudgedKind::of(kind).is_some_and(|kind| kind.registration().is_mutated) => {
            Some("is for a kind that rolegate does not mutate")
        }
        _ if !labels::is_key(key) => Some("is not a legal label key"),
        _ if !labels::is_value(value) => Some("has a value that is not a legal label value"),
        labels::LEVEL if value.parse::<Level>().is_err() => {
            Some("must be platform, cluster, project or namespace")
        }
        labels::OFFICIAL if value != "false" => {
            Some("can only default to \"false\": it marks built-in roles")
        }
        _ => None,
    }
}
