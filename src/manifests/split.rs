//! A file to its documents. kubectl cuts at `---` lines before it parses, so one bad document spoils no other.

use std::ops::Range;

use serde::de::IgnoredAny;

use super::file_error::Unlocated;

/// The byte range of each document: JSON values one after another, then YAML between `---` lines.
pub fn documents(text: &str) -> impl Iterator<Item = Result<Range<usize>, Unlocated>> {
    let mut next = Some(0);
    let mut in_json = true;
    std::iter::from_fn(move || {
        let start = next?;
        let rest = text.get(start..)?;
        if in_json && let Some(length) = json_object(rest) {
            next = Some(start + length);
            return Some(Ok(start..start + length));
        }
        in_json = false;

        // Every document but the first begins with the line that separates it.
        let body = match rest.strip_prefix("---") {
            Some(after) => start + 3 + after.find('\n').unwrap_or(after.len()),
            None => start,
        };
        next = text.get(body..)?.find("\n---").map(|at| body + at + 1);
        let remark = text.get(start + 3..body).unwrap_or_default().trim();
        if !(remark.is_empty() || remark.starts_with('#')) {
            return Some(Err(Unlocated::new(
                start..body,
                "kubectl allows only a comment after `---`; start a new line",
            )));
        }
        Some(check_characters(text, body..next.unwrap_or(text.len())))
    })
}

/// The length of the JSON object that `text` starts with.
fn json_object(text: &str) -> Option<usize> {
    if !text.trim_start().starts_with('{') {
        return None;
    }
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next()?.ok().map(|_| values.byte_offset())
}

fn check_characters(text: &str, mut range: Range<usize>) -> Result<Range<usize>, Unlocated> {
    let document = text.get(range.clone()).unwrap_or_default();
    // Files joined with `cat` keep their byte order marks.
    let skipped = document.strip_prefix("\n\u{feff}").map_or(0, |rest| document.len() - rest.len());
    let refused = |c: char| {
        (c.is_control() && !matches!(c, '\t' | '\n' | '\r')) || matches!(c, '\u{2028}' | '\u{2029}')
    };
    let Some((at, c)) = document.char_indices().find(|&(_, c)| refused(c)) else {
        range.start += skipped;
        return Ok(range);
    };
    let code = u32::from(c);
    let message = match c {
        '\0' => "this is a NUL byte, as in UTF-16 with no byte order mark; save the file as UTF-8".to_owned(),
        // Reading on would let a comment hide from us what kubectl applies.
        '\u{85}' | '\u{2028}' | '\u{2029}' => {
            format!(
                "U+{code:04X} ends a line for kubectl but not for editors; remove it, or write \"\\u{code:04X}\""
            )
        }
        _ => format!("YAML does not allow the control character U+{code:04X}; remove it"),
    };
    let start = range.start + at;
    Err(Unlocated::new(start..start + c.len_utf8(), message))
}
