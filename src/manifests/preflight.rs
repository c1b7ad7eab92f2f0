//! What kubectl or the API server refuses before any webhook is asked: the type, the name, the labels.

use std::ops::Range;

use strum::VariantArray;

use super::tree::{Entry, Node, Value};
use crate::model::{Kind, Moment, labels};
use crate::text::{Dictionary, Key, Quoted, within_edits};

const TOP_FIELDS: &[&str] = &["apiVersion", "kind", "metadata", "spec", "status"];
const METADATA_FIELDS: &[&str] = &[
    "annotations",
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "finalizers",
    "generateName",
    "generation",
    "labels",
    "managedFields",
    "name",
    "namespace",
    "ownerReferences",
    "resourceVersion",
    "selfLink",
    "uid",
];
/// The API server's limit on all of an object's annotations.
const ANNOTATION_BYTES: usize = 256 << 10;
/// The most flaws noted in one object.
const MOST: usize = 100;

/// Something wrong with an object outside what admission rules see.
#[derive(Debug, Clone)]
pub struct PreflightError {
    /// What sort of thing.
    pub sort: PreflightCause,
    /// The field, written as a finding's path. Empty for a repeated key.
    pub path: String,
    /// The cause and its fix. Text from the file is escaped.
    pub message: String,
    pub(super) span: Range<usize>,
}

/// The sorts of [`PreflightError`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PreflightCause {
    /// The API server refuses it.
    Malformed,
    /// The API server refuses it at kubectl's request, and otherwise drops the field.
    UnknownField,
    /// kubectl silently takes the last value.
    RepeatedKey,
}

/// The kind of `object` if rolegate knows it, and its flaws if it is or was meant to be of such a kind.
pub fn inspect(object: &Node, repeated_keys: &[Range<usize>]) -> (Option<Kind>, Vec<PreflightError>) {
    let mut inspector = Inspector { object, preflight_errors: Vec::new() };
    let kind = inspector.kind();
    if let Some(kind) = kind {
        if crate::model::JudgedKind::of(kind).is_some() {
            inspector.fields(object, "", TOP_FIELDS);
        }
        inspector.metadata(kind);
        let message = "this key appears twice; kubectl keeps only the last and kustomize refuses the file, so remove one";
        inspector.preflight_errors.extend(repeated_keys.iter().take(MOST).map(|span| PreflightError {
            sort: PreflightCause::RepeatedKey,
            path: String::new(),
            message: message.to_owned(),
            span: span.clone(),
        }));
    }
    (kind, inspector.preflight_errors)
}

struct Inspector<'a> {
    object: &'a Node,
    preflight_errors: Vec<PreflightError>,
}

impl Inspector<'_> {
    fn note(&mut self, sort: PreflightCause, path: &str, span: Range<usize>, message: String) {
        if self.preflight_errors.len() < MOST {
            self.preflight_errors.push(PreflightError {
                sort,
                path: path.trim_start_matches('.').to_owned(),
                message,
                span,
            });
        }
    }

    fn malformed(&mut self, path: &str, message: String) {
        self.note(PreflightCause::Malformed, path, self.object.span_of(path, false), message);
    }

    fn kind(&mut self) -> Option<Kind> {
        let [written, api_version] =
            ["kind", "apiVersion"].map(|key| self.object.text(key).unwrap_or_default());
        let (group, version) = api_version.split_once('/').unwrap_or_default();
        if let Ok(kind) = written.parse::<Kind>() {
            if (group, version) == (kind.group(), kind.version()) {
                return Some(kind);
            }
            let fault = match api_version {
                "" => "is missing".to_owned(),
                _ => format!("{} does not serve {kind}", Quoted(api_version)),
            };
            self.malformed("apiVersion", format!("{fault}; write {}", kind.api_version()));
            return None;
        }
        let mut of_group = Kind::VARIANTS.iter().filter(|kind| kind.group() == group);
        if written.is_empty() && of_group.clone().any(|kind| crate::model::JudgedKind::of(*kind).is_some()) {
            self.malformed("kind", "is missing; add it".to_owned());
        } else if let Some(kind) = of_group.find(|kind| within_edits(written, kind.name(), 2)) {
            self.malformed("kind", format!("{} is not a kind; did you mean \"{kind}\"?", Quoted(written)));
        }
        None
    }

    fn fields(&mut self, node: &Node, path: &str, known: &[&str]) {
        for Entry { key, key_span, .. } in node.entries().iter().filter(|entry| !known.contains(&&*entry.key))
        {
            let names: Dictionary = known.iter().copied().collect();
            let advice = names.nearest(key).or("check its indentation, or remove it");
            let message = format!("{} is not a field here{advice}", Quoted(key));
            self.note(
                PreflightCause::UnknownField,
                &format!("{path}{}", Key(key)),
                key_span.clone(),
                message,
            );
        }
    }

    fn metadata(&mut self, kind: Kind) {
        let Some(metadata) = self.object.get("metadata") else {
            return self.malformed("metadata", "is missing; add it, with a name".to_owned());
        };
        if !self.is_map(metadata, "metadata") {
            return;
        }
        self.fields(metadata, "metadata", METADATA_FIELDS);
        for key in ["generateName", "name", "namespace", "resourceVersion", "uid"] {
            metadata.get(key).map(|node| self.text(node, || format!("metadata.{key}")));
        }
        self.names(metadata, kind);
        for key in ["creationTimestamp", "deletionTimestamp"] {
            if metadata.get(key).is_some_and(|node| node.as_str().and_then(Moment::parse).is_none()) {
                let message = "is not an RFC 3339 time; remove it, as the API server sets it".to_owned();
                self.malformed(&format!("metadata.{key}"), message);
            }
        }
        metadata.get("finalizers").into_iter().for_each(|list| self.finalizers(list));
        if let Some(map) = metadata.get("labels").filter(|map| self.is_map(map, "metadata.labels")) {
            self.labels(map);
        }
        if let Some(map) = metadata.get("annotations").filter(|map| self.is_map(map, "metadata.annotations"))
        {
            self.annotations(map);
        }
    }

    fn names(&mut self, metadata: &Node, kind: Kind) {
        let is_name = |name: &str| match kind {
            Kind::ClusterRole | Kind::ClusterRoleBinding => {
                !matches!(name, "." | "..") && !name.contains(['/', '%'])
            }
            _ => labels::is_object_name(name),
        };
        let advice = "use lower-case letters, digits, \"-\" and \".\", with a letter or digit at each end";
        match (metadata.text("name"), metadata.text("generateName")) {
            (Some(name), _) if !is_name(name) => {
                self.malformed(
                    "metadata.name",
                    format!("{} cannot be a name; {advice}, 253 at most", Quoted(name)),
                );
            }
            (_, Some(prefix)) if !is_name(&format!("{}x", prefix.strip_suffix('-').unwrap_or(prefix))) => {
                self.malformed(
                    "metadata.generateName",
                    format!("{} cannot start a name; {advice}", Quoted(prefix)),
                );
            }
            (None, None) if metadata.get("name").is_none_or(|name| name.as_str().is_some()) => {
                self.malformed("metadata.name", "is missing; add it".to_owned());
            }
            _ => {}
        }
        if let Some(namespace) = metadata.text("namespace").filter(|_| kind.is_namespaced())
            && !labels::is_namespace(namespace)
        {
            let advice = "use at most 63 lower-case letters, digits and \"-\"";
            self.malformed(
                "metadata.namespace",
                format!("{} cannot be a namespace; {advice}", Quoted(namespace)),
            );
        }
    }

    fn finalizers(&mut self, list: &Node) {
        if !matches!(list.value, Value::List(_)) {
            self.malformed("metadata.finalizers", "must be a list of strings".to_owned());
        }
        for (index, item) in list.items().iter().enumerate() {
            if !item.as_str().is_some_and(labels::is_key) {
                let message =
                    format!("cannot be a finalizer; after an optional domain and \"/\", use {WORD}");
                self.malformed(&format!("metadata.finalizers[{index}]"), message);
            }
        }
    }

    fn labels(&mut self, map: &Node) {
        for entry in map.entries() {
            let path = || format!("metadata.labels{}", Key(&entry.key));
            self.key(entry, &entry.key, path);
            if let Some(value) = self.text(&entry.node, path).filter(|value| !labels::is_value(value)) {
                let message = format!("{} cannot be a label's value; use {WORD}", Quoted(value));
                self.note(PreflightCause::Malformed, &path(), entry.node.span.clone(), message);
            }
        }
    }

    fn annotations(&mut self, map: &Node) {
        let mut bytes = 0;
        for entry in map.entries() {
            let path = || format!("metadata.annotations{}", Key(&entry.key));
            self.key(entry, &entry.key.to_ascii_lowercase(), path);
            bytes += entry.key.len() + self.text(&entry.node, path).map_or(0, str::len);
        }
        if bytes > ANNOTATION_BYTES {
            let message =
                format!("are {bytes} bytes, and the API server takes {ANNOTATION_BYTES}; shorten them");
            self.malformed("metadata.annotations", message);
        }
    }

    fn key(&mut self, entry: &Entry, key: &str, path: impl Fn() -> String) {
        if !labels::is_key(key) {
            let message = format!(
                "{} cannot be a key; after an optional domain and \"/\", use {WORD}",
                Quoted(&entry.key)
            );
            self.note(PreflightCause::Malformed, &path(), entry.key_span.clone(), message);
        }
    }

    fn text<'n>(&mut self, node: &'n Node, path: impl Fn() -> String) -> Option<&'n str> {
        if !matches!(node.value, Value::String(_) | Value::Null) {
            let message = format!("must be a string, but is read as {}; quote it", node.value.describe());
            self.note(PreflightCause::Malformed, &path(), node.span.clone(), message);
        }
        node.as_str()
    }

    fn is_map(&mut self, node: &Node, path: &str) -> bool {
        let is_map = matches!(node.value, Value::Mapping(_));
        if !is_map {
            self.malformed(
                path,
                format!("must be a map of `key: value` lines, not {}", node.value.describe()),
            );
        }
        is_map
    }
}

const WORD: &str = "at most 63 letters, digits, \"-\", \"_\" and \".\", with a letter or digit at each end";
