//! Finds a kind that rolegate knows in text that cannot be parsed, such as a template.

use std::ops::Range;

use strum::VariantArray;

use crate::model::Kind;

/// How many bytes before `kind: ClusterRole` are searched for the `roleRef` that it may belong to.
const ROLE_REF_BYTES: usize = 200;
const QUOTES_AND_SPACES: [char; 3] = ['"', '\'', ' '];

/// The kind that has this name. A ClusterRoleBinding is never judged, but it counts because `diff` reads it.
pub(super) fn known_kind(name: &str) -> Option<Kind> {
    name.parse().ok()
}

/// The first place where `text` gives an object one of the known kinds, and that kind.
pub(super) fn find(text: &str) -> Option<(Range<usize>, Kind)> {
    // Another product's kind of the same name comes with its own API group.
    let mut versions = values_of("apiVersion", text).peekable();
    let is_group_unknown = versions.peek().is_none() || versions.any(|(_, value)| value.is_empty());
    let kinds = Kind::VARIANTS.iter().copied();
    let has_group = Vec::from_iter(kinds.filter(|kind| text.contains(&format!("{}/", kind.group()))));
    values_of("kind", text).find_map(|(start, word)| {
        let kind = match word {
            "" => has_group.iter().copied().find(|kind| kind.group() != Kind::ClusterRole.group()),
            _ => known_kind(word).filter(|kind| is_group_unknown || has_group.contains(kind)),
        };
        let kind = kind.filter(|kind| *kind != Kind::ClusterRole || !is_in_role_ref(text, start))?;
        Some((start..start + word.len(), kind))
    })
}

/// Finds each `key: value`, and returns where the value starts and its first word. The word is empty if a
/// template computes the value.
fn values_of<'a>(key: &'a str, text: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
    text.match_indices(key).filter_map(move |(at, _)| {
        let after_key = text.get(at + key.len()..)?.trim_start_matches(QUOTES_AND_SPACES);
        let value = after_key.strip_prefix(':')?.trim_start_matches(QUOTES_AND_SPACES);
        let word = value.split(|character: char| !character.is_ascii_alphanumeric()).next()?;
        Some((text.len() - value.len(), word))
    })
}

fn is_in_role_ref(text: &str, at: usize) -> bool {
    let before =
        text.get(text.floor_char_boundary(at.saturating_sub(ROLE_REF_BYTES))..at).unwrap_or_default();
    // Only `apiGroup` and `name` can stand between the two, and every line of a `roleRef` is indented.
    before.rsplit_once("roleRef").is_some_and(|(_, between)| {
        between.lines().count() <= 4 && between.lines().skip(1).all(|line| line.starts_with(' '))
    })
}
