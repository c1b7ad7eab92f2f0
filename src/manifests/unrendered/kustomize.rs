//! Kustomizations that change the objects they include, and the files that they use as patches.

use std::cell::LazyCell;
use std::ops::Range;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::inclusions::Inclusions;
use super::kustomization::{INCLUDES, Kustomization, is_kustomization};
use super::mention::{self, known_kind};
use super::{pipe, shell_word};
use crate::manifests::file_error::{FileError, SpanError};
use crate::manifests::source::Source;
use crate::manifests::tree::{Entry, Node};
use crate::manifests::walk::{Found, Listed, is_manifest};
use crate::text::{Quoted, Text};

const PATCHES: [&str; 3] = ["patches", "patchesJson6902", "patchesStrategicMerge"];
/// The fields that cannot change an object of a known kind. Every other field is assumed to.
const HARMLESS: [&str; 15] = [
    "apiVersion",
    "bases",
    "buildMetadata",
    "configMapGenerator",
    "configurations",
    "crds",
    "generatorOptions",
    "images",
    "kind",
    "metadata",
    "openapi",
    "replicas",
    "resources",
    "secretGenerator",
    "sortOptions",
];
/// How many folders, from a given path upwards, are searched for a kustomization that uses it as a patch.
const FOLDERS_UP: usize = 3;

/// The error for a file that the kustomization in `folder` uses as a patch, if it patches a known kind.
pub(crate) fn patch_error(source: &Source, folder: &Path) -> Option<FileError> {
    let (span, _) = mention::find(source.text())?;
    Some(FileError::at(source, SpanError::new(span, patch_message(&shell_word(folder)))))
}

pub(super) fn patch_message(folder: &str) -> String {
    format!(
        "this is a kustomize patch and not a whole object; {}",
        pipe(&format!("kustomize build {folder}"))
    )
}

/// What the kustomizations among some files do.
#[derive(Default)]
pub(crate) struct Kustomizations {
    /// The real path of each patch file, and the folder of a kustomization that uses it.
    patch_files: HashMap<PathBuf, PathBuf>,
    inclusions: Inclusions,
    /// The namespace of the objects that name none.
    namespace: Option<Text>,
    errors: Vec<FileError>,
}

impl Kustomizations {
    /// Reads the kustomizations among `files`, which were found at `paths`.
    pub(crate) fn load<'a>(
        paths: &[PathBuf],
        files: impl Iterator<Item = &'a Listed>,
        namespace: Option<Text>,
    ) -> Self {
        let mut this = Self { namespace, ..Self::default() };
        let folders =
            LazyCell::new(|| Vec::from_iter(paths.iter().filter_map(|path| path.canonicalize().ok())));
        for file in files.filter(|file| is_kustomization(&file.path)) {
            let Some(kustomization) = Kustomization::read(&file.path) else { continue };
            this.note_patch_files(&kustomization);
            let cause = this.change_to_known_kind(&kustomization).or_else(|| {
                (file.found == Found::InFolder).then(|| this.unread_known_kind(&kustomization, &folders))?
            });
            this.errors.extend(cause.map(|(span, cause)| kustomization.error(span, &cause)));
        }
        // A commit hook passes a patch file without the kustomization that uses it.
        let mut searched = HashSet::default();
        let above = paths.iter().flat_map(|path| path.ancestors().skip(1).take(FOLDERS_UP));
        for kustomization in
            above.filter(|folder| searched.insert(*folder)).filter_map(Kustomization::in_folder)
        {
            this.note_patch_files(&kustomization);
        }
        this
    }

    /// The folder of a kustomization that uses `file` as a patch.
    pub(crate) fn that_patches_with(&self, file: &Path) -> Option<&Path> {
        if self.patch_files.is_empty() {
            return None;
        }
        self.patch_files.get(&file.canonicalize().ok()?).map(PathBuf::as_path)
    }

    pub(crate) fn into_errors(self) -> Vec<FileError> {
        self.errors
    }

    fn note_patch_files(&mut self, kustomization: &Kustomization) {
        for file in kustomization.listed(&PATCHES).filter_map(|patch| kustomization.file_of(patch)) {
            self.patch_files.entry(file).or_insert_with(|| kustomization.folder.clone());
        }
    }

    /// The first field of `kustomization` that can change an object of a known kind.
    fn change_to_known_kind(&mut self, kustomization: &Kustomization) -> Option<(Range<usize>, String)> {
        let mut fields = kustomization.root.entries().iter().filter(|entry| !HARMLESS.contains(&&*entry.key));
        let changes = |Entry { key, node, .. }: &&Entry| {
            if PATCHES.contains(&&**key) {
                node.items().iter().any(|patch| self.may_patch_known_kind(patch, kustomization))
            } else {
                !node.is_empty() && self.matters_to_included(key, node, kustomization)
            }
        };
        let Entry { key, key_span, .. } = fields.find(changes)?;
        Some((
            key_span.clone(),
            format!("with {}, kustomize changes objects that rolegate reads", Quoted(key)),
        ))
    }

    /// Returns true if the field `key` can change something that rolegate reads in an included object.
    fn matters_to_included(&mut self, key: &str, value: &Node, kustomization: &Kustomization) -> bool {
        let included = self.inclusions.of(kustomization);
        // A role can select a ClusterRole by any label.
        let labels_matter = |pairs: &Node| included.has_cluster_role || has_platform_key(pairs);
        included.has_known_kind
            && (included.is_uncertain
                || match key {
                    "namespace" => (included.namespaces.iter())
                        .any(|own| own.as_deref().or(self.namespace.as_deref()) != value.as_str()),
                    "commonAnnotations" => has_platform_key(value),
                    "commonLabels" => labels_matter(value),
                    "labels" => (value.items().iter())
                        .any(|it| it.get("fields").is_some() || it.get("pairs").is_some_and(labels_matter)),
                    _ => true,
                })
    }

    /// The first path that `kustomization` includes, that holds a known kind, and that is not read as part of `folders`.
    fn unread_known_kind(
        &mut self,
        kustomization: &Kustomization,
        folders: &[PathBuf],
    ) -> Option<(Range<usize>, String)> {
        let is_read = |path: &PathBuf| {
            (path.is_dir() || is_manifest(path)) && folders.iter().any(|folder| path.starts_with(folder))
        };
        let unread = kustomization.listed(&INCLUDES).find(|entry| {
            kustomization
                .file_of(entry)
                .is_some_and(|path| !is_read(&path) && self.inclusions.at(path).has_known_kind)
        })?;
        Some((
            unread.span.clone(),
            "kustomize adds objects from here, and they are not in the checked files".into(),
        ))
    }

    fn may_patch_known_kind(&mut self, patch: &Node, kustomization: &Kustomization) -> bool {
        match patch.get("target").map(|target| (target.text("kind"), target.text("group"))) {
            // kustomize reads both as regular expressions.
            Some((Some(kind), group)) if is_literal(kind) => known_kind(kind)
                .is_some_and(|kind| group.is_none_or(|group| group == kind.group() || !is_literal(group))),
            Some(_) => self.inclusions.of(kustomization).has_known_kind,
            None => match kustomization.file_of(patch) {
                Some(file) => self.inclusions.at(file).has_known_kind,
                None => patch.text("patch").or(patch.as_str()).and_then(mention::find).is_some(),
            },
        }
    }
}

fn is_literal(pattern: &str) -> bool {
    pattern.chars().all(|character| character.is_ascii_alphanumeric() || matches!(character, '.' | '-'))
}

/// Returns true if a key of `pairs` is in the platform's own domain. Rules read such labels and annotations.
fn has_platform_key(pairs: &Node) -> bool {
    pairs.entries().iter().any(|entry| entry.key.contains("cpaas.io/"))
}
