//! Any JSON value, as text.
//!
//! kube reads with serde_json, and a value that fails fails its whole list or watch. `Value` fails past 127
//! levels, which `managedFields` can exceed. `RawValue` fails on a map with a key that serde_json reserves,
//! which any open schema lets through.

use std::fmt::{self, Formatter};

use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};

/// Far below every field that the model reads.
const LEVELS: u8 = 32;

/// A value's text, with `0` in the place of whatever lies deeper than [`LEVELS`].
pub struct JsonText(pub String);

impl<'de> Deserialize<'de> for JsonText {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut out = Vec::new();
        Copier { out: &mut out, levels: LEVELS }.deserialize(deserializer)?;
        String::from_utf8(out).map(Self).map_err(Error::custom)
    }
}

struct Copier<'a> {
    out: &'a mut Vec<u8>,
    levels: u8,
}

impl Copier<'_> {
    fn inner(&mut self) -> Copier<'_> {
        Copier { out: self.out, levels: self.levels.saturating_sub(1) }
    }

    fn scalar<E: Error>(self, value: impl Serialize) -> Result<(), E> {
        serde_json::to_writer(self.out, &value).map_err(E::custom)
    }

    fn close(self, bracket: u8) {
        self.out.pop_if(|last| *last == b',');
        self.out.push(bracket);
    }
}

impl<'de> DeserializeSeed<'de> for Copier<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        match self.levels {
            0 => IgnoredAny::deserialize(deserializer).and_then(|_| self.scalar(0)),
            _ => deserializer.deserialize_any(self),
        }
    }
}

macro_rules! copy_scalars {
    ($($method:ident $type:ty),*) => {
        $(fn $method<E: Error>(self, value: $type) -> Result<(), E> {
            self.scalar(value)
        })*
    };
}

impl<'de> Visitor<'de> for Copier<'_> {
    type Value = ();

    fn expecting(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str("any JSON value")
    }

    copy_scalars!(visit_bool bool, visit_i64 i64, visit_u64 u64, visit_f64 f64, visit_str &str);

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        self.scalar(())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        self.out.push(b'[');
        while items.next_element_seed(self.inner())?.is_some() {
            self.out.push(b',');
        }
        self.close(b']');
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<(), A::Error> {
        self.out.push(b'{');
        while fields.next_key_seed(Copier { out: self.out, levels: 1 })?.is_some() {
            self.out.push(b':');
            fields.next_value_seed(self.inner())?;
            self.out.push(b',');
        }
        self.close(b'}');
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn copied(json: &str) -> String {
        serde_json::from_str::<JsonText>(json).unwrap().0
    }

    #[test]
    fn keeps_every_sort_of_value() {
        let json = r#"{"$serde_json::private::RawValue":[1,-2,0.5,true,null,[],{},","],"\"\n":{"я":"\\"}}"#;
        assert_eq!(copied(json), json);
    }

    #[test]
    fn cuts_off_deep_nesting() {
        let nested = |levels: usize| format!("{}0{}", r#"{"a":"#.repeat(levels), "}".repeat(levels));
        assert_eq!(copied(&nested(10_000)), nested(LEVELS.into()));
    }
}
