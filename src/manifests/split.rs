//! Splits a file into documents. kubectl cuts at `---` lines before it parses, so a bad document does not
//! affect the others.

use std::ops::Range;

use serde::de::IgnoredAny;

use super::file_error::SpanError;

/// The place of one document in its file.
#[derive(Clone, Debug)]
pub(super) struct Part {
    /// The `---` line before the document. It is empty if there is none.
    separator: Range<usize>,
    pub range: Range<usize>,
    /// Whether kubectl reads it with its JSON parser.
    pub is_json: bool,
}

/// Finds the documents: first any JSON values, one after another, and then YAML between `---` lines.
pub(super) fn documents(text: &str) -> impl Iterator<Item = Part> {
    let mut next = Some(0);
    let mut in_json = true;
    std::iter::from_fn(move || {
        let start = next?;
        let rest = text.get(start..)?;
        if in_json && let Some(length) = json_object(rest) {
            next = Some(start + length);
            return Some(Part { separator: start..start, range: start..start + length, is_json: true });
        }
        in_json = false;

        // Every document but the first begins with the line that separates it.
        let separator = start..match rest.strip_prefix("---") {
            Some(after) => start + 3 + after.find('\n').unwrap_or(after.len()),
            None => start,
        };
        let body = text.get(separator.end..)?;
        next = next_separator(body).map(|at| separator.end + at);
        // Files that were joined with `cat` keep their byte order marks.
        let mark = body.strip_prefix("\n\u{feff}").map_or(0, |rest| body.len() - rest.len());
        Some(Part { range: separator.end + mark..next.unwrap_or(text.len()), separator, is_json: false })
    })
}

fn next_separator(text: &str) -> Option<usize> {
    // `contains` is vectorized and `find` is not. Most files hold only one document.
    const SEPARATOR: &str = "\n---";
    text.contains(SEPARATOR).then(|| text.find(SEPARATOR)).flatten().map(|at| at + 1)
}

/// Returns true if `text` has nothing but blank lines, comments and document separators.
pub(super) fn is_blank(text: &str) -> bool {
    let content = text.lines().flat_map(|line| line.split('\r'));
    content.map(|line| line.strip_prefix("---").unwrap_or(line).trim()).all(is_remark)
}

fn is_remark(text: &str) -> bool {
    text.is_empty() || text.starts_with('#')
}

/// The length of the JSON object that `text` starts with.
fn json_object(text: &str) -> Option<usize> {
    if !text.trim_start().starts_with('{') {
        return None;
    }
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next()?.ok().map(|_| values.byte_offset())
}

impl Part {
    /// Returns an error if kubectl would refuse the separator or one of the characters.
    pub(super) fn check(&self, text: &str) -> Result<(), SpanError> {
        let remark = text.get(self.separator.start + 3..self.separator.end).unwrap_or_default();
        if !is_remark(remark.trim()) {
            let message = "kubectl allows only a comment after `---`; start a new line";
            return Err(SpanError::new(self.separator.clone(), message));
        }
        let document = text.get(self.range.clone()).filter(|_| !self.is_json).unwrap_or_default();
        let Some((at, character)) = refused_character(document) else { return Ok(()) };
        let code = u32::from(character);
        let message = match character {
            '\0' => "this is a NUL byte, as in UTF-16 with no byte order mark; save the file as UTF-8".into(),
            // If this were read as part of a comment, the comment could hide text that kubectl applies.
            '\u{85}' | '\u{2028}' | '\u{2029}' => format!(
                "U+{code:04X} ends a line for kubectl but not for editors; remove it, or write \"\\u{code:04X}\""
            ),
            _ => format!("YAML does not allow the control character U+{code:04X}; remove it"),
        };
        let start = self.range.start + at;
        Err(SpanError::new(start..start + character.len_utf8(), message))
    }
}

fn refused_character(document: &str) -> Option<(usize, char)> {
    // This first pass has no early exit, so that the compiler can vectorize it.
    let may_be_refused = |byte: u8| (byte < b' ' && byte != b'\n') || matches!(byte, 0x7f | 0xc2 | 0xe2);
    if !document.bytes().fold(false, |found, byte| found | may_be_refused(byte)) {
        return None;
    }
    document.char_indices().find(|&(_, character)| {
        (character.is_control() && !matches!(character, '\t' | '\n' | '\r'))
            || matches!(character, '\u{2028}' | '\u{2029}')
    })
}
