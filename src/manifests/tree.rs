//! A document as a tree whose nodes know where they were written.

use std::ops::Range;
use std::sync::Arc;

use compact_str::CompactString;
use serde::{Serialize, Serializer};

use crate::model::{FieldPath, Step};

#[derive(Debug, Clone)]
pub(super) struct Node {
    pub span: Range<usize>,
    pub value: Value,
}

/// Collections are shared, so an alias copies nothing.
#[derive(Debug, Clone)]
pub(super) enum Value {
    Null,
    Bool(bool),
    Integer(i64),
    Float(f64),
    String(CompactString),
    List(Arc<[Node]>),
    /// The entries are sorted by key, as kubectl sends them, and no key appears twice.
    Mapping(Arc<[Entry]>),
}

#[derive(Debug, Clone)]
pub(super) struct Entry {
    pub key: CompactString,
    pub key_span: Range<usize>,
    pub node: Node,
}

impl Value {
    /// The name of its type in a message.
    pub(super) fn describe(&self) -> &'static str {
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
    pub(super) fn entries(&self) -> &[Entry] {
        if let Value::Mapping(entries) = &self.value { entries } else { &[] }
    }

    pub(super) fn items(&self) -> &[Node] {
        if let Value::List(items) = &self.value { items } else { &[] }
    }

    pub(super) fn as_str(&self) -> Option<&str> {
        if let Value::String(text) = &self.value { Some(text) } else { None }
    }

    pub(super) fn entry(&self, key: &str) -> Option<&Entry> {
        let entries = self.entries();
        entries.get(entries.binary_search_by(|entry| entry.key.as_str().cmp(key)).ok()?)
    }

    /// The value under `key`. A value of `null` counts as absent.
    pub(super) fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.node).filter(|node| !matches!(node.value, Value::Null))
    }

    /// The text under `key`, unless it is empty.
    pub(super) fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str().filter(|text| !text.is_empty())
    }

    /// Returns true for `null`, and for a string, list or mapping with nothing in it.
    pub(super) fn is_empty(&self) -> bool {
        match &self.value {
            Value::Null => true,
            Value::Bool(_) | Value::Integer(_) | Value::Float(_) => false,
            Value::String(text) => text.is_empty(),
            Value::List(items) => items.is_empty(),
            Value::Mapping(entries) => entries.is_empty(),
        }
    }

    /// The first result that `test` gives for this node or for a node below it.
    pub(super) fn find_map<T>(&self, test: &impl Fn(&Self) -> Option<T>) -> Option<T> {
        let mut children = self.items().iter().chain(self.entries().iter().map(|entry| &entry.node));
        test(self).or_else(|| children.find_map(|child| child.find_map(test)))
    }

    /// What to underline for `path`. If the field does not exist, this is its nearest ancestor.
    pub(super) fn span_of(&self, path: &FieldPath, mark: Mark) -> Range<usize> {
        let mut node = self;
        let mut span = self.entry("kind").map_or(&self.span, |kind| &kind.key_span);
        for step in path.steps() {
            let found = match step {
                Step::Item(index) => node.items().get(*index).map(|item| (item, &item.span)),
                Step::Field(key) => node.entry(key).map(|entry| (&entry.node, &entry.key_span)),
            };
            let Some(found) = found else { return span.clone() };
            (node, span) = found;
        }
        let is_scalar = !matches!(node.value, Value::Null | Value::List(_) | Value::Mapping(_));
        if is_scalar && mark == Mark::Value { node.span.clone() } else { span.clone() }
    }

    pub(super) fn to_json(&self) -> serde_json::Result<String> {
        let mut json = serde_json::to_string(self)?;
        json.shrink_to_fit();
        Ok(json)
    }
}

/// Which part of a field to underline.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mark {
    Key,
    /// The value if it is a scalar, and otherwise the key.
    Value,
}

impl Serialize for Node {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.value {
            Value::Null => serializer.serialize_unit(),
            Value::Bool(flag) => serializer.serialize_bool(*flag),
            Value::Integer(number) => serializer.serialize_i64(*number),
            // Go writes 100.0 as 100, so the API server takes it as an integer.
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
