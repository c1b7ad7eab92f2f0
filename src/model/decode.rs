//! Reads JSON text into the model in one pass. It notes errors instead of stopping at them.
//!
//! No tree is built. Whatever the model does not ask for is skipped without recursion, so deeply nested
//! input cannot overflow the stack.

use std::cell::{Cell, RefCell};
use std::fmt::{self, Formatter};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::json::{self, RawJson};
use super::{FieldPath, MAX_SCHEMA_ERRORS, Path};
use crate::text::Text;

/// Something in an object that does not fit its schema.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SchemaError {
    /// The field path, such as `spec.rules[3].verbs`.
    pub path: FieldPath,
    /// What is wrong there.
    pub mismatch: Mismatch,
}

/// How a value fails to fit its schema.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mismatch {
    /// A value of another JSON type.
    WrongType {
        /// What the schema asks for.
        expected: JsonType,
        /// What is there.
        found: JsonType,
    },
    /// A required field is absent or null.
    Missing,
    /// A field that the schema lacks.
    Unknown {
        /// The field's name.
        key: Text,
        /// The fields that can stand there.
        known: &'static [&'static str],
        /// A hash of the value, so that a change to it is a change to the object.
        digest: u64,
    },
    /// The JSON parser gave up, for this reason.
    Unreadable(String),
    /// More values or faults than one review reads.
    TooLarge,
}

/// The types of JSON values, as messages name them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::IntoStaticStr)]
#[expect(missing_docs, reason = "each message says it")]
pub enum JsonType {
    #[strum(to_string = "a string")]
    String,
    #[strum(to_string = "true or false")]
    TrueOrFalse,
    #[strum(to_string = "a boolean")]
    Boolean,
    #[strum(to_string = "a whole number")]
    Integer,
    #[strum(to_string = "a number")]
    Number,
    #[strum(to_string = "a fraction")]
    Fraction,
    #[strum(to_string = "a list")]
    List,
    #[strum(to_string = "a map")]
    Map,
    #[strum(to_string = "null")]
    Null,
}

/// The faults found so far, and how much more may be read.
pub(super) struct Decoder {
    schema_errors: RefCell<Vec<SchemaError>>,
    values_left: Cell<usize>,
    max_errors: usize,
}

impl Decoder {
    pub(super) fn new(max_values: usize, max_errors: usize) -> Self {
        Self { schema_errors: RefCell::default(), values_left: Cell::new(max_values), max_errors }
    }

    /// The place of the top-level field `name`.
    pub(super) fn at<'a>(&'a self, name: &'a str) -> At<'a> {
        At { decoder: self, path: Path::OBJECT.field(name) }
    }

    /// Reads `json` into `target`, as the top-level field `name`.
    pub(super) fn read<T: Decode>(&self, name: &str, json: &str, target: &mut T) {
        if let Err(error) = json::read_with(self.at(name).fill(target), json) {
            let is_too_large = self.values_left.get() == 0;
            let mismatch =
                if is_too_large { Mismatch::TooLarge } else { Mismatch::Unreadable(error.to_string()) };
            self.schema_errors.replace(vec![SchemaError { path: self.at(name).path.into(), mismatch }]);
            *target = T::default();
        }
    }

    pub(super) fn into_errors(self) -> Vec<SchemaError> {
        self.schema_errors.into_inner()
    }
}

/// A place in the object being read. It lives on the stack, and becomes text only for a fault.
#[derive(Clone, Copy)]
pub struct At<'a> {
    decoder: &'a Decoder,
    path: Path<'a>,
}

impl At<'_> {
    pub fn field<'b>(&'b self, name: &'b str) -> At<'b> {
        At { decoder: self.decoder, path: self.path.field(name) }
    }

    pub fn item(&self, index: usize) -> At<'_> {
        At { decoder: self.decoder, path: self.path.item(index) }
    }

    /// Reads the value here into `target`. A null leaves it as it is. A wrong type resets it and is noted.
    pub fn fill<'b, T: Decode>(&'b self, target: &'b mut T) -> Seed<'b, T> {
        Seed { at: self, target }
    }

    #[cold]
    pub fn fault(&self, mismatch: Mismatch) {
        let mut schema_errors = self.decoder.schema_errors.borrow_mut();
        // A stored object is read to its end. Past the limit, only the error that makes it malformed is worth memory.
        let is_unknown = |mismatch: &Mismatch| matches!(mismatch, Mismatch::Unknown { .. });
        if schema_errors.len() <= MAX_SCHEMA_ERRORS
            || !is_unknown(&mismatch) && schema_errors.last().is_some_and(|last| is_unknown(&last.mismatch))
        {
            schema_errors.push(SchemaError { path: self.path.into(), mismatch });
        }
        if schema_errors.len() > self.decoder.max_errors {
            self.decoder.values_left.set(0);
        }
    }

    /// Notes `value` as that of an unknown field `key` under this place. Null means absent here too.
    pub fn unknown<E: Error>(
        &self,
        key: &str,
        value: &RawJson<'_>,
        known: &'static [&'static str],
    ) -> Result<(), E> {
        if !value.is_null() {
            let digest = BuildHasherDefault::<DefaultHasher>::default().hash_one(value.text());
            self.field(key).fault(Mismatch::Unknown { key: key.into(), known, digest });
        }
        self.count_value()
    }

    pub fn count_value<E: Error>(&self) -> Result<(), E> {
        let left =
            self.decoder.values_left.get().checked_sub(1).ok_or_else(|| E::custom("too many values"))?;
        self.decoder.values_left.set(left);
        Ok(())
    }
}

/// A type of the model. Each method reads one JSON type, and returns whether that is this type's.
///
/// Values are read in place, because returning each one through the layers of serde would double the time.
pub trait Decode: Default {
    /// The JSON type that it is written as.
    const EXPECTED: JsonType;

    /// Reads a string.
    fn read_text(&mut self, _: &str) -> bool {
        false
    }

    /// Reads `true` or `false`.
    fn read_flag(&mut self, _: bool) -> bool {
        false
    }

    /// Reads a whole number.
    fn read_integer(&mut self, _: i64) -> bool {
        false
    }

    /// Reads a list.
    fn read_items<'de, A: SeqAccess<'de>>(&mut self, items: A, _: &At<'_>) -> Result<bool, A::Error> {
        IgnoredAny.visit_seq(items).map(|_| false)
    }

    /// Reads a map.
    fn read_fields<'de, A: MapAccess<'de>>(&mut self, fields: A, _: &At<'_>) -> Result<bool, A::Error> {
        IgnoredAny.visit_map(fields).map(|_| false)
    }
}

/// Whether a field held anything.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Null,
    Given,
}

pub struct Seed<'a, T> {
    at: &'a At<'a>,
    target: &'a mut T,
}

impl<T: Decode> Seed<'_, T> {
    fn settle(self, was_read: bool, found: JsonType) -> Presence {
        if !was_read {
            self.at.fault(Mismatch::WrongType { expected: T::EXPECTED, found });
            *self.target = T::default();
        }
        Presence::Given
    }
}

impl<'de, T: Decode> DeserializeSeed<'de> for Seed<'_, T> {
    type Value = Presence;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Presence, D::Error> {
        self.at.count_value()?;
        deserializer.deserialize_any(self)
    }
}

impl<'de, T: Decode> Visitor<'de> for Seed<'_, T> {
    type Value = Presence;

    fn expecting(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{}", T::EXPECTED)
    }

    fn visit_unit<E>(self) -> Result<Presence, E> {
        Ok(Presence::Null)
    }

    fn visit_str<E>(self, text: &str) -> Result<Presence, E> {
        let was_read = self.target.read_text(text);
        Ok(self.settle(was_read, JsonType::String))
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Presence, E> {
        let was_read = self.target.read_flag(flag);
        Ok(self.settle(was_read, JsonType::Boolean))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Presence, E> {
        let was_read = self.target.read_integer(number);
        Ok(self.settle(was_read, JsonType::Number))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Presence, E> {
        self.visit_i64(number.try_into().unwrap_or(i64::MAX))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Presence, E> {
        if number.fract() == 0.0 {
            self.visit_i64(number as i64)
        } else {
            Ok(self.settle(false, JsonType::Fraction))
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Presence, A::Error> {
        let was_read = self.target.read_items(items, self.at)?;
        Ok(self.settle(was_read, JsonType::List))
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Presence, A::Error> {
        let was_read = self.target.read_fields(fields, self.at)?;
        Ok(self.settle(was_read, JsonType::Map))
    }
}

/// A map key, borrowed from the input unless it holds an escape.
#[derive(serde::Deserialize)]
pub(super) struct FieldName<'a>(#[serde(borrow)] pub std::borrow::Cow<'a, str>);
