//! A failing and a fixed example of each rule. A test runs them all.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Rule;
use crate::model::Kind;

const FILES: [&str; 5] = [
    include_str!("examples.yaml"),
    include_str!("role/examples.yaml"),
    include_str!("function/examples.yaml"),
    include_str!("binding/examples.yaml"),
    include_str!("policy/examples.yaml"),
];

/// A change that breaks one rule, against the objects of `examples/catalog`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct RuleExample {
    /// Both versions in one text: a line that ends in `# failing` or `# fixed` is in that one only.
    manifests: String,
    /// Who makes the change, if not an administrator.
    pub user: Option<String>,
    /// The config file, if not the default one.
    pub config: Option<String>,
    /// Whether the object is deleted rather than created.
    #[serde(default)]
    pub deleted: bool,
    /// Whether the second object is the stored version of the first, which makes the change an update.
    #[serde(default)]
    pub updated: bool,
    /// Whether the API server fails to answer rolegate.
    #[serde(default)]
    pub api_server_away: bool,
}

/// One of the two versions of a [`RuleExample`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Version {
    /// It breaks the rule, and no other.
    Failing,
    /// It breaks none.
    Fixed,
}

impl Rule {
    /// The rule's example.
    pub fn example(self) -> Option<RuleExample> {
        let examples = |file| serde_saphyr::from_str::<BTreeMap<Self, RuleExample>>(file).ok();
        FILES.into_iter().find_map(|file| examples(file)?.remove(&self))
    }
}

impl RuleExample {
    /// The object under review, then any others that are stored beside it.
    pub fn manifests(&self, version: Version) -> String {
        let mut text = String::new();
        for line in self.manifests.lines() {
            let line = match (line.rsplit_once(" # "), version) {
                (Some((line, "failing")), Version::Failing) | (Some((line, "fixed")), Version::Fixed) => line,
                (Some(_), _) => continue,
                (None, _) => line,
            };
            if let Some(Ok(kind)) = line.strip_prefix("kind: ").map(str::parse::<Kind>) {
                text += &format!("apiVersion: {}\n", kind.api_version());
            }
            text += &format!("{line}\n");
        }
        text
    }

    /// What the manifests alone do not say, as sentences. It may be empty.
    pub fn circumstances(&self) -> String {
        let sentences = [
            self.deleted.then(|| "The first object is being deleted.".to_owned()),
            self.updated.then(|| "The first object is an update of the second.".to_owned()),
            self.manifests
                .contains("\n---")
                .then(|| "The objects after the first are already stored.".to_owned()),
            self.user.as_ref().map(|user| format!("The requester is `{user}`, who can only read workloads.")),
            self.config.as_ref().map(|config| format!("The config file says `{config}`.")),
            self.api_server_away.then(|| "The API server does not answer rolegate.".to_owned()),
        ];
        Vec::from_iter(sentences.into_iter().flatten()).join(" ")
    }
}
