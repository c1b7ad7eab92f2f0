//! Permissions by scope, and the people who hold them, as text.

use crate::cli::layout::{columns, word, words};
use crate::preview::role::{BindingKind, Holder, PermissionRow, ScopeFields, Section, spell_target};
use crate::rbac::Target;
use crate::text::{Listed, Text};

/// One long cell would widen its whole column, so further verbs are only counted. The JSON output has them all.
const SHOWN_VERBS: usize = 20;

pub(super) const HEADER: [&str; 3] = ["RESOURCE", "VERBS", "FROM"];
pub(super) const HOLDER_HEADER: [&str; 3] = ["SUBJECT", "PLACE", "BINDING"];

/// One table for each scope, under a heading that starts with `prefix`.
pub(super) fn tables(prefix: &str, sections: &[Section]) -> impl Iterator<Item = String> {
    sections.iter().map(move |section| {
        let table = columns(HEADER, section.permissions.iter().map(cells));
        format!("{prefix} {}\n{table}", scope(&section.scope))
    })
}

pub(super) fn scope(scope: &ScopeFields) -> String {
    Vec::from_iter(scope.iter().map(|(field, value)| format!("{field}={}", word(value)))).join(" ")
}

pub(super) fn cells(row: &PermissionRow) -> [String; 3] {
    let mut resource = word(&spell_target(&row.target)).to_string();
    if let Target::Resource { name: Some(name), .. } = &row.target {
        resource = format!("{resource} named {}", word(name));
    }
    let verbs = Listed::first(SHOWN_VERBS, row.verbs.iter().map(|verb| word(verb))).to_string();
    [resource, verbs, origin(&row.entry, row.through.as_ref())]
}

/// A role's entry, and the object that the entry brings in.
pub(super) fn origin(entry: &str, through: Option<&Text>) -> String {
    format!("{entry} {}", words(through.as_slice())).trim_end().into()
}

pub(super) fn holder_cells(holder: &Holder) -> [String; 3] {
    let place = match (holder.binding_kind, holder.place.is_empty()) {
        (BindingKind::ClusterRoleBinding, _) => "this cluster".into(),
        (_, true) => "everywhere".into(),
        (_, false) => scope(&holder.place),
    };
    [format!("{} {}", holder.kind.noun(), word(&holder.name)), place, word(&holder.binding).to_string()]
}
