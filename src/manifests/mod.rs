//! Files, folders and standard input, read as kubectl reads them, to objects with positions.
//!
//! ```text
//! paths ─ files ─▶ text ─ split ─▶ documents ─ parse ─▶ tree ─ object ─▶ JSON text
//! ```
//!
//! A tree is dropped once its JSON is written, and built again only if a position is asked for.

mod catalog;
mod file_error;
mod files;
mod limits;
mod manifest;
mod parse;
mod preflight;
mod scalar;
mod source;
mod split;
mod syntax;
mod tree;

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

pub use catalog::load_catalog;
pub use file_error::FileError;
pub use manifest::Manifest;
pub use preflight::{PreflightCause, PreflightError};
pub use source::{Excerpt, Location};

use limits::AliasBudget;
use source::Source;

/// What some paths hold, in the order of the paths, then of file names, then of the text.
#[derive(Debug, Default)]
pub struct Manifests {
    /// Every mapping with a `kind` or an `apiVersion`. Lists are replaced by their items.
    pub objects: Vec<Manifest>,
    /// The files and documents that could not be read. The others still are.
    pub problems: Vec<FileError>,
    /// How many files were looked at.
    pub files: usize,
}

impl Manifests {
    /// The objects, provided that everything could be read.
    pub fn complete(self) -> Result<Vec<Manifest>, FileError> {
        self.problems.into_iter().next().map_or(Ok(self.objects), Err)
    }

    fn unreadable(problem: FileError) -> Self {
        Self { objects: Vec::new(), problems: vec![problem], files: 1 }
    }

    fn join(mut self, other: Self) -> Self {
        self.objects.extend(other.objects);
        self.problems.extend(other.problems);
        self.files += other.files;
        self
    }
}

/// Reads files, the `.yaml`, `.yml` and `.json` files under folders, and standard input for `-`.
pub fn read(paths: &[PathBuf]) -> Manifests {
    files::list(paths)
        .into_par_iter()
        .map(|path| path.and_then(|path| files::read(&path)).map_or_else(Manifests::unreadable, read_source))
        .reduce(Manifests::default, Manifests::join)
}

/// Reads `text` as if it were a file called `name`.
pub fn read_text(name: &str, text: &str) -> Manifests {
    read_source(Source::new(name.into(), text.to_owned()))
}

fn read_source(source: Source) -> Manifests {
    let source = Arc::new(source);
    let mut manifests = Manifests { files: 1, ..Manifests::default() };
    let mut budget = AliasBudget::for_file(source.text().len());
    for document in split::documents(source.text()) {
        let read =
            document.and_then(|range| manifest::read(&source, range, &mut budget, &mut manifests.objects));
        if let Err(fault) = read {
            manifests.problems.push(FileError::at(&source, fault));
            if manifests.problems.len() == limits::PROBLEMS {
                manifests
                    .problems
                    .push(FileError::in_file(source.name(), "too many errors; the rest is not read"));
                break;
            }
        }
    }
    manifests
}
