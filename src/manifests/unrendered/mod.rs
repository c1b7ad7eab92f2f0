//! Files that another tool changes before they are applied: templates, patches, variables and encrypted values.
//!
//! The text of such a file is not what reaches the cluster. If it concerns a kind that rolegate knows, that is
//! an error that says what to render. Otherwise the file belongs to somebody else and is passed over.

mod inclusions;
mod kustomization;
mod kustomize;
mod mention;
pub(super) mod template;
mod variable;
mod wrapped;

use std::path::Path;

pub(crate) use self::inclusions::changed_inclusion;
pub(super) use self::kustomization::is_kustomization;
pub(super) use self::kustomize::{Kustomizations, patch_error};
use super::file_error::{EXCLUDE_ADVICE, SpanError};
use super::source::Source;
use super::tree::Node;
use crate::model::Kind;

/// Checks an object of a kind that rolegate knows. `json` is the same object as text.
pub(super) fn check_own(object: &Node, kind: Kind, json: &str, source: &Source) -> Result<(), SpanError> {
    check_encryption(object, source)?;
    if let Some(directive) = object.entry("$patch") {
        return Err(SpanError::new(directive.key_span.clone(), kustomize::patch_message("FOLDER")));
    }
    variable::check(object, kind, json)
}

/// Checks any other document, which may hide one of rolegate's kinds.
pub(super) fn check_other(document: &Node, source: &Source) -> Result<(), SpanError> {
    // By default SOPS encrypts every value, and so also the kind.
    let is_kind_encrypted = document.text("kind").is_some_and(|kind| kind.starts_with("ENC["));
    if is_kind_encrypted && document.get("data").or(document.get("stringData")).is_none() {
        check_encryption(document, source)?;
    }
    let is_read_by_kustomize =
        is_kustomization(Path::new(source.name())) && kustomization::is_own_format(document);
    if is_read_by_kustomize { Ok(()) } else { wrapped::check(document) }
}

fn check_encryption(object: &Node, source: &Source) -> Result<(), SpanError> {
    let Some(sops) = object.entry("sops").filter(|sops| sops.node.get("mac").is_some()) else {
        return Ok(());
    };
    let command = pipe(&format!("sops --decrypt {}", shell_word(Path::new(source.name()))));
    let message = format!("this object is encrypted with SOPS, so its values cannot be judged; {command}");
    Err(SpanError::new(sops.key_span.clone(), message))
}

/// The advice that every message here ends with.
fn pipe(command: &str) -> String {
    format!("check the real objects with `{command} | rolegate check -`{EXCLUDE_ADVICE}")
}

/// The same advice, where the command that renders the file is not known.
fn check_rendered() -> String {
    format!("check the rendered objects{EXCLUDE_ADVICE}")
}

/// Writes `path` so that it is safe to paste into a shell.
fn shell_word(path: &Path) -> String {
    let text = super::files::without_dot(path).to_string_lossy();
    let is_plain = |character: char| character.is_alphanumeric() || "/._-+@".contains(character);
    match &*text {
        "" => ".".to_owned(),
        text if text.chars().all(is_plain) => text.to_owned(),
        text => format!("'{}'", text.replace('\'', r"'\''").replace(char::is_control, "?")),
    }
}
