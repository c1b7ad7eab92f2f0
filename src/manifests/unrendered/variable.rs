//! Placeholders in the values of an object, such as the `${NAME}` that Flux replaces.

use super::{check_rendered, pipe};
use crate::manifests::file_error::SpanError;
use crate::manifests::tree::Node;
use crate::model::Kind;
use crate::text::Quoted;

/// With this label or annotation set to `disabled`, Flux applies an object as it is written.
const FLUX_SUBSTITUTE: &str = "kustomize.toolkit.fluxcd.io/substitute";

/// Returns an error if a value that rules read is still a placeholder.
pub(super) fn check(object: &Node, kind: Kind, json: &str) -> Result<(), SpanError> {
    let metadata = |key| object.get("metadata")?.get(key);
    let turns_flux_off = |key| metadata(key).and_then(|map| map.text(FLUX_SUBSTITUTE)) == Some("disabled");
    // An object with a uid was exported from a cluster, so its text is final.
    let is_final = || metadata("uid").is_some() || turns_flux_off("labels") || turns_flux_off("annotations");
    if !(json.contains("${") || json.contains("{{")) || is_final() {
        return Ok(());
    }
    let annotations = metadata("annotations").filter(|_| kind == Kind::UserBinding);
    let names = ["name", "generateName", "namespace", "labels"].into_iter().filter_map(metadata);
    let content = object.entries().iter().filter(|entry| !matches!(&*entry.key, "metadata" | "status"));
    let mut read = names.chain(annotations).chain(content.map(|entry| &entry.node));
    read.find_map(|node| node.find_map(&in_node)).map_or(Ok(()), Err)
}

fn in_node(node: &Node) -> Option<SpanError> {
    let keys = node.entries().iter().map(|entry| (entry.key.as_str(), &entry.key_span));
    let mut texts = node.as_str().map(|text| (text, &node.span)).into_iter().chain(keys);
    texts.find_map(|(text, span)| Some(SpanError::new(span.clone(), message_for(text)?)))
}

fn message_for(text: &str) -> Option<String> {
    let starts_name = |character: char| character.is_ascii_alphabetic() || character == '_';
    if text.split("${").skip(1).any(|rest| rest.starts_with(starts_name)) {
        let advice = pipe("kustomize build FOLDER | flux envsubst --strict");
        Some(format!("{} holds a variable that Flux or envsubst replaces later; {advice}", Quoted(text)))
    } else if text.split_once("{{").is_some_and(|(_, rest)| rest.contains("}}")) {
        Some(format!(
            "{} holds a template expression that another tool replaces later; {}",
            Quoted(text),
            check_rendered()
        ))
    } else {
        None
    }
}
