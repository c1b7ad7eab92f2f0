//! Kustomizations that change the objects they include, and the files that they use as patches.

use std::cell::LazyCell;
use std::ops::Range;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::mention::{self, judged_kind};
use super::{pipe, shell_word};
use crate::manifests::file_error::{FileError, SpanError};
use crate::manifests::limits::{AliasBudget, DEPTH};
use crate::manifests::source::Source;
use crate::manifests::tree::{Entry, Node};
use crate::manifests::walk::{Found, Listed, is_manifest};
use crate::manifests::{files, parse, split};
use crate::text::Quoted;

const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const INCLUDES: [&str; 3] = ["resources", "bases", "components"];
const PATCHES: [&str; 3] = ["patches", "patchesJson6902", "patchesStrategicMerge"];
/// The fields that cannot change an object of a judged kind. Every other field is assumed to.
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

pub fn is_kustomization(file: &Path) -> bool {
    let path = file.as_os_str().as_encoded_bytes();
    FILE_NAMES.iter().any(|name| path.ends_with(name.as_bytes()) && file.ends_with(name))
}

/// Returns false for other documents in a file of that name, such as the `Kustomization` of Flux.
pub fn is_own_format(document: &Node) -> bool {
    document.text("apiVersion").is_none_or(|version| version.starts_with("kustomize.config.k8s.io/"))
}

/// The error for a file that the kustomization in `folder` uses as a patch, if it patches a judged kind.
pub fn patch_error(source: &Source, folder: &Path) -> Option<FileError> {
    let (span, _) = mention::find(source.text())?;
    Some(FileError::at(source, SpanError::new(span, patch_message(&shell_word(folder)))))
}

pub fn patch_message(folder: &str) -> String {
    format!(
        "this is a kustomize patch and not a whole object; {}",
        pipe(&format!("kustomize build {folder}"))
    )
}

/// What the kustomizations among some files do.
#[derive(Default)]
pub struct Kustomizations {
    /// The real path of each patch file, and the folder of a kustomization that uses it.
    patch_files: HashMap<PathBuf, PathBuf>,
    /// Whether the file or folder at a real path holds an object of a judged kind.
    holds_judged: HashMap<PathBuf, bool>,
    errors: Vec<FileError>,
}

impl Kustomizations {
    /// Reads the kustomizations among `files`, which were found at `paths`.
    pub fn load<'a>(paths: &[PathBuf], files: impl Iterator<Item = &'a Listed>) -> Self {
        let mut this = Self::default();
        let folders =
            LazyCell::new(|| Vec::from_iter(paths.iter().filter_map(|path| path.canonicalize().ok())));
        for file in files.filter(|file| is_kustomization(&file.path)) {
            let Some(kustomization) = Kustomization::read(&file.path) else { continue };
            this.note_patch_files(&kustomization);
            let cause = this.change_to_judged_kind(&kustomization).or_else(|| {
                (file.found == Found::InFolder).then(|| this.unread_judged_kind(&kustomization, &folders))?
            });
            if let Some((span, cause)) = cause {
                let advice = pipe(&format!("kustomize build {}", shell_word(&kustomization.folder)));
                let error = SpanError::new(span, format!("{cause}; {advice}"));
                this.errors.push(FileError::at(&kustomization.source, error));
            }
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
    pub fn that_patches_with(&self, file: &Path) -> Option<&Path> {
        if self.patch_files.is_empty() {
            return None;
        }
        self.patch_files.get(&file.canonicalize().ok()?).map(PathBuf::as_path)
    }

    pub fn into_errors(self) -> Vec<FileError> {
        self.errors
    }

    fn note_patch_files(&mut self, kustomization: &Kustomization) {
        for file in kustomization.listed(&PATCHES).filter_map(|patch| kustomization.file_of(patch)) {
            self.patch_files.entry(file).or_insert_with(|| kustomization.folder.clone());
        }
    }

    /// The first field of `kustomization` that can change an object of a judged kind.
    fn change_to_judged_kind(&mut self, kustomization: &Kustomization) -> Option<(Range<usize>, String)> {
        let mut fields = kustomization.root.entries().iter().filter(|entry| !HARMLESS.contains(&&*entry.key));
        let changes = |Entry { key, node, .. }: &&Entry| {
            if PATCHES.contains(&&**key) {
                node.items().iter().any(|patch| self.may_patch_judged_kind(patch, kustomization))
            } else {
                !node.is_empty() && self.includes_judged_kind(kustomization, 0)
            }
        };
        let Entry { key, key_span, .. } = fields.find(changes)?;
        Some((
            key_span.clone(),
            format!("with {}, kustomize changes objects that rolegate judges", Quoted(key)),
        ))
    }

    /// The first path that `kustomization` includes, that holds a judged kind, and that is not read as part of `folders`.
    fn unread_judged_kind(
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
                .is_some_and(|path| !is_read(&path) && self.holds_judged_kind(path, 0))
        })?;
        Some((
            unread.span.clone(),
            "kustomize adds objects from here, and they are not in the checked files".into(),
        ))
    }

    fn may_patch_judged_kind(&mut self, patch: &Node, kustomization: &Kustomization) -> bool {
        match patch.get("target").map(|target| (target.text("kind"), target.text("group"))) {
            // kustomize reads both as regular expressions.
            Some((Some(kind), group)) if is_literal(kind) => judged_kind(kind)
                .is_some_and(|kind| group.is_none_or(|group| group == kind.group() || !is_literal(group))),
            Some(_) => self.includes_judged_kind(kustomization, 0),
            None => match kustomization.file_of(patch) {
                Some(file) => self.holds_judged_kind(file, 0),
                None => patch.text("patch").or(patch.as_str()).and_then(mention::find).is_some(),
            },
        }
    }

    fn includes_judged_kind(&mut self, kustomization: &Kustomization, depth: usize) -> bool {
        let mut included = kustomization.listed(&INCLUDES).filter_map(|path| kustomization.file_of(path));
        included.any(|path| self.holds_judged_kind(path, depth + 1))
    }

    fn holds_judged_kind(&mut self, path: PathBuf, depth: usize) -> bool {
        if let Some(known) = self.holds_judged.get(&path) {
            return *known;
        }
        // This entry ends a cycle of folders that include each other.
        self.holds_judged.insert(path.clone(), false);
        let holds = if path.is_file() {
            files::read(&path).map_or(true, |source| mention::find(source.text()).is_some())
        } else {
            depth > DEPTH
                || Kustomization::in_folder(&path).is_some_and(|it| self.includes_judged_kind(&it, depth))
        };
        self.holds_judged.insert(path, holds);
        holds
    }
}

fn is_literal(pattern: &str) -> bool {
    pattern.chars().all(|character| character.is_ascii_alphanumeric() || matches!(character, '.' | '-'))
}

struct Kustomization {
    folder: PathBuf,
    source: Source,
    root: Node,
}

impl Kustomization {
    fn in_folder(folder: &Path) -> Option<Self> {
        Self::read(&FILE_NAMES.iter().map(|name| folder.join(name)).find(|file| file.is_file())?)
    }

    /// Returns `None` if the file cannot be read. The reader reports that when it reads the file itself.
    fn read(file: &Path) -> Option<Self> {
        let source = files::read(file).ok()?;
        let budget = AliasBudget::for_file(source.text().len());
        let trees =
            split::documents(source.text()).flat_map(|part| parse::document(source.text(), &part, &budget));
        let root = trees.map(|tree| tree.root).find(|root| !root.is_empty()).filter(is_own_format)?;
        Some(Self { folder: file.parent()?.to_owned(), source, root })
    }

    fn listed<'a>(&'a self, fields: &'a [&str]) -> impl Iterator<Item = &'a Node> {
        fields.iter().filter_map(|field| self.root.get(field)).flat_map(Node::items)
    }

    /// The real path that an entry of a list names. It is `None` for a URL and for a patch written in place.
    fn file_of(&self, entry: &Node) -> Option<PathBuf> {
        self.folder.join(entry.as_str().or(entry.text("path"))?).canonicalize().ok()
    }
}
