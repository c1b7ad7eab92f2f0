//! The copy's metadata: what its author wrote, without what a server, Helm or the platform added.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::manifest::Metadata;
use super::{Change, TrimError, TrimOptions};
use crate::model::{RoleTemplate, labels};
use crate::text::{Listed, Quoted};

const DISPLAY_NAME: &str = "cpaas.io/display-name";

/// The starts of label and annotation keys that are untrue of a copy.
const NOT_COPIED: [&str; 15] = [
    labels::OFFICIAL,
    DISPLAY_NAME,
    "auth.cpaas.io/role.id",
    "auth.cpaas.io/creator",
    "cpaas.io/creator",
    "cpaas.io/operator",
    "cpaas.io/updated-at",
    "helm.sh/",
    "meta.helm.sh/",
    "app.kubernetes.io/managed-by",
    "app.kubernetes.io/instance",
    "kubectl.kubernetes.io/",
    "argocd.argoproj.io/tracking-id",
    "helm.toolkit.fluxcd.io/",
    "kustomize.toolkit.fluxcd.io/name",
];

type Entries = BTreeMap<String, Option<String>>;

#[derive(Deserialize)]
struct Export<M> {
    metadata: M,
    status: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
struct Written {
    labels: Option<Entries>,
    annotations: Option<Entries>,
}

pub(super) fn copy(
    source: &RoleTemplate,
    json: Option<&str>,
    options: &TrimOptions,
    changes: &mut Vec<Change>,
) -> Result<Metadata, TrimError> {
    let written = match json {
        Some(json) => read(json, changes).map_err(|_| TrimError::UnreadableMetadata)?,
        None => {
            changes.push(Change::new(
                "metadata",
                "kept only the level; trim a file to keep labels and annotations",
            ));
            let level =
                source.metadata.label(labels::LEVEL).map(|level| (labels::LEVEL.into(), Some(level.into())));
            Written { labels: Some(level.into_iter().collect()), annotations: None }
        }
    };
    let labels = keep("metadata.labels", written.labels, changes);
    let mut annotations = keep("metadata.annotations", written.annotations, changes);
    annotations.extend(options.display_name.clone().map(|name| (DISPLAY_NAME.into(), name)));
    Ok(Metadata { name: options.name.clone(), labels, annotations })
}

fn read(json: &str, changes: &mut Vec<Change>) -> serde_json::Result<Written> {
    let Export::<BTreeMap<String, IgnoredAny>> { metadata: fields, status } = serde_json::from_str(json)?;
    let dropped = fields.keys().filter(|field| !["name", "labels", "annotations"].contains(&field.as_str()));
    note_dropped("metadata", dropped, changes);
    changes.extend(status.map(|_| Change::new("status", "dropped")));
    serde_json::from_str(json).map(|export: Export<Written>| export.metadata)
}

fn keep(path: &str, entries: Option<Entries>, changes: &mut Vec<Change>) -> BTreeMap<String, String> {
    let entries = entries.into_iter().flatten().filter_map(|(key, value)| Some((key, value?)));
    let (dropped, kept): (BTreeMap<_, _>, _) =
        entries.partition(|(key, _)| NOT_COPIED.iter().any(|start| key.starts_with(start)));
    note_dropped(path, dropped.keys(), changes);
    kept
}

fn note_dropped<'a>(path: &str, keys: impl Iterator<Item = &'a String> + Clone, changes: &mut Vec<Change>) {
    if keys.clone().next().is_some() {
        let keys = Listed::first(usize::MAX, keys.map(|key| Quoted(key)));
        changes.push(Change::new(path, format_args!("dropped {keys}")));
    }
}
