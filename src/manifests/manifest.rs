//! Finds the objects in one document.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use compact_str::format_compact;

use super::file_error::{FileError, SpanError};
use super::limits::AliasBudget;
use super::parse::{self, Tree};
use super::preflight::{self, PreflightCause, PreflightError};
use super::source::{Location, Source};
use super::split::Part;
use super::tree::{Entry, Mark, Node, Value};
use super::unrendered;
use crate::model::{AnyObject, Document, FieldPath, Kind, ObjectRef, id};
use crate::text::Text;

/// One Kubernetes object of any kind. A field that is absent, empty or not text is `None`.
#[derive(Debug)]
pub struct Manifest {
    /// Its `apiVersion`.
    pub api_version: Option<Text>,
    /// Its `kind`.
    pub kind: Option<Text>,
    /// Its kind, if rolegate knows that kind under that `apiVersion`.
    pub known_kind: Option<Kind>,
    /// The namespace that it would be stored in. The API server drops the namespace of a kind that has none.
    pub namespace: Option<Text>,
    /// Its `metadata.name`.
    pub name: Option<Text>,
    /// Its `metadata.generateName`.
    pub generate_name: Option<Text>,
    /// The object as kubectl would send it.
    pub json: String,
    origin: Arc<YamlDocument>,
    span: Range<usize>,
    /// Its index in the `items` of each list around it.
    route: Vec<usize>,
    preflight_errors: Vec<PreflightError>,
}

#[derive(Debug)]
struct YamlDocument {
    source: Arc<Source>,
    part: Part,
    root: OnceLock<Option<Node>>,
}

impl Manifest {
    /// The name of the file that holds it, or `<stdin>`.
    pub fn file(&self) -> &str {
        self.origin.source.name()
    }

    /// Where the value at `path` was written. For a field that is absent, this is its nearest ancestor.
    pub fn locate(&self, path: &FieldPath) -> Location {
        self.find(path, Mark::Value)
    }

    /// Like [`Self::locate`], but points at the field's name.
    pub fn locate_key(&self, path: &FieldPath) -> Location {
        self.find(path, Mark::Key)
    }

    /// What would stop it before any webhook is asked, and where. Kinds that rolegate does not know have none.
    pub fn preflight_errors(&self) -> impl ExactSizeIterator<Item = (&PreflightError, Location)> {
        self.preflight_errors.iter().map(|error| (error, self.origin.source.locate(error.span.clone())))
    }

    /// Returns an error if no API server could be holding this object.
    pub fn storable(&self) -> Result<(), FileError> {
        let mut errors = self.preflight_errors.iter();
        errors.find(|error| error.cause == PreflightCause::Malformed).map_or(Ok(()), |error| {
            let message = format!("{}: {}", error.path, error.message);
            Err(FileError::at(&self.origin.source, SpanError::new(error.span.clone(), message)))
        })
    }

    /// The name that it would be stored under. The API server adds five random characters to a `generateName`.
    pub fn stored_name(&self) -> Text {
        let generated = || Some(format_compact!("{:.58}xxxxx", self.generate_name.as_ref()?));
        self.name.clone().or_else(generated).unwrap_or_default()
    }

    /// Its kind, namespace and name, if rolegate knows its kind.
    pub fn object_ref(&self) -> Option<ObjectRef> {
        let namespace = self.namespace.as_deref().unwrap_or_default();
        Some(ObjectRef { kind: self.known_kind?, id: id(namespace, &self.stored_name()) })
    }

    /// The object as a webhook would receive it.
    pub fn document(&self) -> Document<'_> {
        let mut document = Document::parse(&self.json);
        document.metadata.namespace = self.namespace.clone().unwrap_or_default();
        document
    }

    /// The object as the catalog holds it, if rolegate knows its kind.
    pub fn decode(&self) -> Option<AnyObject> {
        Some(AnyObject::of(self.known_kind?, &self.document()))
    }

    /// An error that points at the start of this object.
    pub fn error(&self, message: String) -> FileError {
        FileError::at(&self.origin.source, SpanError::new(self.span.start..self.span.start, message))
    }

    /// Its file and first line, as a message shows them.
    pub fn place(&self) -> String {
        format!("{}:{}", self.file().escape_debug(), self.origin.source.locate(self.span.clone()).line)
    }

    pub(super) fn default_to_namespace(&mut self, namespace: &Text) {
        if self.known_kind.is_some_and(Kind::is_namespaced) {
            self.namespace.get_or_insert_with(|| namespace.clone());
        }
    }

    fn find(&self, path: &FieldPath, mark: Mark) -> Location {
        let YamlDocument { source, part, root } = &*self.origin;
        let root = root.get_or_init(|| {
            let budget = AliasBudget::for_file(source.text().len());
            parse::document(source.text(), part, &budget).ok().map(|tree| tree.root)
        });
        let node =
            self.route.iter().fold(root.as_ref(), |list, &index| list?.get("items")?.items().get(index));
        source.locate(node.map_or(self.span.clone(), |node| node.span_of(path, mark)))
    }
}

/// Reads the objects of one document.
pub(super) fn read(
    source: &Arc<Source>,
    part: &Part,
    budget: &AliasBudget,
) -> Result<Vec<Manifest>, SpanError> {
    part.check(source.text())?;
    let tree = parse::document(source.text(), part, budget)?;
    let is_object = |node: &&Node| node.get("kind").and(node.get("apiVersion")).is_some();
    if let Some(item) = tree.root.items().iter().find(is_object) {
        let message =
            "kubectl does not read a bare list of objects; separate them with `---`, or use `kind: List`";
        return Err(SpanError::new(item.span.clone(), message));
    }
    // Other programs read the YAML files that hold no object, and they may accept what kubectl does not.
    if let Some(error) = tree.dialect_error.as_ref().filter(|_| is_object(&&tree.root)) {
        return Err(error.clone());
    }
    let origin = YamlDocument { source: Arc::clone(source), part: part.clone(), root: OnceLock::new() };
    let mut collector = Collector { tree: &tree, origin: Arc::new(origin), objects: Vec::with_capacity(1) };
    collector.collect(&tree.root, &[])?;
    Ok(collector.objects)
}

struct Collector<'a> {
    tree: &'a Tree,
    origin: Arc<YamlDocument>,
    objects: Vec<Manifest>,
}

impl Collector<'_> {
    /// kubectl applies the `items` of any kind, and kustomize only those of a `…List`. Both readings are kept.
    fn collect(&mut self, node: &Node, route: &[usize]) -> Result<(), SpanError> {
        self.refuse_joined_objects(node)?;
        let listed_kind = node.text("kind").and_then(|kind| kind.strip_suffix("List"));
        let items = node.get("items").filter(|_| listed_kind.is_some() || route.is_empty());
        match (listed_kind, items) {
            (None, _) if node.get("kind").or(node.get("apiVersion")).is_some() => self.push(node, route)?,
            (Some(kind), None) if kind.is_empty() || kind.parse::<Kind>().is_ok() => {
                let message = "this list has no `items`; check that field's spelling and indentation";
                return Err(SpanError::new(node.span_of(&FieldPath::default(), Mark::Key), message));
            }
            (Some(_), Some(items)) if !matches!(items.value, Value::List(_)) => {
                let message = "`items` must be a list; start each object with `- `";
                return Err(SpanError::new(items.span.clone(), message));
            }
            (None, _) | (Some(_), None) => unrendered::check_other(node, &self.origin.source)?,
            (Some(_), Some(_)) => {}
        }
        for (index, item) in items.map(Node::items).unwrap_or_default().iter().enumerate() {
            let typed = listed_kind.and_then(|kind| typed_by_list(item, kind, node));
            self.collect(typed.as_ref().unwrap_or(item), &[route, &[index]].concat())?;
        }
        Ok(())
    }

    /// Without a separator two objects are one mapping, in which the fields of the second replace the first's.
    fn refuse_joined_objects(&self, node: &Node) -> Result<(), SpanError> {
        let repeated = &self.tree.repeated_keys;
        if repeated.is_empty() {
            return Ok(());
        }
        let keys = ["apiVersion", "kind", "metadata"].into_iter().filter_map(|key| node.entry(key));
        let mut spans = Vec::from_iter(keys.map(|entry| &entry.key_span));
        spans.retain(|key| repeated.binary_search_by_key(&key.start, |span| span.start).is_ok());
        spans.sort_by_key(|span| span.start);
        let [first, _, ..] = spans[..] else { return Ok(()) };
        let message = "a second object starts here, and kubectl would drop the one above it; \
                       put a `---` line between them, or start this one with `- ` if it is in a list";
        Err(SpanError::new(first.clone(), message))
    }

    fn push(&mut self, node: &Node, route: &[usize]) -> Result<(), SpanError> {
        let repeated = &self.tree.repeated_keys;
        let from = |offset| repeated.partition_point(|key| key.start < offset);
        let repeated = repeated.get(from(node.span.start)..from(node.span.end)).unwrap_or_default();
        let (known_kind, preflight_errors) = preflight::inspect(node, repeated);
        let json = node.to_json().map_err(|error| SpanError::new(node.span.clone(), error.to_string()))?;
        match known_kind {
            Some(kind) => unrendered::check_own(node, kind, &json, &self.origin.source)?,
            None => unrendered::check_other(node, &self.origin.source)?,
        }
        let metadata = |key| node.get("metadata")?.text(key).map(Into::into);
        self.objects.push(Manifest {
            api_version: node.text("apiVersion").map(Into::into),
            kind: node.text("kind").map(Into::into),
            namespace: metadata("namespace").filter(|_| known_kind.is_some_and(Kind::is_namespaced)),
            name: metadata("name"),
            generate_name: metadata("generateName"),
            json,
            origin: Arc::clone(&self.origin),
            span: node.span.clone(),
            route: route.to_vec(),
            preflight_errors,
            known_kind,
        });
        Ok(())
    }
}

/// The API server leaves `kind` and `apiVersion` out of the items of a `ClusterRoleList`.
fn typed_by_list(item: &Node, kind: &str, list: &Node) -> Option<Node> {
    // Both are copied into every item, so neither may be longer than a real one can be.
    let api_version = list.text("apiVersion").filter(|text| text.len() <= 253 + 1 + 63)?;
    if !(1..=63).contains(&kind.len()) || item.text("kind").or(item.text("apiVersion")).is_some() {
        return None;
    }
    let mut entries = item.entries().to_vec();
    entries.retain(|entry| entry.key != "kind" && entry.key != "apiVersion");
    for (key, text) in [("apiVersion", api_version), ("kind", kind)] {
        let node = Node { span: item.span.clone(), value: Value::String(text.into()) };
        entries.push(Entry { key: key.into(), key_span: item.span.clone(), node });
    }
    entries.sort_by(|a, b| a.key.cmp(&b.key));
    Some(Node { span: item.span.clone(), value: Value::Mapping(entries.into()) })
}
