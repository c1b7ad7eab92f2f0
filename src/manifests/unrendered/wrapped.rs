//! Objects that stand inside an object of another kind, such as an OpenShift Template or a chart's values.

use std::ops::Range;

use super::mention::{self, known_kind};
use super::{check_rendered, pipe};
use crate::manifests::file_error::SpanError;
use crate::manifests::tree::Node;
use crate::model::Kind;

/// A mapping with one of these fields defines an object. Without them it only refers to one.
const CONTENT: [&str; 5] = ["metadata", "spec", "rules", "aggregationRule", "data"];

/// Returns an error if `outer` holds or patches an object of a kind that rolegate knows.
pub(super) fn check(outer: &Node) -> Result<(), SpanError> {
    // The descriptions in a schema can quote examples.
    if outer.text("kind") == Some("CustomResourceDefinition") {
        return Ok(());
    }
    // The reader itself opens `items`.
    let fields =
        outer.entries().iter().filter(|entry| !matches!(&*entry.key, "metadata" | "status" | "items"));
    let Some((span, kind)) = fields.map(|entry| &entry.node).find_map(|node| node.find_map(&inner_object))
    else {
        return Ok(());
    };
    let advice = match outer.text("apiVersion").and_then(|version| version.split('/').next()) {
        Some("template.openshift.io") => pipe("oc process --local -f FILE"),
        Some("kustomize.toolkit.fluxcd.io") => pipe("flux build kustomization NAME --path FOLDER"),
        _ => check_rendered(),
    };
    let message =
        format!("another tool creates or changes a {kind} from this text, so it must be rendered first");
    Err(SpanError::new(span, format!("{message}; {advice}")))
}

fn inner_object(node: &Node) -> Option<(Range<usize>, Kind)> {
    if let Some(text) = node.as_str() {
        let (_, kind) = Some(text).filter(|text| text.contains("apiVersion")).and_then(mention::find)?;
        return Some((node.span.clone(), kind));
    }
    let (named, is_ours): (_, fn(&Node, Kind) -> bool) = match node.get("patch").and(node.get("target")) {
        Some(target) => (target, |target, kind| target.text("group").is_none_or(|it| it == kind.group())),
        None => (node, |object, kind| {
            object.text("apiVersion").is_some_and(|version| version.starts_with(kind.group()))
                && CONTENT.iter().any(|field| object.get(field).is_some())
        }),
    };
    let name = named.get("kind")?;
    let kind = known_kind(name.as_str()?).filter(|kind| is_ours(named, *kind))?;
    Some((name.span.clone(), kind))
}
