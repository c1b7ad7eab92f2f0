//! What a kustomization includes, and whether a change applies or withdraws a file that itself stays in place.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::kustomization::{INCLUDES, Kustomization};
use super::mention;
use crate::manifests::limits::DEPTH;
use crate::manifests::tree::Node;
use crate::manifests::{FileError, Manifest, files, read_source};
use crate::model::Kind;
use crate::text::{Quoted, Text};

/// These fields can make kustomize write a label or a namespace to any place in an object.
const REDIRECTS: [&str; 2] = ["configurations", "crds"];

/// A summary of the objects of known kinds in a file, or in all that a kustomization includes.
#[derive(Default)]
pub(super) struct Included {
    pub has_known_kind: bool,
    pub has_cluster_role: bool,
    /// The namespaces that kustomize may replace: those of objects, and those of bound service accounts.
    pub namespaces: BTreeSet<Option<Text>>,
    /// Is true if the fields above may not tell everything.
    pub is_uncertain: bool,
}

impl Included {
    fn unknown() -> Self {
        Self { has_known_kind: true, is_uncertain: true, ..Self::default() }
    }

    fn in_file(path: &Path) -> Self {
        let Ok(source) = files::read(path) else { return Self::unknown() };
        if mention::find(source.text()).is_none() {
            return Self::default();
        }
        let Ok(objects) = read_source(source).complete() else { return Self::unknown() };
        let mut this = Self { has_known_kind: true, ..Self::default() };
        for object in &objects {
            match object.known_kind {
                Some(Kind::ClusterRole) => this.has_cluster_role = true,
                Some(Kind::ClusterRoleBinding) => this.namespaces.extend(account_namespaces(object)),
                Some(kind) if kind.is_namespaced() => this.namespaces.extend([object.namespace.clone()]),
                _ => {}
            }
        }
        this
    }

    fn add(&mut self, other: &Self) {
        self.has_known_kind |= other.has_known_kind;
        self.has_cluster_role |= other.has_cluster_role;
        self.is_uncertain |= other.is_uncertain;
        self.namespaces.extend(other.namespaces.iter().cloned());
    }
}

fn account_namespaces(binding: &Manifest) -> Vec<Option<Text>> {
    let binding: Value = serde_json::from_str(&binding.json).unwrap_or_default();
    let subjects = binding.get("subjects").and_then(Value::as_array).into_iter().flatten();
    let accounts = subjects.filter(|it| it.get("kind").is_some_and(|kind| kind == "ServiceAccount"));
    accounts.map(|it| Some(it.get("namespace").and_then(Value::as_str).unwrap_or_default().into())).collect()
}

/// Remembers what each real path holds, because many overlays include the same base.
#[derive(Default)]
pub(super) struct Inclusions(HashMap<PathBuf, Arc<Included>>);

impl Inclusions {
    pub(super) fn of(&mut self, kustomization: &Kustomization) -> Included {
        self.of_nested(kustomization, 0)
    }

    pub(super) fn at(&mut self, path: PathBuf) -> Arc<Included> {
        self.at_depth(path, 0)
    }

    fn of_nested(&mut self, kustomization: &Kustomization, depth: usize) -> Included {
        let is_uncertain = kustomization.listed(&REDIRECTS).next().is_some();
        let mut all = Included { is_uncertain, ..Included::default() };
        for path in kustomization.listed(&INCLUDES).filter_map(|entry| kustomization.file_of(entry)) {
            all.add(&self.at_depth(path, depth + 1));
        }
        all
    }

    fn at_depth(&mut self, path: PathBuf, depth: usize) -> Arc<Included> {
        if let Some(known) = self.0.get(&path) {
            return Arc::clone(known);
        }
        // This entry ends a cycle of folders that include each other.
        self.0.insert(path.clone(), Arc::default());
        let included = Arc::new(if path.is_file() {
            Included::in_file(&path)
        } else if depth > DEPTH {
            Included::unknown()
        } else {
            Kustomization::in_folder(&path).map(|it| self.of_nested(&it, depth)).unwrap_or_default()
        });
        self.0.insert(path, Arc::clone(&included));
        included
    }

    /// The first entry that `lister` includes and `other` does not, although `other` has objects at that path.
    fn only_listed_by<'a>(&mut self, lister: &'a Kustomization, other: &Kustomization) -> Option<&'a Node> {
        let listed = HashSet::from_iter(other.listed(&INCLUDES).filter_map(|entry| other.file_of(entry)));
        lister.listed(&INCLUDES).find(|entry| {
            other.file_of(entry).is_some_and(|path| !listed.contains(&path) && self.at(path).has_known_kind)
        })
    }
}

/// Compares two versions of a kustomization file. Returns an error if one includes a path that both sides have
/// and the other does not. Comparing the files at that path would miss that their objects come or go.
pub(crate) fn changed_inclusion(old: &Path, new: &Path) -> Option<FileError> {
    let (old, new) = (Kustomization::read(old)?, Kustomization::read(new)?);
    let mut inclusions = Inclusions::default();
    let name = |entry: &Node| Quoted(entry.as_str().unwrap_or_default()).to_string();
    if let Some(entry) = inclusions.only_listed_by(&new, &old) {
        let cause =
            format!("kustomize now creates the objects of {}, which existed only as files", name(entry));
        return Some(new.error(entry.span.clone(), &cause));
    }
    let entry = inclusions.only_listed_by(&old, &new)?;
    let cause = format!(
        "kustomize no longer includes {}, so its objects leave the cluster but not the files",
        name(entry)
    );
    Some(new.error(0..0, &cause))
}
