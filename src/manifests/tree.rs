//! A document as a tree whose nodes know where they were written.

use std::ops::Range;
use std::sync::Arc;

use compact_str::CompactString;
use serde::{Serialize, Serializer};

#[derive(Debug, Clone)]
pub struct Node {
    pub span: Range<usize>,
    pub value: Value,
}

/// Collections are shared, so an alias copies nothing.
#[derive(Debug, Clone)]
pub enum Value {
    Null,
    Bool(bool),
    Integer(i64),
    Float(f64),
    String(CompactString),
    List(Arc<[Node]>),
    /// Sorted by key, as kubectl sends it, with no key twice.
    Mapping(Arc<[Entry]>),
}

#[derive(Debug, Clone)]
pub struct Entry {
    pub key: CompactString,
    pub key_span: Range<usize>,
    pub node: Node,
}

impl Value {
    /// Its type, with the article.
    pub fn describe(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "a boolean",
            Self::Integer(_) | Self::Float(_) => "a number",
            Self::String(_) => "a string",
            Self::List(_) => "a list",
            Self::Mapping(_) => "a map",
        }
    }
}

impl Node {
    pub fn entries(&self) -> &[Entry] {
        if let Value::Mapping(entries) = &self.value { entries } else { &[] }
    }

    pub fn items(&self) -> &[Node] {
        if let Value::List(items) = &self.value { items } else { &[] }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Value::String(text) = &self.value { Some(text) } else { None }
    }

    pub fn entry(&self, key: &str) -> Option<&Entry> {
        let entries = self.entries();
        entries.get(entries.binary_search_by(|entry| entry.key.as_str().cmp(key)).ok()?)
    }

    /// The value under `key`, where `null` means absent.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.node).filter(|node| !matches!(node.value, Value::Null))
    }

    /// The text under `key`, unless it is empty.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str().filter(|text| !text.is_empty())
    }

    /// What to underline for `path`: a scalar itself, else its key, else the nearest ancestor that exists.
    pub fn span_of(&self, mut path: &str, prefer_key: bool) -> Range<usize> {
        let mut node = self;
        let mut span = self.entry("kind").map_or(&self.span, |kind| &kind.key_span);
        while let Some((step, rest)) = next_step(path) {
            let found = match step {
                Step::Index(index) => node.items().get(index).map(|item| (item, &item.span)),
                Step::Key(key) => node.entry(&key).map(|entry| (&entry.node, &entry.key_span)),
            };
            let Some(found) = found else { return span.clone() };
            (node, span) = found;
            path = rest;
        }
        let scalar = !matches!(node.value, Value::Null | Value::List(_) | Value::Mapping(_));
        if scalar && !prefer_key { node.span.clone() } else { span.clone() }
    }
}

enum Step {
    Key(String),
    Index(usize),
}

/// Takes `.word`, `[3]` or `["any text"]` off the front of a finding's path.
fn next_step(path: &str) -> Option<(Step, &str)> {
    let Some(inside) = path.strip_prefix('[') else {
        let path = path.strip_prefix('.').unwrap_or(path);
        let (word, rest) = path.split_at_checked(path.find(['.', '[']).unwrap_or(path.len()))?;
        return (!word.is_empty()).then(|| (Step::Key(word.to_owned()), rest));
    };
    if inside.starts_with('"') {
        let mut strings = serde_json::Deserializer::from_str(inside).into_iter();
        let key = strings.next()?.ok()?;
        return Some((Step::Key(key), inside.get(strings.byte_offset()..)?.strip_prefix(']')?));
    }
    let (index, rest) = inside.split_once(']')?;
    Some((Step::Index(index.parse().ok()?), rest))
}

impl Serialize for Node {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.value {
            Value::Null => serializer.serialize_unit(),
            Value::Bool(flag) => serializer.serialize_bool(*flag),
            Value::Integer(number) => serializer.serialize_i64(*number),
            // Go writes 100.0 as 100, which then passes for an integer.
            Value::Float(number) if number.fract() == 0.0 && number.abs() < i64::MAX as f64 => {
                serializer.serialize_i64(*number as i64)
            }
            Value::Float(number) => serializer.serialize_f64(*number),
            Value::String(text) => serializer.serialize_str(text),
            Value::List(items) => serializer.collect_seq(items.iter()),
            Value::Mapping(entries) => {
                serializer.collect_map(entries.iter().map(|entry| (&entry.key, &entry.node)))
            }
        }
    }
}
