use std::fmt::Write;

use serde::Serialize;

/// Indented JSON that means the same to a parser, and nothing to a terminal or a CI runner.
///
/// `serde_json` escapes only ASCII controls. Runners take `##[` and `##vso[` as commands anywhere in a line.
pub fn inert_json(value: &impl Serialize) -> serde_json::Result<String> {
    let json = serde_json::to_string_pretty(value)?.replace("##", "#\\u0023");
    let mut inert = String::with_capacity(json.len());
    for character in json.chars() {
        if character <= '~' || character.escape_debug().len() == 1 {
            inert.push(character);
        } else {
            for unit in character.encode_utf16(&mut [0; 2]) {
                let _ = write!(inert, "\\u{unit:04x}");
            }
        }
    }
    Ok(inert)
}
