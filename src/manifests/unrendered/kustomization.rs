//! Reads one kustomization file.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::{pipe, shell_word};
use crate::manifests::file_error::{FileError, SpanError};
use crate::manifests::limits::AliasBudget;
use crate::manifests::source::Source;
use crate::manifests::tree::Node;
use crate::manifests::{files, parse, split};

const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
pub(super) const INCLUDES: [&str; 3] = ["resources", "bases", "components"];

pub(crate) fn is_kustomization(file: &Path) -> bool {
    let path = file.as_os_str().as_encoded_bytes();
    FILE_NAMES.iter().any(|name| path.ends_with(name.as_bytes()) && file.ends_with(name))
}

/// Returns false for other documents in a file of that name, such as the `Kustomization` of Flux.
pub(super) fn is_own_format(document: &Node) -> bool {
    document.text("apiVersion").is_none_or(|version| version.starts_with("kustomize.config.k8s.io/"))
}

pub(super) struct Kustomization {
    pub folder: PathBuf,
    pub source: Source,
    pub root: Node,
}

impl Kustomization {
    pub(super) fn in_folder(folder: &Path) -> Option<Self> {
        Self::read(&FILE_NAMES.iter().map(|name| folder.join(name)).find(|file| file.is_file())?)
    }

    /// Returns `None` if the file cannot be read. The reader reports that when it reads the file itself.
    pub(super) fn read(file: &Path) -> Option<Self> {
        let source = files::read(file).ok()?;
        let budget = AliasBudget::for_file(source.text().len());
        let trees =
            split::documents(source.text()).flat_map(|part| parse::document(source.text(), &part, &budget));
        let root = trees.map(|tree| tree.root).find(|root| !root.is_empty()).filter(is_own_format)?;
        Some(Self { folder: file.parent()?.to_owned(), source, root })
    }

    pub(super) fn listed<'a>(&'a self, fields: &'a [&str]) -> impl Iterator<Item = &'a Node> {
        fields.iter().filter_map(|field| self.root.get(field)).flat_map(Node::items)
    }

    /// The real path that an entry of a list names. It is `None` for a URL and for a patch written in place.
    pub(super) fn file_of(&self, entry: &Node) -> Option<PathBuf> {
        self.folder.join(entry.as_str().or(entry.text("path"))?).canonicalize().ok()
    }

    /// An error that gives `cause` and the command that renders this kustomization.
    pub(super) fn error(&self, span: Range<usize>, cause: &str) -> FileError {
        let advice = pipe(&format!("kustomize build {}", shell_word(&self.folder)));
        FileError::at(&self.source, SpanError::new(span, format!("{cause}; {advice}")))
    }
}
