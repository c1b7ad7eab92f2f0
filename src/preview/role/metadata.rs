//! The metadata of a manifest that is made from a stored role.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::manifest::{Adjustment, WrittenMetadata};
use crate::model::{RoleTemplate, labels};
use crate::text::{Listed, Quoted};

/// The metadata could not be read.
#[derive(Debug, thiserror::Error)]
#[error("the source's metadata cannot be read: labels and annotations must be maps of strings")]
pub struct UnreadableMetadata;

type Entries = BTreeMap<String, Option<String>>;

#[derive(Deserialize)]
struct Export<M> {
    metadata: M,
    status: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct LabelsAndAnnotations {
    labels: Option<Entries>,
    annotations: Option<Entries>,
}

/// The name, labels and annotations of `source`, without the keys that start with one of `left_out`.
///
/// `json` is the source's manifest. Without it, only the level is known.
pub(super) fn copy(
    source: &RoleTemplate,
    json: Option<&str>,
    left_out: &[&str],
    adjustments: &mut Vec<Adjustment>,
) -> Result<WrittenMetadata, UnreadableMetadata> {
    let written = match json {
        Some(json) => read(json, adjustments).map_err(|_| UnreadableMetadata)?,
        None => {
            let message = "kept only the level; give the role as a file to keep its labels and annotations";
            adjustments.push(Adjustment::new("metadata", message));
            let level =
                source.metadata.label(labels::LEVEL).map(|level| (labels::LEVEL.into(), Some(level.into())));
            LabelsAndAnnotations { labels: Some(level.into_iter().collect()), annotations: None }
        }
    };
    let mut keep = |path, entries: Option<Entries>| {
        let entries = entries.into_iter().flatten().filter_map(|(key, value)| Some((key, value?)));
        let (dropped, kept): (BTreeMap<_, _>, _) =
            entries.partition(|(key, _)| left_out.iter().any(|start| key.starts_with(start)));
        note_dropped(path, dropped.keys(), adjustments);
        kept
    };
    Ok(WrittenMetadata {
        name: source.name().into(),
        labels: keep("metadata.labels", written.labels),
        annotations: keep("metadata.annotations", written.annotations),
    })
}

fn read(json: &str, adjustments: &mut Vec<Adjustment>) -> serde_json::Result<LabelsAndAnnotations> {
    let Export::<BTreeMap<String, IgnoredAny>> { metadata: fields, status } = serde_json::from_str(json)?;
    let dropped = fields.keys().filter(|field| !["name", "labels", "annotations"].contains(&field.as_str()));
    note_dropped("metadata", dropped, adjustments);
    adjustments.extend(status.map(|_| Adjustment::new("status", "dropped")));
    serde_json::from_str(json).map(|export: Export<LabelsAndAnnotations>| export.metadata)
}

fn note_dropped<'a>(
    path: &str,
    keys: impl Iterator<Item = &'a String> + Clone,
    adjustments: &mut Vec<Adjustment>,
) {
    if keys.clone().next().is_some() {
        let keys = Listed::first(usize::MAX, keys.map(|key| Quoted(key)));
        adjustments.push(Adjustment::new(path, format_args!("dropped {keys}")));
    }
}
