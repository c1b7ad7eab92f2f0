//! One pass from JSON text to the model, noting faults instead of stopping at them.
//!
//! No tree is built. Whatever the model does not ask for is skipped without recursion, so the depth of the
//! stack is that of the schema, not of the input.

use std::cell::{Cell, RefCell};
use std::fmt::{self, Display, Formatter};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use sonic_rs::LazyValue;

use crate::text::{Key, Text};

/// Something in an object that does not fit its schema.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// The field path, such as `spec.rules[3].verbs`.
    pub path: String,
    /// What is wrong there.
    pub problem: Problem,
}

/// The ways of not fitting a schema.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Problem {
    /// A value of another JSON type.
    WrongType {
        /// What the schema asks for, with its article.
        expected: &'static str,
        /// What is there, with its article.
        found: &'static str,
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

/// Why the parser gave up, without the excerpt of the client's text that it adds on further lines.
pub fn cause_of(error: &sonic_rs::Error) -> String {
    error.to_string().lines().next().unwrap_or_default().into()
}

/// The faults found so far, and how much more may be read.
pub struct Decoder {
    faults: RefCell<Vec<Fault>>,
    values_left: Cell<usize>,
    max_faults: usize,
}

impl Decoder {
    pub fn new(max_values: usize, max_faults: usize) -> Self {
        Self { faults: RefCell::default(), values_left: Cell::new(max_values), max_faults }
    }

    /// The place of the top-level field `name`.
    pub fn at<'a>(&'a self, name: &'a str) -> At<'a> {
        At { decoder: self, parent: None, step: Step::Field(name) }
    }

    /// Reads `json` as the top-level field `name`.
    pub fn read<T: Decode>(&self, name: &str, json: &str) -> T {
        let mut value = T::default();
        let outcome = self.at(name).fill(&mut value).deserialize(&mut sonic_rs::Deserializer::from_str(json));
        outcome.map(|_| value).unwrap_or_else(|error| {
            let problem = if self.values_left.get() == 0 {
                Problem::TooLarge
            } else {
                Problem::Unreadable(cause_of(&error))
            };
            self.faults.replace(vec![Fault { path: name.into(), problem }]);
            T::default()
        })
    }

    pub fn into_faults(self) -> Vec<Fault> {
        self.faults.into_inner()
    }
}

/// A place in the object being read. It lives on the stack, and becomes text only for a fault.
#[derive(Clone, Copy)]
pub struct At<'a> {
    decoder: &'a Decoder,
    parent: Option<&'a At<'a>>,
    step: Step<'a>,
}

#[derive(Clone, Copy)]
enum Step<'a> {
    Field(&'a str),
    Item(usize),
}

impl At<'_> {
    pub fn field<'b>(&'b self, name: &'b str) -> At<'b> {
        At { decoder: self.decoder, parent: Some(self), step: Step::Field(name) }
    }

    pub fn item(&self, index: usize) -> At<'_> {
        At { decoder: self.decoder, parent: Some(self), step: Step::Item(index) }
    }

    /// Reads the value here into `target`. Null leaves it alone; the wrong type resets it, with a fault.
    pub fn fill<'b, T: Decode>(&'b self, target: &'b mut T) -> Seed<'b, T> {
        Seed { at: self, target }
    }

    #[cold]
    pub fn fault(&self, problem: Problem) {
        let mut faults = self.decoder.faults.borrow_mut();
        faults.push(Fault { path: self.to_string(), problem });
        if faults.len() > self.decoder.max_faults {
            self.decoder.values_left.set(0);
        }
    }

    /// Notes `value` as that of an unknown field `key` under this place. Null means absent here too.
    pub fn unknown<E: Error>(
        &self,
        key: &str,
        value: &LazyValue<'_>,
        known: &'static [&'static str],
    ) -> Result<(), E> {
        if value.as_raw_str() != "null" {
            let digest = BuildHasherDefault::<DefaultHasher>::default().hash_one(value.as_raw_str());
            self.field(key).fault(Problem::Unknown { key: key.into(), known, digest });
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

impl Display for At<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.parent.map_or(Ok(()), |parent| parent.fmt(out))?;
        match self.step {
            Step::Field(name) if self.parent.is_none() => out.write_str(name),
            Step::Field(name) => Key(name).fmt(out),
            Step::Item(index) => write!(out, "[{index}]"),
        }
    }
}

/// A type of the model. Each method reads one JSON type, and returns whether that is this type's.
///
/// Values are read in place: handing each up through the layers of serde would double the time.
pub trait Decode: Default {
    /// The JSON type that it is written as, with its article.
    const EXPECTED: &'static str;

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
    fn settle(self, was_read: bool, found: &'static str) -> Presence {
        if !was_read {
            self.at.fault(Problem::WrongType { expected: T::EXPECTED, found });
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
        out.write_str(T::EXPECTED)
    }

    fn visit_unit<E>(self) -> Result<Presence, E> {
        Ok(Presence::Null)
    }

    fn visit_str<E>(self, text: &str) -> Result<Presence, E> {
        let was_read = self.target.read_text(text);
        Ok(self.settle(was_read, "a string"))
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Presence, E> {
        let was_read = self.target.read_flag(flag);
        Ok(self.settle(was_read, "a boolean"))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Presence, E> {
        let was_read = self.target.read_integer(number);
        Ok(self.settle(was_read, "a number"))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Presence, E> {
        self.visit_i64(number.try_into().unwrap_or(i64::MAX))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Presence, E> {
        if number.fract() == 0.0 {
            self.visit_i64(number as i64)
        } else {
            Ok(self.settle(false, "a fraction"))
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Presence, A::Error> {
        let was_read = self.target.read_items(items, self.at)?;
        Ok(self.settle(was_read, "a list"))
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Presence, A::Error> {
        let was_read = self.target.read_fields(fields, self.at)?;
        Ok(self.settle(was_read, "a map"))
    }
}

/// A map key, borrowed from the input unless it holds an escape.
#[derive(serde::Deserialize)]
pub struct FieldName<'a>(#[serde(borrow)] pub std::borrow::Cow<'a, str>);
