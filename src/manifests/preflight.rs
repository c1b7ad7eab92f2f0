//! What kubectl or the API server refuses before any webhook is asked: a wrong type, name or label.

use std::ops::Range;

use strum::VariantArray;

use super::tree::{Entry, Mark, Node, Value};
use crate::model::{FieldPath, JudgedKind, Kind, Moment, Path, labels};
use crate::text::{Dictionary, Quoted, within_edits};

const COMMON_FIELDS: &[&str] = &["apiVersion", "kind", "metadata"];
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
/// An API group with one of these words belongs to the platforms that rolegate guards, not to another product.
const PLATFORM_WORDS: [&str; 5] = ["alauda", "cpaas", "clusterpulse", "rbac", "authorization"];
/// An API group that is within this many typos of the right one was meant to be it.
const GROUP_TYPOS: usize = 3;
const KIND_TYPOS: usize = 2;
/// The API server's limit on the size of all the annotations of an object.
const ANNOTATION_BYTES: usize = 256 << 10;
/// The most errors that are noted in one object.
const MOST_ERRORS: usize = 100;
const WORD: &str = "at most 63 letters, digits, \"-\", \"_\" and \".\", with a letter or digit at each end";

/// A fault in a part of an object that admission rules do not see.
#[derive(Debug, Clone)]
pub struct PreflightError {
    /// What happens to an object with this fault.
    pub cause: PreflightCause,
    /// The field. For a repeated key, this is the whole object.
    pub path: FieldPath,
    /// What is wrong and how to fix it. Text from the file is escaped.
    pub message: String,
    pub(super) span: Range<usize>,
}

/// The causes of a [`PreflightError`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PreflightCause {
    /// The API server refuses the object.
    Malformed,
    /// The API server refuses the object if the client asks for that, as kubectl does. Otherwise it drops the field.
    UnknownField,
    /// kubectl silently takes the last value.
    RepeatedKey,
}

/// Returns the kind of `object` if rolegate knows it, and its errors if it is, or was meant to be, of such a kind.
pub(super) fn inspect(object: &Node, repeated_keys: &[Range<usize>]) -> (Option<Kind>, Vec<PreflightError>) {
    let mut inspector = Inspector { object, errors: Vec::new() };
    let kind = inspector.kind();
    if let Some(kind) = kind {
        if let Some(judged) = JudgedKind::of(kind) {
            let status: &[&str] = if kind == Kind::ClusterRole { &[] } else { &["status"] };
            inspector.fields(object, Path::OBJECT, &[COMMON_FIELDS, judged.registration().content, status]);
        }
        inspector.metadata(kind);
        let message = "this key appears twice; kubectl keeps only the last value and kustomize refuses the file, \
                       so remove one";
        for span in repeated_keys {
            inspector.note(PreflightCause::RepeatedKey, Path::OBJECT, span, message.to_owned());
        }
    }
    (kind, inspector.errors)
}

/// Other products use the same names for their kinds. Rancher has a `RoleTemplate`, for example.
fn is_other_product(group: &str, kind: Kind) -> bool {
    group.contains('.')
        && labels::is_object_name(group)
        && !PLATFORM_WORDS.iter().any(|word| group.contains(word))
        && !within_edits(group, kind.group(), GROUP_TYPOS)
}

struct Inspector<'a> {
    object: &'a Node,
    errors: Vec<PreflightError>,
}

impl Inspector<'_> {
    fn note(&mut self, cause: PreflightCause, path: Path<'_>, span: &Range<usize>, message: String) {
        if self.errors.len() < MOST_ERRORS {
            self.errors.push(PreflightError { cause, path: path.into(), message, span: span.clone() });
        }
    }

    fn malformed(&mut self, path: Path<'_>, message: impl Into<String>) {
        let span = self.object.span_of(&path.into(), Mark::Value);
        self.note(PreflightCause::Malformed, path, &span, message.into());
    }

    fn kind(&mut self) -> Option<Kind> {
        let [written, api_version] =
            ["kind", "apiVersion"].map(|key| self.object.text(key).unwrap_or_default());
        let (group, version) = api_version.split_once('/').unwrap_or_default();
        if let Ok(kind) = written.parse::<Kind>() {
            if (group, version) == (kind.group(), kind.version()) {
                return Some(kind);
            }
            let cause = match api_version {
                "" => "is missing".to_owned(),
                _ if is_other_product(group, kind) => return None,
                _ => format!("{} has no kind {kind}", Quoted(api_version)),
            };
            self.malformed(
                Path::OBJECT.field("apiVersion"),
                format!("{cause}; write {}", kind.api_version()),
            );
            return None;
        }
        let of_group = Kind::VARIANTS.iter().filter(|kind| kind.group() == group);
        let path = Path::OBJECT.field("kind");
        let is_judged_group = of_group.clone().any(|kind| JudgedKind::of(*kind).is_some());
        if written.is_empty() && is_judged_group {
            self.malformed(path, "is missing; add it");
        } else if let Some(kind) =
            of_group.clone().find(|kind| within_edits(written, kind.name(), KIND_TYPOS))
        {
            self.malformed(path, format!("{} is not a kind; did you mean \"{kind}\"?", Quoted(written)));
        } else if is_judged_group && !written.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            self.malformed(
                path,
                format!("{} cannot be a kind; type it again in plain Latin letters", Quoted(written)),
            );
        }
        None
    }

    fn fields(&mut self, node: &Node, path: Path<'_>, known: &[&[&str]]) {
        let known = known.iter().copied().flatten().copied();
        for Entry { key, key_span, .. } in node.entries() {
            if !known.clone().any(|field| field == key) {
                let names = Dictionary::from_iter(known.clone());
                let advice = names.nearest(key).or("check its indentation, or remove it");
                let message = format!("{} is not a field here{advice}", Quoted(key));
                self.note(PreflightCause::UnknownField, path.field(key), key_span, message);
            }
        }
    }

    fn metadata(&mut self, kind: Kind) {
        let at = Path::METADATA;
        let Some(metadata) = self.object.get("metadata") else {
            return self.malformed(at, "is missing; add it, with a name");
        };
        if !self.is_map(metadata, at) {
            return;
        }
        self.fields(metadata, at, &[METADATA_FIELDS]);
        for key in ["generateName", "name", "namespace", "resourceVersion", "uid"] {
            metadata.get(key).map(|node| self.text(node, at.field(key)));
        }
        self.names(metadata, kind);
        for key in ["creationTimestamp", "deletionTimestamp"] {
            if metadata.get(key).is_some_and(|node| node.as_str().and_then(Moment::parse).is_none()) {
                self.malformed(
                    at.field(key),
                    "is not an RFC 3339 time; remove it, because the API server sets it",
                );
            }
        }
        if let Some(list) = metadata.get("finalizers") {
            self.finalizers(list, at.field("finalizers"));
        }
        if let Some(map) = metadata.get("labels").filter(|map| self.is_map(map, Path::LABELS)) {
            self.labels(map);
        }
        let at = at.field("annotations");
        if let Some(map) = metadata.get("annotations").filter(|map| self.is_map(map, at)) {
            self.annotations(map, at);
        }
    }

    fn names(&mut self, metadata: &Node, kind: Kind) {
        let is_name = |name: &str| match kind {
            Kind::ClusterRole | Kind::ClusterRoleBinding => {
                !matches!(name, "." | "..") && !name.contains(['/', '%'])
            }
            _ => labels::is_object_name(name),
        };
        let advice =
            "use at most 253 lower-case letters, digits, \"-\" and \".\", with a letter or digit at each end";
        match (metadata.text("name"), metadata.text("generateName")) {
            (Some(name), _) if !is_name(name) => {
                self.malformed(Path::NAME, format!("{} cannot be a name; {advice}", Quoted(name)));
            }
            (_, Some(prefix)) if !is_name(&format!("{}x", prefix.strip_suffix('-').unwrap_or(prefix))) => {
                let message = format!("{} cannot start a name; {advice}", Quoted(prefix));
                self.malformed(Path::METADATA.field("generateName"), message);
            }
            (None, None) if metadata.get("name").is_none_or(|name| name.as_str().is_some()) => {
                self.malformed(Path::NAME, "is missing; add it");
            }
            _ => {}
        }
        if let Some(namespace) = metadata.text("namespace").filter(|_| kind.is_namespaced())
            && !labels::is_namespace(namespace)
        {
            let advice = "use at most 63 lower-case letters, digits and \"-\"";
            let message = format!("{} cannot be a namespace; {advice}", Quoted(namespace));
            self.malformed(Path::METADATA.field("namespace"), message);
        }
    }

    fn finalizers(&mut self, list: &Node, path: Path<'_>) {
        if !matches!(list.value, Value::List(_)) {
            self.malformed(path, "must be a list of strings");
        }
        for (index, item) in list.items().iter().enumerate() {
            if !item.as_str().is_some_and(labels::is_key) {
                let message =
                    format!("cannot be a finalizer; after an optional domain and \"/\", use {WORD}");
                self.malformed(path.item(index), message);
            }
        }
    }

    fn labels(&mut self, map: &Node) {
        for entry in map.entries() {
            let path = Path::LABELS.field(&entry.key);
            self.key(entry, &entry.key, path);
            if let Some(value) = self.text(&entry.node, path).filter(|value| !labels::is_value(value)) {
                self.malformed(path, format!("{} cannot be a label's value; use {WORD}", Quoted(value)));
            }
        }
    }

    fn annotations(&mut self, map: &Node, at: Path<'_>) {
        let mut bytes = 0;
        for entry in map.entries() {
            let path = at.field(&entry.key);
            self.key(entry, &entry.key.to_ascii_lowercase(), path);
            bytes += entry.key.len() + self.text(&entry.node, path).map_or(0, str::len);
        }
        if bytes > ANNOTATION_BYTES {
            let message =
                format!("take {bytes} bytes, but the API server allows {ANNOTATION_BYTES}; shorten them");
            self.malformed(at, message);
        }
    }

    fn key(&mut self, entry: &Entry, key: &str, path: Path<'_>) {
        if !labels::is_key(key) {
            let message = format!(
                "{} cannot be a key; after an optional domain and \"/\", use {WORD}",
                Quoted(&entry.key)
            );
            self.note(PreflightCause::Malformed, path, &entry.key_span, message);
        }
    }

    fn text<'n>(&mut self, node: &'n Node, path: Path<'_>) -> Option<&'n str> {
        if !matches!(node.value, Value::String(_) | Value::Null) {
            let message = format!("must be a string, but is read as {}; quote it", node.value.describe());
            self.note(PreflightCause::Malformed, path, &node.span, message);
        }
        node.as_str()
    }

    fn is_map(&mut self, node: &Node, path: Path<'_>) -> bool {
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
