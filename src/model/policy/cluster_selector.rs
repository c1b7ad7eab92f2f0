use serde::de::MapAccess;
use serde_json::value::RawValue;

use crate::model::decode::{At, FieldName};
use crate::model::{Decode, Labels, List, Spelling};
use crate::text::{Text, within_edits};

const KEYS: [&str; 3] = ["matchNames", "matchLabels", "matchPattern"];

/// Picks clusters. The three parts are alternatives, and with none it picks nothing.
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
}

impl Decode for ClusterSelector {
    const EXPECTED: &'static str = "a map";

    fn from_fields<'de, A: MapAccess<'de>>(mut fields: A, at: &At<'_>) -> Result<Option<Self>, A::Error> {
        let (mut names, mut labels, mut pattern) = (None, None, None);
        let (mut bare, mut has_unknown) = (Vec::new(), false);
        while let Some(FieldName(key)) = fields.next_key()? {
            match &*key {
                "matchNames" => names = fields.next_value_seed(at.field(&key).seed())?,
                "matchLabels" => labels = fields.next_value_seed(at.field(&key).seed())?,
                "matchPattern" => pattern = fields.next_value_seed(at.field(&key).seed())?,
                _ => {
                    let value: &RawValue = fields.next_value()?;
                    match serde_json::from_str::<Text>(value.get()) {
                        Ok(text) if !is_misspelt_key(&key) => {
                            at.count_value()?;
                            bare.push((key.into(), text));
                        }
                        _ => {
                            has_unknown |= value.get() != "null";
                            at.unknown(&key, value, &KEYS)?;
                        }
                    }
                }
            }
        }
        let bare = Labels::from_iter(bare);
        let is_alone = names.is_none() && labels.is_none() && pattern.is_none() && !has_unknown;
        Ok(Some(if is_alone {
            Self { labels_are_bare: Spelling(!bare.is_empty()), labels: bare, ..Self::default() }
        } else {
            Self {
                names: names.unwrap_or_default(),
                labels: labels.unwrap_or_default(),
                pattern: pattern.unwrap_or_default(),
                labels_are_bare: Spelling(false),
                stray_labels: bare,
            }
        }))
    }
}

/// `matchName` and `matchRegex` were meant as keys. Read as labels, they would match nothing in silence.
fn is_misspelt_key(key: &str) -> bool {
    key.strip_prefix("match").is_some_and(|rest| rest.starts_with(char::is_uppercase))
        || key.len() >= "matchNames".len() - 2 && KEYS.iter().any(|known| within_edits(key, known, 2))
}
