//! `forbiddenPermissions`: what a site does not want its custom roles to grant.

use serde::Deserialize;

use super::config_fields::{Wildcard, not_empty};
use crate::rbac::{Permissions, Target, intended_verb, parse_target};
use crate::text::{Quoted, Text};

/// One entry of `forbiddenPermissions`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Written")]
pub struct PermissionBan {
    /// `None` bans every verb.
    verbs: Option<Vec<Text>>,
    targets: Vec<Target>,
    roles: Option<Vec<Wildcard>>,
    /// Why the site bans it. Messages repeat this.
    pub reason: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(default, deserialize_with = "not_empty")]
    verbs: Option<Vec<Text>>,
    resources: Vec<String>,
    #[serde(default, deserialize_with = "not_empty")]
    roles: Option<Vec<String>>,
    reason: String,
}

impl TryFrom<Written> for PermissionBan {
    type Error = String;

    /// A ban with a typo in it would ban nothing, so anything that looks like one is refused.
    fn try_from(Written { verbs, resources, roles, reason }: Written) -> Result<Self, String> {
        if resources.is_empty() || reason.trim().is_empty() {
            return Err("an entry of forbiddenPermissions needs at least one resource, and a reason".into());
        }
        let is_word = |text: &str, signs: &str| {
            !text.is_empty()
                && text.chars().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit() || signs.contains(it))
        };
        for verb in verbs.iter().flatten() {
            let meant = intended_verb(verb);
            if meant.0.is_some_and(|meant| meant != verb) || !is_word(verb, "-:*") {
                return Err(format!("{} is not a verb{meant}", Quoted(verb)));
            }
        }
        if let Some(name) = roles.iter().flatten().find(|name| !is_word(name, "-.*?")) {
            return Err(format!(
                "{} cannot match the name of a role; only * and ? are wildcards",
                Quoted(name)
            ));
        }
        if let Some(text) = resources.iter().find(|text| !text.starts_with('/') && !is_word(text, "-./*")) {
            return Err(format!(
                "{} is not a resource; write it like secrets or deployments.apps",
                Quoted(text)
            ));
        }
        // In a question `*` is the core group. In a ban, that reading would let every other group through.
        let targets = resources.iter().map(|text| parse_target(if text == "*" { "*.*" } else { text }));
        Ok(Self {
            verbs: verbs.filter(|verbs| !verbs.iter().any(|verb| verb == "*")),
            targets: targets.collect::<Result<_, _>>().map_err(|error| error.to_string())?,
            roles: roles.map(|names| names.into_iter().map(Wildcard::from).collect()),
            reason,
        })
    }
}

impl PermissionBan {
    /// Returns true if the ban holds for the custom role of this name.
    pub fn applies_to(&self, role: &str) -> bool {
        self.roles.as_ref().is_none_or(|patterns| patterns.iter().any(|pattern| pattern.0.matches(role)))
    }

    /// The banned verbs, or `None` if every verb is banned.
    pub fn verbs(&self) -> Option<&[Text]> {
        self.verbs.as_deref()
    }

    /// The banned resources and URLs.
    pub fn targets(&self) -> &[Target] {
        &self.targets
    }

    /// A banned verb and target that `rule` grants, if there is one. `resourceNames` make no difference.
    pub fn first_granted<'a>(&'a self, rule: Permissions<'a>) -> Option<(&'a Text, &'a Target)> {
        let target = self.targets.iter().find(|target| rule.touches(target))?;
        let verb = match &self.verbs {
            Some(banned) => banned.iter().find(|verb| rule.has_verb(verb)),
            None => rule.verbs.first(),
        };
        Some((verb?, target))
    }
}
