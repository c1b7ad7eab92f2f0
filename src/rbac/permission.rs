use std::fmt::{self, Display, Formatter};

use super::Permissions;
use crate::model::{PolicyRule, Targets};
use crate::text::{Quoted, Text, is_same};

/// One verb on one target: the unit that Kubernetes compares rules in.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Permission {
    /// What is acted on.
    pub target: Target,
    /// What is done to it.
    pub verb: Text,
}

/// What a [`Permission`] is about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Target {
    /// Objects of one resource.
    Resource {
        /// The API group; empty for the core group.
        group: Text,
        /// The resource, maybe with a `/subresource`.
        resource: Text,
        /// One object, or all of them.
        name: Option<Text>,
    },
    /// A path outside the resource API.
    Url(Text),
}

impl Permission {
    /// `verb` on every object of a resource.
    pub fn on(verb: &str, group: &str, resource: &str) -> Self {
        let target = Target::Resource { group: group.into(), resource: resource.into(), name: None };
        Self { target, verb: verb.into() }
    }
}

impl From<Permission> for PolicyRule {
    fn from(Permission { target, verb }: Permission) -> Self {
        let targets = match target {
            Target::Url(url) => Targets { urls: [url].into(), ..Targets::default() },
            Target::Resource { group, resource, name } => Targets {
                groups: [group].into(),
                resources: [resource].into(),
                names: name.into_iter().collect(),
                ..Targets::default()
            },
        };
        Self { targets, verbs: [verb].into() }
    }
}

impl Display for Permission {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{} on ", Quoted(&self.verb))?;
        match &self.target {
            Target::Url(url) => write!(out, "URL {}", Quoted(url)),
            Target::Resource { group, resource, name } => {
                let dot = if group.is_empty() { "" } else { "." };
                Quoted(&format!("{resource}{dot}{group}")).fmt(out)?;
                name.as_ref().map_or(Ok(()), |name| write!(out, " named {}", Quoted(name)))
            }
        }
    }
}

/// The five lists of a rule, each with its own meaning of "this entry covers that one".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Axis {
    Verb,
    Group,
    Resource,
    Name,
    Url,
}

impl Axis {
    pub(super) const ALL: [Self; 5] = [Self::Verb, Self::Group, Self::Resource, Self::Name, Self::Url];

    pub(super) fn of(self, rule: Permissions<'_>) -> &[Text] {
        match self {
            Self::Verb => rule.verbs,
            Self::Group => &rule.targets.groups,
            Self::Resource => &rule.targets.resources,
            Self::Name => &rule.targets.names,
            Self::Url => &rule.targets.urls,
        }
    }

    /// How a held entry is filed.
    pub(super) fn held(self, entry: &str) -> Coverage<'_> {
        match self {
            Self::Verb | Self::Group | Self::Resource if entry == "*" => Coverage::Any,
            Self::Resource => entry.strip_prefix("*/").map_or(Coverage::Exact(entry), Coverage::Subresource),
            Self::Url if entry.ends_with('*') => Coverage::Prefix(entry.trim_end_matches('*')),
            _ => Coverage::Exact(entry),
        }
    }

    /// Returns true if the entry `held` covers `wanted`. `None` is "every name".
    fn covers(self, held: &str, wanted: Option<&str>) -> bool {
        match self.held(held) {
            Coverage::Any => true,
            Coverage::Exact(held) => wanted.is_some_and(|wanted| is_same(held, wanted)),
            Coverage::Subresource(held) => {
                wanted.and_then(|it| it.split_once('/')).is_some_and(|(_, name)| name == held)
            }
            Coverage::Prefix(prefix) => wanted.is_some_and(|url| url.starts_with(prefix)),
        }
    }

    /// Returns true if one of two entries covers the other.
    fn overlap(self, left: &str, right: &str) -> bool {
        self.covers(left, Some(right)) || self.covers(right, Some(left))
    }

    /// The filings of every held entry that covers `wanted`, URL prefixes aside. `None` is "every name".
    pub(super) fn covering(self, wanted: Option<&str>) -> impl Iterator<Item = Coverage<'_>> {
        let subresource = wanted.filter(|_| self == Self::Resource).and_then(|wanted| wanted.split_once('/'));
        [
            Some(Coverage::Any),
            wanted.map(Coverage::Exact),
            subresource.map(|(_, name)| Coverage::Subresource(name)),
        ]
        .into_iter()
        .flatten()
    }
}

/// What one entry of a held rule covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Coverage<'a> {
    /// `*`, or no `resourceNames`.
    Any,
    Exact(&'a str),
    /// `*/scale`: that subresource of any resource.
    Subresource(&'a str),
    /// `/apis/*`: any URL that starts so.
    Prefix(&'a str),
}

impl Permissions<'_> {
    /// Returns true if the rule has `verb`, by name or through `*`.
    pub fn has_verb(self, verb: &str) -> bool {
        self.verbs.iter().any(|held| held == "*" || held == verb)
    }

    /// Returns true if the rule is about any object of `resource` in `group`. Either side may have wildcards.
    pub fn touches_resource(self, group: &str, resource: &str) -> bool {
        self.targets.resources.iter().any(|held| Axis::Resource.overlap(held, resource))
            && self.targets.groups.iter().any(|held| Axis::Group.overlap(held, group))
    }

    /// Returns true if the rule is about any part of `target`, whatever the verbs and the names of objects.
    pub fn touches(self, target: &Target) -> bool {
        match target {
            Target::Resource { group, resource, .. } => self.touches_resource(group, resource),
            Target::Url(url) => self.targets.urls.iter().any(|held| Axis::Url.overlap(held, url)),
        }
    }

    /// Returns true if this one rule covers `wanted`. To ask about many, build a [`super::Cover`].
    pub fn allows(self, wanted: &Permission) -> bool {
        let covers = |axis: Axis, wanted| axis.of(self).iter().any(|held| axis.covers(held, wanted));
        covers(Axis::Verb, Some(&wanted.verb))
            && match &wanted.target {
                Target::Url(url) => covers(Axis::Url, Some(url)),
                Target::Resource { group, resource, name } => {
                    covers(Axis::Group, Some(group))
                        && covers(Axis::Resource, Some(resource))
                        && (self.targets.names.is_empty() || covers(Axis::Name, name.as_deref()))
                }
            }
    }
}
