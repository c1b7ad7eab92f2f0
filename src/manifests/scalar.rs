//! Reads scalars as kubectl does. It follows YAML 1.1 with Go's number syntax, and leaves dates as text.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use compact_str::{CompactString, ToCompactString, format_compact};
use granit_parser::{Event, ScalarStyle, Tag};

use super::tree::Value;

/// Returns true for the key `<<`, which merges other mappings into its own.
pub(super) fn is_merge_key(event: &Event) -> bool {
    match event {
        Event::Scalar { value, style, tag, .. } if value == "<<" => match tag {
            Some(tag) => matches!(tag.to_string().as_str(), "!" | "tag:yaml.org,2002:merge"),
            None => matches!(style, ScalarStyle::Plain { .. }),
        },
        _ => false,
    }
}

/// The value of a scalar that was written in this style and with this tag.
pub(super) fn resolve(text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Result<Value, String> {
    match (tag, style) {
        (Some(tag), _) => tagged(&tag.suffix_in_namespace("tag:yaml.org,2002:").unwrap_or_default(), text),
        (None, ScalarStyle::Plain { .. }) => Ok(plain(text)),
        (None, _) => Ok(Value::String(text.into())),
    }
}

/// The value of text that has no quotes and no tag.
fn plain(text: &str) -> Value {
    let other = match text {
        "" | "~" | "null" | "Null" | "NULL" => Some(Value::Null),
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => {
            Some(Value::Bool(true))
        }
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => {
            Some(Value::Bool(false))
        }
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Some(Value::Float(f64::INFINITY)),
        "-.inf" | "-.Inf" | "-.INF" => Some(Value::Float(f64::NEG_INFINITY)),
        ".nan" | ".NaN" | ".NAN" => Some(Value::Float(f64::NAN)),
        _ => number(text),
    };
    other.unwrap_or_else(|| Value::String(text.into()))
}

/// The value of text under the tag `!!name`.
fn tagged(name: &str, text: &str) -> Result<Value, String> {
    match (name, plain(text)) {
        ("null", value @ Value::Null)
        | ("bool", value @ Value::Bool(_))
        | ("int" | "float", value @ Value::Integer(_))
        | ("float", value @ Value::Float(_)) => Ok(value),
        ("null" | "bool" | "int" | "float", _) => {
            Err(format!("this value is not a !!{name}; remove the tag"))
        }
        ("binary", _) => match STANDARD.decode(text.replace(['\n', '\r'], "")) {
            Ok(bytes) => Ok(Value::String(CompactString::from_utf8_lossy(&bytes))),
            Err(_) => Err("this !!binary value is not base64".to_owned()),
        },
        _ => Ok(Value::String(text.into())),
    }
}

fn number(text: &str) -> Option<Value> {
    match text.bytes().next()? {
        b'0'..=b'9' | b'+' | b'-' => {
            let digits = text.replace('_', "");
            integer(&digits).or_else(|| float(&digits))
        }
        // After a leading point, an underscore counts only between digits.
        b'.' => {
            let digit = |c: char| c.is_ascii_digit();
            let joined = text
                .split('_')
                .zip(text.split('_').skip(1))
                .all(|(a, b)| a.ends_with(digit) && b.starts_with(digit));
            joined.then(|| float(&text.replace('_', "")))?
        }
        _ => None,
    }
}

fn integer(text: &str) -> Option<Value> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0o" | "0O", digits)) => (8, digits),
        Some(("0b" | "0B", digits)) => (2, digits),
        _ if unsigned.starts_with('0') => (8, unsigned),
        _ => (10, unsigned),
    };
    if digits.starts_with(['+', '-']) && !text.starts_with("0b") {
        return None;
    }
    let magnitude = i128::from_str_radix(digits, radix).ok()?;
    let value = if text.starts_with('-') { -magnitude } else { magnitude };
    match i64::try_from(value) {
        Ok(value) => Some(Value::Integer(value)),
        Err(_) => {
            u64::try_from(value).ok().filter(|_| text == unsigned).map(|large| Value::Float(large as f64))
        }
    }
}

fn float(text: &str) -> Option<Value> {
    text.parse().ok().filter(|value: &f64| value.is_finite()).map(Value::Float)
}

/// The JSON key that a YAML key becomes.
pub(super) fn key(value: Value) -> Result<CompactString, &'static str> {
    match value {
        Value::String(text) => Ok(text),
        Value::Bool(flag) => Ok(flag.to_compact_string()),
        Value::Integer(number) => Ok(number.to_compact_string()),
        Value::Float(number) => Ok(float_key(number as f32)),
        Value::Null => Err("a key cannot be empty or null; quote it"),
        Value::Mapping(_) => {
            Err("a key cannot be a mapping; if this is a template, render it and check the result")
        }
        Value::List(_) => Err("a key cannot be a list; quote it"),
    }
}

/// Formats a number as Go's `%g` does.
fn float_key(number: f32) -> CompactString {
    let scientific = format!("{number:e}");
    match scientific
        .split_once('e')
        .and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?)))
    {
        Some((_, -4..6)) => format_compact!("{number}"),
        Some((digits, exponent)) => format_compact!("{digits}e{exponent:+03}"),
        None => scientific.to_lowercase().replace("inf", ".inf").replace("nan", ".nan").into(),
    }
}
