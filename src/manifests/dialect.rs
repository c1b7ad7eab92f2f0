//! Valid YAML 1.2 that kubectl refuses or reads in another way, because its parser follows YAML 1.1.

use std::ops::Range;

use super::file_error::SpanError;

/// Checks the unquoted scalar at `span`, which stands inside `[...]` or `{...}`.
pub fn check_plain_in_flow(text: &str, span: &Range<usize>) -> Option<SpanError> {
    let (scalar, after) = (text.get(span.clone())?, text.get(span.end..)?.as_bytes());
    let message = if scalar.contains('?') {
        "kubectl does not read an unquoted \"?\" inside [...] or {...} as text; put this value in quotes"
    } else if scalar.starts_with(':') {
        "kubectl cannot read a value that starts with \":\" inside [...] or {...}; put it in quotes"
    } else if matches!(after, [b':', b',' | b'[' | b']' | b'{' | b'}', ..]) {
        "kubectl reads the \":\" after this as part of the text; put a space after it, or put both in quotes"
    } else {
        return None;
    };
    Some(SpanError::new(span.clone(), message))
}

/// Checks the white space after the unquoted scalar that ends at `end`.
pub fn check_after_plain(text: &str, end: usize) -> Option<SpanError> {
    let after = text.get(end..)?;
    let gap = after.get(..after.len() - after.trim_ascii_start().len())?;
    let at = end + gap.as_bytes().windows(2).position(|pair| pair == b"\n\t")? + 1;
    Some(SpanError::new(at..at, "kubectl cannot read a line that starts with a tab; remove the tab"))
}

/// Checks the white space before the list item that starts at `start`.
pub fn check_before_item(text: &str, start: usize) -> Option<SpanError> {
    let before = text.get(..start)?;
    let dash = before.trim_end_matches([' ', '\t']);
    (dash.ends_with('-') && before.get(dash.len()..)?.contains('\t'))
        .then(|| SpanError::new(dash.len()..start, "kubectl cannot read a tab after \"-\"; use a space"))
}

/// Checks the escapes in the double-quoted scalar at `span`.
pub fn check_escapes(text: &str, span: &Range<usize>) -> Option<SpanError> {
    let mut bytes = text.get(span.clone())?.as_bytes();
    loop {
        let (_, escaped) = bytes.split_at_checked(bytes.iter().position(|byte| *byte == b'\\')? + 1)?;
        let message = match escaped {
            [b'/', ..] => "kubectl does not know the escape \\/ in YAML; write the \"/\" alone",
            [b'u', b'd' | b'D', b'8' | b'9' | b'a'..=b'f' | b'A'..=b'F', ..] => {
                "kubectl does not read surrogate pairs in YAML; write the character itself, or \\U and 8 digits"
            }
            _ => {
                bytes = escaped.get(1..)?;
                continue;
            }
        };
        let at = span.end - escaped.len() - 1;
        return Some(SpanError::new(at..at + 2, message));
    }
}

/// Checks the name of the anchor at `span`.
pub fn check_anchor(name: &str, span: &Range<usize>) -> Option<SpanError> {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
    let message = "kubectl allows only the letters A to Z, digits, \"-\" and \"_\" in an anchor; rename it";
    (!name.bytes().all(is_allowed)).then(|| SpanError::new(span.clone(), message))
}
