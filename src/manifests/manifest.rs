//! A document to the objects that it holds.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use compact_str::CompactString;

use super::file_error::Unlocated;
use super::limits::AliasBudget;
use super::parse::{self, Tree};
use super::preflight::{self, PreflightError};
use super::source::{Location, Source};
use super::tree::{Entry, Node, Value};
use crate::model::Kind;

/// One Kubernetes object of any kind. A field that is absent, empty or not text is `None`.
#[derive(Debug)]
pub struct Manifest {
    /// Its `apiVersion`.
    pub api_version: Option<CompactString>,
    /// Its `kind`.
    pub kind: Option<CompactString>,
    /// Its kind, if rolegate knows that kind under that `apiVersion`.
    pub known_kind: Option<Kind>,
    /// Its `metadata.namespace`.
    pub namespace: Option<CompactString>,
    /// Its `metadata.name`.
    pub name: Option<CompactString>,
    /// Its `metadata.generateName`.
    pub generate_name: Option<CompactString>,
    /// The object as kubectl would send it.
    pub json: String,
    document: Arc<YamlDocument>,
    span: Range<usize>,
    /// Its index in the `items` of each list around it.
    route: Vec<usize>,
    preflight_errors: Vec<PreflightError>,
}

#[derive(Debug)]
struct YamlDocument {
    source: Arc<Source>,
    range: Range<usize>,
    root: OnceLock<Option<Node>>,
}

impl Manifest {
    /// The name of the file that holds it, or `<stdin>`.
    pub fn file(&self) -> &str {
        self.document.source.name()
    }

    /// Where the value at a finding's `path` was written; for an absent field, its nearest ancestor.
    pub fn locate(&self, path: &str) -> Location {
        self.find(path, false)
    }

    /// Like [`Self::locate`], but at the field's name.
    pub fn locate_key(&self, path: &str) -> Location {
        self.find(path, true)
    }

    /// What would stop it before any webhook, and where. Kinds that rolegate does not know have none.
    pub fn preflight_errors(&self) -> impl ExactSizeIterator<Item = (&PreflightError, Location)> {
        self.preflight_errors.iter().map(|flaw| (flaw, self.document.source.locate(flaw.span.clone())))
    }

    fn find(&self, path: &str, prefer_key: bool) -> Location {
        let YamlDocument { source, range, root } = &*self.document;
        let root = root.get_or_init(|| {
            let mut budget = AliasBudget::for_file(source.text().len());
            parse::document(source.text(), range.clone(), &mut budget).ok().map(|tree| tree.root)
        });
        let node =
            self.route.iter().fold(root.as_ref(), |list, &index| list?.get("items")?.items().get(index));
        source.locate(node.map_or(self.span.clone(), |node| node.span_of(path, prefer_key)))
    }
}

/// Adds the objects of the document at `range` to `objects`.
pub fn read(
    source: &Arc<Source>,
    range: Range<usize>,
    budget: &mut AliasBudget,
    objects: &mut Vec<Manifest>,
) -> Result<(), Unlocated> {
    let tree = parse::document(source.text(), range.clone(), budget)?;
    if let Some(item) =
        tree.root.items().iter().find(|item| item.get("kind").and(item.get("apiVersion")).is_some())
    {
        let message =
            "kubectl does not read a bare list of objects; separate them with `---`, or use `kind: List`";
        return Err(Unlocated::new(item.span.clone(), message));
    }
    let document = Arc::new(YamlDocument { source: Arc::clone(source), range, root: OnceLock::new() });
    Collector { tree: &tree, document, objects }.collect(&tree.root, Vec::new())
}

struct Collector<'a> {
    tree: &'a Tree,
    document: Arc<YamlDocument>,
    objects: &'a mut Vec<Manifest>,
}

impl Collector<'_> {
    /// kubectl applies the `items` of any kind and kustomize only those of a `…List`, so both readings are kept.
    fn collect(&mut self, node: &Node, route: Vec<usize>) -> Result<(), Unlocated> {
        let listed_kind = node.text("kind").and_then(|kind| kind.strip_suffix("List"));
        let items = node.get("items").filter(|_| listed_kind.is_some() || route.is_empty());
        if listed_kind.is_none() && node.get("kind").or(node.get("apiVersion")).is_some() {
            self.push(node, route.clone())?;
        }
        if let Some(items) =
            items.filter(|items| listed_kind.is_some() && !matches!(items.value, Value::List(_)))
        {
            return Err(Unlocated::new(
                items.span.clone(),
                "`items` must be a list; start each object with `- `",
            ));
        }
        for (index, item) in items.map(Node::items).unwrap_or_default().iter().enumerate() {
            let item =
                listed_kind.and_then(|kind| typed_by_list(item, kind, node)).unwrap_or_else(|| item.clone());
            self.collect(&item, route.iter().copied().chain([index]).collect())?;
        }
        Ok(())
    }

    fn push(&mut self, node: &Node, route: Vec<usize>) -> Result<(), Unlocated> {
        let json = serde_json::to_string(node)
            .map_err(|error| Unlocated::new(node.span.clone(), error.to_string()))?;
        let metadata = |key| node.get("metadata")?.text(key).map(Into::into);
        let repeated = &self.tree.repeated_keys;
        let from = |offset| repeated.partition_point(|key| key.start < offset);
        let repeated = repeated.get(from(node.span.start)..from(node.span.end)).unwrap_or_default();
        let (known_kind, preflight_errors) = preflight::inspect(node, repeated);
        self.objects.push(Manifest {
            api_version: node.text("apiVersion").map(Into::into),
            kind: node.text("kind").map(Into::into),
            namespace: metadata("namespace"),
            name: metadata("name"),
            generate_name: metadata("generateName"),
            json,
            document: Arc::clone(&self.document),
            span: node.span.clone(),
            route,
            preflight_errors,
            known_kind,
        });
        Ok(())
    }
}

/// The API server leaves `kind` and `apiVersion` off the items of a `ClusterRoleList`.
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
