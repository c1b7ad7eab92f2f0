//! Kinds of values that several parts of the config file use.

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use wildmatch::WildMatch;

use super::Rule;

/// A name in which `*` stands for any text and `?` for one character.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "String")]
pub(crate) struct Wildcard(pub WildMatch);

impl From<String> for Wildcard {
    fn from(text: String) -> Self {
        Self(WildMatch::new(&text))
    }
}

/// The id of a rule whose action can be changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct ConfigurableRule(pub Rule);

impl TryFrom<String> for ConfigurableRule {
    type Error = String;

    fn try_from(id: String) -> Result<Self, String> {
        match Rule::named(&id)? {
            Rule::LimitExceeded => {
                Err(format!("{id} cannot be relaxed, because what was not checked would be let in"))
            }
            rule => Ok(Self(rule)),
        }
    }
}

/// Refuses a key with no value. A template can leave one blank, and reading it as "not given" would widen its meaning.
pub(crate) fn not_null<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    let value = Option::deserialize(deserializer)?;
    value.map(Some).ok_or_else(|| Error::custom("this is blank; give a value or remove the key"))
}

/// Refuses an empty list, for the same reason.
pub(crate) fn not_empty<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Option<Vec<T>>, D::Error> {
    let list: Option<Vec<T>> = not_null(deserializer)?;
    if list.as_ref().is_some_and(Vec::is_empty) {
        return Err(Error::custom("this list is empty; give an entry or remove the key"));
    }
    Ok(list)
}
