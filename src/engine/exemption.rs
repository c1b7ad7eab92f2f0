//! Exemptions: rules that the config file lifts for some objects or some requesters.

use jiff::Timestamp;
use serde::Deserialize;

use crate::model::{JudgedKind, Kind, Metadata, User};
use crate::rules::Rule;
use crate::rules::config_fields::{ConfigurableRule, Wildcard, not_empty, not_null};

/// Lifts some rules, or all, where every field that it gives matches.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Exemption {
    #[serde(default, deserialize_with = "not_empty")]
    rules: Option<Vec<ConfigurableRule>>,
    #[serde(default, deserialize_with = "not_null")]
    kind: Option<Kind>,
    #[serde(default, deserialize_with = "not_empty")]
    names: Option<Vec<Wildcard>>,
    #[serde(default, deserialize_with = "not_empty")]
    namespaces: Option<Vec<Wildcard>>,
    #[serde(default, deserialize_with = "not_empty")]
    users: Option<Vec<Wildcard>>,
    #[serde(default, deserialize_with = "not_empty")]
    groups: Option<Vec<Wildcard>>,
    pub reason: String,
    #[serde(default, deserialize_with = "not_null")]
    expires: Option<Timestamp>,
}

impl Exemption {
    /// What is wrong with it as a whole, if anything.
    pub(super) fn problem(&self) -> Option<&'static str> {
        let lists = [&self.names, &self.namespaces, &self.users, &self.groups];
        if self.reason.trim().is_empty() {
            Some("has no reason")
        } else if self.kind.is_some_and(|kind| JudgedKind::of(kind).is_none()) {
            Some("names a kind that rolegate does not judge")
        } else if self.rules.is_none() && self.kind.is_none() && lists.iter().all(|list| list.is_none()) {
            Some("would exempt everything; narrow it, or set mode: audit")
        } else {
            None
        }
    }

    pub(super) fn applies(&self, kind: Kind, object: &Metadata, user: Option<&User>, now: Timestamp) -> bool {
        self.kind.is_none_or(|given| given == kind)
            && self.expires.is_none_or(|expires| now < expires)
            && matches(&self.names, [&object.name])
            && matches(&self.namespaces, kind.is_namespaced().then_some(&object.namespace))
            && matches(&self.users, user.map(|user| &user.name))
            && matches(&self.groups, user.into_iter().flat_map(|user| &user.groups))
    }

    pub(super) fn names_kind(&self) -> bool {
        self.kind.is_some()
    }

    pub(super) fn lifts(&self, rule: Rule) -> bool {
        self.rules.as_ref().is_none_or(|rules| rules.contains(&ConfigurableRule(rule)))
    }
}

fn matches(given: &Option<Vec<Wildcard>>, values: impl IntoIterator<Item: AsRef<str>>) -> bool {
    given.as_ref().is_none_or(|patterns| {
        values.into_iter().any(|value| patterns.iter().any(|it| it.0.matches(value.as_ref())))
    })
}
