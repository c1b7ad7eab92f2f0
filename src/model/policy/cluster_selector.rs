use serde::de::MapAccess;

use super::cached::Cached;
use crate::model::decode::{At, FieldName, Presence};
use crate::model::json::RawJson;
use crate::model::{Decode, JsonType, Labels, List, Spelling};
use crate::pattern::Language;
use crate::text::{Text, within_edits};

const KEYS: [&str; 3] = ["matchNames", "matchLabels", "matchPattern"];

/// Selects clusters. The three parts are alternatives, and a selector without any selects nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClusterSelector {
    /// Exact names.
    pub names: List<Text>,
    /// Labels that a cluster must all have, in either spelling.
    pub labels: Labels,
    /// An unanchored Go regular expression, or empty.
    pub pattern: Text,
    /// Whether `labels` stood directly in the selector, as the vendor's guide writes them.
    pub labels_are_bare: Spelling<bool>,
    /// Bare labels beside other keys. ClusterPulse ignores them, and moving them would widen the selector.
    pub stray_labels: Labels,
    clusters: Cached<Language>,
}

impl ClusterSelector {
    /// ClusterPulse never matches a longer `matchPattern`.
    pub const MAX_PATTERN_BYTES: usize = 256;

    /// The names of the clusters that ClusterPulse selects with it.
    ///
    /// `matchLabels` adds nothing: ClusterPulse never compares it with a cluster's labels, and an empty one is
    /// lost when the policy is stored. A pattern that is invalid or too long adds nothing either.
    pub fn clusters(&self) -> &Language {
        self.clusters.get(|| {
            let is_usable = (1..=Self::MAX_PATTERN_BYTES).contains(&self.pattern.len());
            let by_pattern = is_usable.then(|| Language::regex(&self.pattern).ok()).flatten();
            let by_name = (!self.names.is_empty()).then(|| Language::literals(&self.names));
            Language::union(by_name.into_iter().chain(by_pattern))
        })
    }
}

impl Decode for ClusterSelector {
    const EXPECTED: JsonType = JsonType::Map;

    fn read_fields<'de, A: MapAccess<'de>>(&mut self, mut fields: A, at: &At<'_>) -> Result<bool, A::Error> {
        let (mut bare, mut has_other_keys) = (Vec::new(), false);
        while let Some(FieldName(key)) = fields.next_key()? {
            let presence = match &*key {
                "matchNames" => fields.next_value_seed(at.field(&key).fill(&mut self.names))?,
                "matchLabels" => fields.next_value_seed(at.field(&key).fill(&mut self.labels))?,
                "matchPattern" => fields.next_value_seed(at.field(&key).fill(&mut self.pattern))?,
                _ => {
                    let value: RawJson<'_> = fields.next_value()?;
                    if let Some(text) = value.as_str().filter(|_| !is_misspelt_key(&key)) {
                        at.count_value()?;
                        bare.push((key.into(), Text::from(text)));
                        continue;
                    }
                    at.unknown(&key, &value, &KEYS)?;
                    if value.is_null() { Presence::Null } else { Presence::Given }
                }
            };
            has_other_keys |= presence == Presence::Given;
        }
        let bare = Labels::from_iter(bare);
        if has_other_keys {
            self.stray_labels = bare;
        } else {
            (self.labels_are_bare, self.labels) = (Spelling(!bare.is_empty()), bare);
        }
        Ok(true)
    }
}

/// Keys such as `matchName` and `matchRegex` are typos. If they were read as labels, they would match nothing
/// and nobody would be told.
fn is_misspelt_key(key: &str) -> bool {
    key.strip_prefix("match").is_some_and(|rest| rest.starts_with(char::is_uppercase))
        || key.len() >= "matchNames".len() - 2 && KEYS.iter().any(|known| within_edits(key, known, 2))
}
