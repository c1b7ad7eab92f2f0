//! Reads files, folders and standard input as kubectl does, and keeps the position of every value.
//!
//! ```text
//! paths ─ walk ─▶ files ─▶ text ─ split ─▶ documents ─ parse ─▶ tree ─ manifest ─▶ JSON text
//! ```
//!
//! A tree is dropped once its JSON is written. It is built again only if a position is asked for.

mod catalog;
mod dialect;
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
mod unrendered;
mod walk;

use std::path::PathBuf;
use std::sync::Arc;

pub use catalog::load_catalog;
pub use file_error::FileError;
pub(crate) use files::{STDIN, without_dot};
use limits::AliasBudget;
pub use manifest::Manifest;
pub use preflight::{PreflightCause, PreflightError};
use rayon::prelude::*;
use source::Source;
pub use source::{Excerpt, Location};
pub(crate) use unrendered::changed_inclusion;
use unrendered::{Kustomizations, is_kustomization, template};
pub use walk::Exclusions;
use walk::{Found, Listed};

use crate::text::Text;

/// How many documents of one file are parsed at the same time.
const BATCH: usize = 1024;

/// What some paths hold, in the order of the paths, then of the file names, then of the text.
#[derive(Debug, Default)]
pub struct Manifests {
    /// Every mapping that has a `kind` or an `apiVersion`. A list is replaced by its items.
    pub objects: Vec<Manifest>,
    /// The files and documents that could not be read. All the others are still read.
    pub errors: Vec<FileError>,
    /// How many files were looked at.
    pub files: usize,
    /// The kustomization files among them.
    pub(crate) kustomizations: Vec<PathBuf>,
}

/// What to leave out of the paths, and how to complete the objects in them.
#[derive(Debug, Default)]
pub struct ReadOptions {
    /// The files and folders to leave out.
    pub exclude: Exclusions,
    /// The namespace of objects that need one and name none.
    pub namespace: Option<Text>,
}

impl Manifests {
    /// Returns the objects if everything could be read, and otherwise the first error.
    pub fn complete(self) -> Result<Vec<Manifest>, FileError> {
        self.errors.into_iter().next().map_or(Ok(self.objects), Err)
    }

    fn of_file(error: Option<FileError>) -> Self {
        Self { objects: Vec::new(), errors: Vec::from_iter(error), files: 1, kustomizations: Vec::new() }
    }

    fn join(mut self, other: Self) -> Self {
        if self.objects.is_empty() {
            self.objects = other.objects;
        } else {
            self.objects.extend(other.objects);
        }
        self.errors.extend(other.errors);
        self.files += other.files;
        self
    }
}

/// Reads files, the `.yaml`, `.yml` and `.json` files under folders, and standard input for `-`.
pub fn read(paths: &[PathBuf]) -> Manifests {
    read_with(paths, &ReadOptions::default())
}

/// Does the same as [`read`], with options.
pub fn read_with(paths: &[PathBuf], options: &ReadOptions) -> Manifests {
    let files = walk::list(paths, &options.exclude);
    let kustomizations = Kustomizations::load(paths, files.iter().flatten(), options.namespace.clone());
    let found = files.iter().flatten().map(|file| &file.path);
    let kustomization_files = found.filter(|path| is_kustomization(path)).cloned().collect();
    let mut manifests = (files.into_par_iter())
        .map(|file| file.and_then(|file| read_file(&file, &kustomizations)))
        .map(|read| read.unwrap_or_else(|error| Manifests::of_file(Some(error))))
        .reduce(Manifests::default, Manifests::join);
    manifests.errors.extend(kustomizations.into_errors());
    manifests.kustomizations = kustomization_files;
    if let Some(namespace) = &options.namespace {
        manifests.objects.iter_mut().for_each(|object| object.default_to_namespace(namespace));
    }
    manifests
}

/// Reads `text` as if it were a file called `name`.
pub fn read_text(name: &str, text: &str) -> Manifests {
    read_source(Source::new(name.into(), text.to_owned()))
}

fn read_file(file: &Listed, kustomizations: &Kustomizations) -> Result<Manifests, FileError> {
    let source = files::read(&file.path)?;
    if file.found == Found::ByName && split::is_blank(source.text()) {
        let message =
            "this file is empty; if a command was meant to write it, check whether that command failed";
        return Err(FileError::in_file(source.name(), message));
    }
    if let Some(folder) = kustomizations.that_patches_with(&file.path) {
        return Ok(Manifests::of_file(unrendered::patch_error(&source, folder)));
    }
    if let Some(chart) = template::chart_of(&file.path)
        && (template::marker_in(source.text()).is_some() || !walk::is_manifest(&file.path))
    {
        return Ok(Manifests::of_file(template::error(&source, Some(chart))));
    }
    Ok(read_source(source))
}

fn read_source(source: Source) -> Manifests {
    let source = Arc::new(source);
    let mut manifests = Manifests::of_file(None);
    let budget = AliasBudget::for_file(source.text().len());
    let mut documents = split::documents(source.text()).peekable();
    let mut is_template = false;
    while documents.peek().is_some() {
        let batch = Vec::from_iter(documents.by_ref().take(BATCH));
        let results: Vec<_> =
            batch.into_par_iter().map(|part| (manifest::read(&source, &part, &budget), part)).collect();
        for (result, part) in results {
            match result {
                Ok(objects) => manifests.objects.extend(objects),
                Err(_) if template::is_cause_of_error(&source, &part) => is_template = true,
                Err(error) => manifests.errors.push(FileError::at(&source, error)),
            }
            if manifests.errors.len() == limits::ERRORS {
                let message = "has too many errors, so the rest of it was not read";
                manifests.errors.push(FileError::in_file(source.name(), message));
                return manifests;
            }
        }
    }
    if is_template {
        manifests.errors.extend(template::error(&source, None));
    }
    manifests
}
