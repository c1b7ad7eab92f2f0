//! Finds valid YAML 1.2 that kubectl refuses or reads in another way, because its parser follows YAML 1.1.

use std::collections::BTreeSet;
use std::ops::Range;

use granit_parser::ScalarStyle;

use super::file_error::SpanError;
use super::split::Part;

/// Watches the parser's events for one document, and keeps the first difference from kubectl.
pub(super) struct Dialect<'a> {
    text: &'a str,
    is_json: bool,
    /// The tabs that stand before the content of their line, and are not yet known to be allowed.
    leading_tabs: BTreeSet<usize>,
    error: Option<SpanError>,
}

impl<'a> Dialect<'a> {
    pub(super) fn new(text: &'a str, part: &Part) -> Self {
        let mut leading_tabs = BTreeSet::new();
        let document = text.get(part.range.clone()).filter(|it| !part.is_json && it.contains('\t'));
        let mut start = part.range.start;
        for line in document.unwrap_or_default().split_inclusive('\n') {
            let content = line.trim_start_matches([' ', '-', '?']);
            leading_tabs.extend(content.starts_with('\t').then_some(start + line.len() - content.len()));
            start += line.len();
        }
        Self { text, is_json: part.is_json, leading_tabs, error: None }
    }

    /// Checks the scalar at `span`. `in_flow` tells whether it stands inside `[...]` or `{...}`.
    pub(super) fn scalar(&mut self, style: ScalarStyle, span: &Range<usize>, in_flow: bool) {
        if self.is_json || span.is_empty() {
            return;
        }
        if in_flow {
            self.note(key_on_several_lines(self.text, span));
        }
        match style {
            ScalarStyle::Plain { .. } => {
                if in_flow {
                    self.note(plain_in_flow(self.text, span));
                }
                if !self.leading_tabs.is_empty() {
                    self.tabs_after_plain(span);
                }
            }
            ScalarStyle::DoubleQuoted { .. } => {
                self.note(escapes(self.text, span));
                self.allow_tabs(span);
            }
            _ => self.allow_tabs(span),
        }
    }

    pub(super) fn anchor(&mut self, name: &str, span: Range<usize>) {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
        let message =
            "kubectl allows only the letters A to Z, digits, \"-\" and \"_\" in an anchor; rename it";
        self.note((!name.bytes().all(is_allowed)).then(|| SpanError::new(span, message)));
    }

    /// kubectl accepts a tab at the start of a line only inside a scalar, `[...]` or `{...}`.
    pub(super) fn allow_tabs(&mut self, span: &Range<usize>) {
        if !self.leading_tabs.is_empty() && !span.is_empty() {
            self.leading_tabs.extract_if(span.clone(), |_| true).for_each(drop);
        }
    }

    pub(super) fn into_error(self) -> Option<SpanError> {
        self.error.or_else(|| self.leading_tabs.first().copied().map(leading_tab))
    }

    /// kubectl reads the white space after an unquoted scalar as a part of it, but it must be indented.
    fn tabs_after_plain(&mut self, span: &Range<usize>) {
        let after = self.text.get(span.end..).unwrap_or_default();
        let with_space = span.start..self.text.len() - after.trim_ascii_start().len();
        let at = self.text.get(with_space.clone()).and_then(|text| text.find("\n\t"));
        self.note(at.map(|at| leading_tab(span.start + at + 1)));
        self.allow_tabs(&with_space);
    }

    fn note(&mut self, error: Option<SpanError>) {
        if error.is_some() && self.error.is_none() {
            self.error = error;
        }
    }
}

fn leading_tab(at: usize) -> SpanError {
    SpanError::new(at..at, "kubectl cannot read a tab before the content of a line; use spaces")
}

fn plain_in_flow(text: &str, span: &Range<usize>) -> Option<SpanError> {
    let (scalar, after) = (text.get(span.clone())?, text.get(span.end..)?);
    let next = after.trim_ascii_start();
    let message = if scalar.contains('?') {
        "kubectl does not read an unquoted \"?\" inside [...] or {...} as text; put this value in quotes"
    } else if scalar.starts_with(':') {
        "kubectl cannot read a value that starts with \":\" inside [...] or {...}; put it in quotes"
    } else if matches!(next.as_bytes(), [b':', b',' | b'[' | b']' | b'{' | b'}', ..]) {
        "kubectl reads the \":\" after this as part of the text; put a space after it, or put both in quotes"
    } else {
        return None;
    };
    Some(SpanError::new(span.clone(), message))
}

fn key_on_several_lines(text: &str, span: &Range<usize>) -> Option<SpanError> {
    let from_colon = Some(text.get(span.end..)?.trim_ascii_start()).filter(|next| next.starts_with(':'))?;
    let message =
        "kubectl cannot read a key that is not on one line with its \":\"; check for a missing comma";
    text.get(span.start..text.len() - from_colon.len())?
        .contains('\n')
        .then(|| SpanError::new(span.clone(), message))
}

fn escapes(text: &str, span: &Range<usize>) -> Option<SpanError> {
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
