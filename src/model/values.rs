//! The strings, lists, maps and enumerations that the kinds are made of.

use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

use serde::de::{MapAccess, SeqAccess};
use smallvec::SmallVec;

use super::decode::{At, Decode, FieldName, JsonType, Mismatch, Presence};
use crate::text::{Text, is_same};

/// A list. An absent one is the same as an empty one.
pub type List<T> = Box<[T]>;

/// A list that stays off the heap up to the length of `[get, list, watch]`.
pub type ShortList<T> = SmallVec<[T; 4]>;

/// An object's labels, or those that a selector asks for.
pub type Labels = Map<Text>;

/// A map, sorted by key. Most hold a handful of entries, and the catalog holds many thousand maps.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Map<V>(List<(Text, V)>);

impl<V> Map<V> {
    /// The value under `key`.
    pub fn get(&self, key: &str) -> Option<&V> {
        let index = self.0.binary_search_by(|(held, _)| held.as_str().cmp(key)).ok()?;
        self.0.get(index).map(|(_, value)| value)
    }

    /// The entries, in the order of their keys.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Text, &V)> + Clone {
        self.0.iter().map(|(key, value)| (key, value))
    }

    /// Returns true if there are no entries.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<V> FromIterator<(Text, V)> for Map<V> {
    /// Of two entries with one key the last wins, as in Kubernetes.
    fn from_iter<I: IntoIterator<Item = (Text, V)>>(entries: I) -> Self {
        let mut entries = Vec::from_iter(entries);
        entries.reverse();
        entries.sort_by(|left, right| left.0.cmp(&right.0));
        entries.dedup_by(|later, kept| later.0 == kept.0);
        Self(entries.into())
    }
}

/// The words that a field takes.
pub trait Vocabulary:
    Copy + PartialEq + FromStr + Into<&'static str> + strum::VariantNames + 'static
{
    /// Old spellings, each with the word that it is read as.
    const LEGACY: &'static [(&'static str, Self)] = &[];
}

/// What was written in a field that takes one of a few words.
#[derive(Clone, Debug)]
pub enum Choice<T> {
    /// One of the words.
    Known(T),
    /// An old spelling of one, and how it was written.
    Legacy(T, &'static str),
    /// Anything else, which a rule will refuse.
    Other(Text),
}

impl<T: Vocabulary> Choice<T> {
    /// The word, in either spelling.
    pub fn known(&self) -> Option<T> {
        match self {
            Self::Known(word) | Self::Legacy(word, _) => Some(*word),
            Self::Other(_) => None,
        }
    }

    /// Returns true if this is `word`, in either spelling.
    pub fn is(&self, word: T) -> bool {
        self.known() == Some(word)
    }

    /// The text, in today's spelling.
    pub fn as_str(&self) -> &str {
        match self {
            Self::Known(word) | Self::Legacy(word, _) => (*word).into(),
            Self::Other(text) => text,
        }
    }
}

impl<T: Vocabulary> From<&str> for Choice<T> {
    fn from(text: &str) -> Self {
        text.parse().map(Self::Known).unwrap_or_else(|_| {
            match T::LEGACY.iter().find(|(old, _)| *old == text) {
                Some((old, word)) => Self::Legacy(*word, old),
                None => Self::Other(text.into()),
            }
        })
    }
}

impl<T: Vocabulary> Default for Choice<T> {
    fn default() -> Self {
        "".into()
    }
}

impl<T: Vocabulary> PartialEq for Choice<T> {
    fn eq(&self, other: &Self) -> bool {
        is_same(self.as_str(), other.as_str())
    }
}

impl<T: Vocabulary> Eq for Choice<T> {}

impl<T: Vocabulary> std::hash::Hash for Choice<T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

impl<T: Vocabulary> Display for Choice<T> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(self.as_str())
    }
}

/// A note on how something was written. It takes no part in comparing objects.
#[derive(Clone, Debug, Default)]
pub struct Spelling<T>(pub T);

impl<T> PartialEq for Spelling<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Decode for Text {
    const EXPECTED: JsonType = JsonType::String;

    fn read_text(&mut self, text: &str) -> bool {
        *self = text.into();
        true
    }
}

impl<T: Vocabulary> Decode for Choice<T> {
    const EXPECTED: JsonType = JsonType::String;

    fn read_text(&mut self, text: &str) -> bool {
        *self = text.into();
        true
    }
}

impl Decode for bool {
    const EXPECTED: JsonType = JsonType::TrueOrFalse;

    fn read_flag(&mut self, flag: bool) -> bool {
        *self = flag;
        true
    }
}

impl Decode for i64 {
    const EXPECTED: JsonType = JsonType::Integer;

    fn read_integer(&mut self, number: i64) -> bool {
        *self = number;
        true
    }
}

/// This is for fields where it matters whether they are present.
impl<T: Decode> Decode for Option<T> {
    const EXPECTED: JsonType = T::EXPECTED;

    fn read_text(&mut self, text: &str) -> bool {
        self.insert(T::default()).read_text(text)
    }

    fn read_flag(&mut self, flag: bool) -> bool {
        self.insert(T::default()).read_flag(flag)
    }

    fn read_fields<'de, A: MapAccess<'de>>(&mut self, fields: A, at: &At<'_>) -> Result<bool, A::Error> {
        self.insert(T::default()).read_fields(fields, at)
    }
}

impl<T: Decode> Decode for ShortList<T> {
    const EXPECTED: JsonType = JsonType::List;

    fn read_items<'de, A: SeqAccess<'de>>(&mut self, mut items: A, at: &At<'_>) -> Result<bool, A::Error> {
        self.clear();
        loop {
            let at = at.item(self.len());
            // Only reading tells whether there is a next item, so room for it is made first.
            self.push(T::default());
            let read = self.last_mut().map(|item| items.next_element_seed(at.fill(item)));
            match read.transpose()?.flatten() {
                Some(Presence::Given) => {}
                // A null item keeps its place, so that the paths of those after it stay right.
                Some(Presence::Null) => {
                    at.fault(Mismatch::WrongType { expected: T::EXPECTED, found: JsonType::Null })
                }
                None => break,
            }
        }
        self.pop();
        Ok(true)
    }
}

impl<T: Decode> Decode for List<T> {
    const EXPECTED: JsonType = JsonType::List;

    fn read_items<'de, A: SeqAccess<'de>>(&mut self, items: A, at: &At<'_>) -> Result<bool, A::Error> {
        let mut list = ShortList::new();
        list.read_items(items, at)?;
        *self = list.into_boxed_slice();
        Ok(true)
    }
}

impl<V: Decode> Decode for Map<V> {
    const EXPECTED: JsonType = JsonType::Map;

    fn read_fields<'de, A: MapAccess<'de>>(&mut self, mut fields: A, at: &At<'_>) -> Result<bool, A::Error> {
        let mut entries = Vec::new();
        while let Some(FieldName(key)) = fields.next_key()? {
            let mut value = V::default();
            if fields.next_value_seed(at.field(&key).fill(&mut value))? == Presence::Given {
                entries.push((key.into(), value));
            }
        }
        *self = entries.into_iter().collect();
        Ok(true)
    }
}
