//! The JSON parser that objects and reviews are read with. No other file names it.
//!
//! This is sonic-rs, although the rest of the program writes JSON with serde_json. There are two reasons. It reads
//! the large review of the benchmark in a quarter less time (52 against 70 µs). And serde_json's `RawValue` fails on
//! a map that has a key which it reserves, while an open schema lets any key through.

use std::borrow::Cow;

use serde::de::DeserializeSeed;
use serde::{Deserialize, Deserializer};
use sonic_rs::{JsonValueTrait, LazyValue};

/// Reads `text` as a `T`, which may borrow from it.
pub fn from_str<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, JsonError> {
    sonic_rs::from_str(text).map_err(JsonError)
}

/// Reads the value at the start of `text` with `seed`.
pub(super) fn read_with<'a, S: DeserializeSeed<'a>>(seed: S, text: &'a str) -> Result<S::Value, JsonError> {
    seed.deserialize(&mut sonic_rs::Deserializer::from_str(text)).map_err(JsonError)
}

/// Why the parser stopped. The message leaves out the excerpt of the client's text that the parser adds.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.to_string().lines().next().unwrap_or_default())]
pub struct JsonError(sonic_rs::Error);

impl JsonError {
    /// Returns true if the text is JSON, but a value in it has another type than the one that was expected.
    pub(super) fn is_wrong_type(&self) -> bool {
        self.0.is_unmatched_type()
    }
}

/// A JSON value that is kept as text until someone needs it.
#[derive(Clone, Debug)]
pub struct RawJson<'a>(LazyValue<'a>);

impl<'a> RawJson<'a> {
    /// The value as it was written.
    pub fn text(&self) -> &str {
        self.0.as_raw_str()
    }

    /// The same text, borrowed from the input. The parser copies only strings, and for those this is `None`.
    pub fn borrowed_text(&self) -> Option<&'a str> {
        match self.0.as_raw_cow() {
            Cow::Borrowed(text) => Some(text),
            Cow::Owned(_) => None,
        }
    }

    /// The content of the value, if it is a string.
    pub(super) fn as_str(&self) -> Option<&str> {
        self.0.as_str()
    }

    /// Returns true if the value is `null`.
    pub(super) fn is_null(&self) -> bool {
        self.text() == "null"
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for RawJson<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        LazyValue::deserialize(deserializer).map(Self)
    }
}
