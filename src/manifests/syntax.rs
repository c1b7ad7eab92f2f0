//! Explains the YAML parser's errors in the user's terms, and helps it with JSON that is not valid YAML.

use granit_parser::{ErrorKind, ScanError};

use super::file_error::SpanError;
use super::limits::DEPTH;

const COMMENT_WITHOUT_SPACE: &str = "a comment needs a space before its \"#\"; add the space";

/// Explains `error`, which the parser placed at the byte `at` of `text`.
pub(super) fn explain(error: &ScanError, text: &str, mut at: usize) -> SpanError {
    let rest = text.get(at..).unwrap_or_default();
    let message = match error.kind() {
        ErrorKind::RecursionLimitExceeded => too_deep(),
        ErrorKind::MissingAnchorOrAliasName | ErrorKind::UnknownAnchor if rest.starts_with('*') => {
            "an unquoted * starts an alias, and no anchor has this name; quote it if it is a wildcard"
                .to_owned()
        }
        ErrorKind::TabInPlainScalar | ErrorKind::TabInBlockIndentation | ErrorKind::TabInIndentation => {
            if matches!(error.kind(), ErrorKind::TabInPlainScalar) {
                at += rest.find('\t').unwrap_or_default();
            }
            "YAML cannot be indented with tabs; use spaces".to_owned()
        }
        _ if rest.starts_with("```") => {
            "this is a Markdown code fence and not YAML; remove the line".to_owned()
        }
        ErrorKind::CommentNotSeparated => COMMENT_WITHOUT_SPACE.to_owned(),
        ErrorKind::InvalidTrailingSingleQuotedScalar
        | ErrorKind::InvalidTrailingDoubleQuotedScalar
        | ErrorKind::InvalidBlockScalarHeader
            if rest.trim_start_matches(['|', '>', '-', '+']).starts_with('#') =>
        {
            COMMENT_WITHOUT_SPACE.to_owned()
        }
        ErrorKind::UnknownQuotedScalarEscape => {
            "this text has a backslash escape that YAML does not know; write ' without a backslash, \
             and put a pattern in single quotes, where a backslash is plain text"
                .to_owned()
        }
        ErrorKind::PlainScalarStartsWithDashFlowIndicator => {
            "a \"-\" that stands alone inside [...] or {...} is not valid YAML; put it in quotes".to_owned()
        }
        _ if let Some(space) = no_break_space_near(text, at) => {
            at = space;
            "this is a no-break space (U+00A0), which often comes from a web page; type a normal space"
                .to_owned()
        }
        _ => format!("not valid YAML or JSON: {}", error.info().replace(char::is_control, "\u{fffd}")),
    };
    SpanError::new(at..at, message)
}

/// Finds a no-break space after a colon or in an indent, on the line of `at` or on the line before it.
fn no_break_space_near(text: &str, at: usize) -> Option<usize> {
    let start = text.get(..at)?.rmatch_indices('\n').nth(1).map_or(0, |(newline, _)| newline);
    let lines = text.get(start..at + text.get(at..)?.lines().next()?.len())?;
    let found = [":\u{a0}", "\n\u{a0}"].into_iter().filter_map(|pair| lines.find(pair)).min()?;
    Some(start + found + 1)
}

pub(super) fn too_deep() -> String {
    format!("this is nested deeper than the limit of {DEPTH} levels")
}

/// JSON strings may hold control characters that YAML refuses. If the JSON `document` has any, this returns a
/// copy in which other characters of the same width replace them.
pub(super) fn mask_json(document: &str) -> Option<String> {
    let mask = |character| match character {
        '\u{7f}' => '?',
        '\u{80}'..='\u{9f}' => '\u{bf}',
        other => other,
    };
    let is_needed = document.chars().any(|character| mask(character) != character);
    is_needed.then(|| document.chars().map(mask).collect())
}
