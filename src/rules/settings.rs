use std::collections::BTreeMap;
use std::str::FromStr;

use super::{AccessBan, Action, PermissionBan, Rule};
use crate::defaults::{DEFAULT_LEVEL, DefaultLabels};
use crate::model::{Kind, Metadata, labels};
use crate::text::{Quoted, Text};

/// The FunctionResource that is always forbidden, and the only one that may hold the forbidden grant.
pub const DEFAULT_FORBIDDEN: &str = "acp-namespace-resource-manage";

/// The part of the configuration that rules read.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// The actions that differ from, or pin, the defaults.
    pub actions: BTreeMap<Rule, Action>,
    /// The FunctionResources that no custom role may refer to.
    pub forbidden: Vec<Text>,
    /// What no custom role may grant.
    pub forbidden_permissions: Vec<PermissionBan>,
    /// What some people may not see.
    pub(crate) forbidden_access: Vec<AccessBan>,
    /// The names of the roles that ship with the platform.
    pub built_in_roles: Vec<Text>,
    /// The platform's version, if given.
    pub acp_version: Option<AcpVersion>,
    /// The labels that mutation adds.
    pub default_labels: DefaultLabels,
}

impl Default for Settings {
    fn default() -> Self {
        let built_in_roles = [
            "platform-admin-system",
            "platform-auditor-system",
            "cluster-admin-system",
            "project-admin-system",
            "namespace-admin-system",
            "namespace-developer-system",
        ];
        Self {
            actions: BTreeMap::new(),
            forbidden: vec![DEFAULT_FORBIDDEN.into()],
            forbidden_permissions: Vec::new(),
            forbidden_access: Vec::new(),
            built_in_roles: built_in_roles.map(Text::from).into(),
            acp_version: None,
            default_labels: DefaultLabels::default(),
        }
    }
}

impl Settings {
    /// What `rule` usually leads to.
    pub fn action(&self, rule: Rule) -> Action {
        self.actions.get(&rule).copied().unwrap_or(rule.default_action())
    }

    /// Returns true if a custom role may not refer to `name`. `*` includes whatever is forbidden.
    pub fn forbids(&self, name: &str) -> bool {
        self.forbidden.iter().any(|forbidden| name == "*" || forbidden == name)
    }

    /// The level that mutation gives to a role without one.
    pub fn default_level(&self) -> &str {
        let configured = self.default_labels.0.get(&Kind::RoleTemplate).and_then(|it| it.get(labels::LEVEL));
        configured.map_or(DEFAULT_LEVEL, Text::as_str)
    }

    /// A role's level, or the one that mutation would give it.
    pub fn level_of<'a>(&'a self, role: &'a Metadata) -> &'a str {
        role.label(labels::LEVEL).unwrap_or_else(|| self.default_level())
    }

    /// Returns true if a role is built-in. That takes both the label and the name: a copy keeps the label.
    pub fn is_built_in(&self, role: &Metadata) -> bool {
        is_official(role) && self.has_built_in_name(role)
    }

    /// Returns true if the platform ships a role of this name.
    pub(super) fn has_built_in_name(&self, role: &Metadata) -> bool {
        let unprefixed = role.name.strip_prefix("legacy-");
        self.built_in_roles.iter().any(|name| role.name == name || unprefixed == Some(name))
    }
}

pub(super) fn is_official(role: &Metadata) -> bool {
    role.label(labels::OFFICIAL) == Some("true")
}

/// A major and minor version of ACP.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AcpVersion(pub u32, pub u32);

impl AcpVersion {
    /// From this version on, references to FunctionResources are deprecated.
    pub const RETIRES_REFERENCES: Self = Self(4, 3);
    /// From this version on, they are no longer supported.
    pub const ENDS_REFERENCES: Self = Self(4, 5);
}

impl FromStr for AcpVersion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut numbers = text.strip_prefix('v').unwrap_or(text).split('.').map(str::parse);
        match (numbers.next(), numbers.next()) {
            (Some(Ok(major)), Some(Ok(minor))) => Ok(Self(major, minor)),
            _ => Err(format!("{} is not a version such as \"4.3\"", Quoted(text))),
        }
    }
}
