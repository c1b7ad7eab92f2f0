//! Permissions by scope, as text.

use crate::cli::layout::{columns, word, words};
use crate::preview::role::{Row, Scope, Section, spell_target};
use crate::rbac::Target;
use crate::text::Listed;

/// A cell pads its whole column, so the verbs past these are counted. JSON has them all.
const SHOWN_VERBS: usize = 20;

pub const HEADER: [&str; 3] = ["RESOURCE", "VERBS", "FROM"];

/// One table for each scope, under a heading that starts with `prefix`.
pub fn tables(prefix: &str, sections: &[Section]) -> impl Iterator<Item = String> {
    sections.iter().map(move |section| {
        let table = columns(HEADER, section.permissions.iter().map(cells));
        format!("{prefix} {}\n{table}", scope(&section.scope))
    })
}

pub fn scope(scope: &Scope) -> String {
    Vec::from_iter(scope.iter().map(|(field, value)| format!("{field}={}", word(value)))).join(" ")
}

pub fn cells(row: &Row) -> [String; 3] {
    let mut resource = word(&spell_target(&row.target)).to_string();
    if let Target::Resource { name: Some(name), .. } = &row.target {
        resource = format!("{resource} named {}", word(name));
    }
    let verbs = Listed::first(SHOWN_VERBS, row.verbs.iter().map(|verb| word(verb))).to_string();
    let from = format!("{} {}", row.entry, words(row.through.as_slice()));
    [resource, verbs, from.trim_end().into()]
}
