//! Where the YAML parser needs help: its errors in users' terms, and JSON that is not YAML.

use granit_parser::{ErrorKind, ScanError};

use super::file_error::Unlocated;
use super::limits::DEPTH;

/// `error`, which the parser placed at the byte `at` of `text`.
pub fn fault(error: &ScanError, text: &str, mut at: usize) -> Unlocated {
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
        _ if let Some(space) = no_break_space_near(text, at) => {
            at = space;
            "this is a no-break space (U+00A0), as text from a web page has; type a plain one".to_owned()
        }
        _ => format!("not valid YAML or JSON: {}", error.info().replace(char::is_control, "\u{fffd}")),
    };
    Unlocated::new(at..at, message)
}

/// One that stands for a space after a colon or in an indent, on the line of `at` or the one before.
fn no_break_space_near(text: &str, at: usize) -> Option<usize> {
    let start = text.get(..at)?.rmatch_indices('\n').nth(1).map_or(0, |(newline, _)| newline);
    let lines = text.get(start..at + text.get(at..)?.lines().next()?.len())?;
    let found = [":\u{a0}", "\n\u{a0}"].into_iter().filter_map(|pair| lines.find(pair)).min()?;
    Some(start + found + 1)
}

pub fn too_deep() -> String {
    format!("this is nested deeper than the limit of {DEPTH} levels")
}

/// JSON strings may hold controls that YAML refuses. If `document` has any, a copy with stand-ins of the same width.
pub fn mask_json(document: &str) -> Option<String> {
    let mask = |character| match character {
        '\u{7f}' => '?',
        '\u{80}'..='\u{9f}' => '\u{bf}',
        other => other,
    };
    // Only JSON gets this far with such a character.
    let is_needed = document.trim_start().starts_with('{')
        && document.chars().any(|character| mask(character) != character);
    is_needed.then(|| document.chars().map(mask).collect())
}
