//! Output that a terminal or a CI runner will only show.

use std::fmt::Write;

use serde::Serialize;

/// Escapes what GitHub's and Azure's runners take for a command anywhere in a line. Users' text with a
/// bracket in it is always quoted, so the escape reads as the same character.
pub fn inert(text: &str) -> String {
    text.replace("##[", r"##\u005b").replace("##vso[", r"##vso\u005b")
}

/// Indented JSON. `serde_json` escapes only ASCII controls, and terminals act on others too.
pub fn inert_json(value: &impl Serialize) -> serde_json::Result<String> {
    let json = inert(&serde_json::to_string_pretty(value)?);
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        if character <= '~' || character.escape_debug().len() == 1 {
            escaped.push(character);
        } else {
            for unit in character.encode_utf16(&mut [0; 2]) {
                let _ = write!(escaped, "\\u{unit:04x}");
            }
        }
    }
    Ok(escaped)
}
