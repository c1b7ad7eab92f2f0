//! Output that a terminal or a CI runner will only show.

use std::fmt::{self, Write};

use serde::Serialize;

/// Returns true if a terminal shows `character` as itself. The standard library knows which do.
pub fn prints(character: char) -> bool {
    matches!(character, '"' | '\'' | '\\') || character.escape_debug().len() == 1
}

/// Writes `character` as JSON's `\u` escapes.
pub(super) fn write_unicode_escape(character: char, out: &mut impl Write) -> fmt::Result {
    character.encode_utf16(&mut [0; 2]).iter().try_for_each(|unit| write!(out, "\\u{unit:04x}"))
}

/// Breaks what GitHub's and Azure's runners take for a command anywhere in a line, with `stand_in` for its `[`.
pub fn break_commands(text: &str, stand_in: &str) -> String {
    text.replace("##[", &format!("##{stand_in}")).replace("##vso[", &format!("##vso{stand_in}"))
}

/// Escapes a runner's commands. Users' text with a bracket in it is always quoted, so the escape reads as
/// the same character.
pub fn escape_commands(text: &str) -> String {
    break_commands(text, r"\u005b")
}

/// Indented JSON. `serde_json` escapes only ASCII controls, and terminals act on others too.
pub fn escaped_json(value: &impl Serialize) -> serde_json::Result<String> {
    let json = escape_commands(&serde_json::to_string_pretty(value)?);
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        if character <= '~' || prints(character) {
            escaped.push(character);
        } else {
            let _ = write_unicode_escape(character, &mut escaped);
        }
    }
    Ok(escaped)
}
