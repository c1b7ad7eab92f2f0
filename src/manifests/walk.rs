//! Finds the files that some paths name or hold.

use std::io;
use std::path::{Component, Path, PathBuf};

use foldhash::HashSet;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use walkdir::{DirEntry, WalkDir};

use super::file_error::FileError;
use super::files::{STDIN, unreadable, without_dot};
use super::unrendered::{is_kustomization, template};

/// A file to read.
pub(super) struct Listed {
    pub path: PathBuf,
    pub found: Found,
}

/// How a file came to be read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Found {
    ByName,
    InFolder,
}

/// Patterns in the style of `.gitignore`. Each folder that is read is their root.
#[derive(Clone, Debug, Default)]
pub struct Exclusions {
    patterns: Option<Gitignore>,
    /// A path inside a folder also matches as if it were inside one of these.
    shown_folders: Vec<PathBuf>,
}

impl Exclusions {
    /// Compiles `patterns`. If several match a path, the last one decides.
    pub fn new(patterns: &[String]) -> Result<Self, ignore::Error> {
        let mut builder = GitignoreBuilder::new(".");
        for pattern in patterns {
            builder.add_line(None, pattern)?;
        }
        let patterns = (!patterns.is_empty()).then(|| builder.build()).transpose()?;
        Ok(Self { patterns, shown_folders: Vec::new() })
    }

    /// Lets a pattern also start with one of `paths`, as the file names in messages do.
    pub fn also_from(&self, paths: &[PathBuf]) -> Self {
        let shown_folders = paths.iter().filter(|path| path.is_dir()).cloned().collect();
        Self { patterns: self.patterns.clone(), shown_folders }
    }

    fn covers(&self, path: &Path, is_folder: bool) -> bool {
        (self.patterns.as_ref()).is_some_and(|patterns| {
            patterns.matched_path_or_any_parents(names_in(path), is_folder).is_ignore()
        })
    }

    /// Like [`Self::covers`], for a path inside a folder that is read. The walk has asked about its parents.
    fn covers_inside(&self, inside: &Path, is_folder: bool) -> bool {
        let Some(patterns) = &self.patterns else { return false };
        let shown = self.shown_folders.iter().map(|folder| folder.join(inside));
        let mut matches = std::iter::once(inside.to_owned())
            .chain(shown)
            .map(|path| patterns.matched(names_in(&path), is_folder));
        matches.find(|it| !it.is_none()).is_some_and(|it| it.is_ignore())
    }
}

fn names_in(path: &Path) -> PathBuf {
    path.components().filter(|it| matches!(it, Component::Normal(_))).collect()
}

/// Lists each file that `paths` name or hold, once.
pub(super) fn list(paths: &[PathBuf], exclude: &Exclusions) -> Vec<Result<Listed, FileError>> {
    let (mut files, mut visited) = (Vec::new(), HashSet::default());
    for path in paths {
        if path != Path::new(STDIN) && path.is_dir() {
            files.extend(walk(path, exclude, &mut visited));
        } else if !(path.is_file() && exclude.covers(path, false)) {
            files.push(Ok(Listed { path: path.clone(), found: Found::ByName }));
        }
    }
    if paths.len() > 1 {
        let mut seen = HashSet::default();
        files.retain(|file| {
            file.as_ref().map_or(true, |file| seen.insert(without_dot(&file.path).to_owned()))
        });
    }
    files
}

fn walk(
    folder: &Path,
    exclude: &Exclusions,
    visited: &mut HashSet<PathBuf>,
) -> impl Iterator<Item = Result<Listed, FileError>> {
    let is_excluded = move |path: &Path, is_folder| {
        exclude.covers_inside(path.strip_prefix(folder).unwrap_or(path), is_folder)
    };
    // Links can lead to one folder in exponentially many ways, so each folder is entered only once.
    let mut is_first_visit = |path: &Path| path.canonicalize().map_or(true, |real| visited.insert(real));
    WalkDir::new(folder)
        .follow_links(true)
        .sort_by(|a, b| a.path().as_os_str().cmp(b.path().as_os_str()))
        .into_iter()
        .filter_entry(move |entry| {
            let is_folder = entry.file_type().is_dir();
            (entry.depth() == 0 || !(is_bookkeeping(entry) || is_excluded(entry.path(), is_folder)))
                && (!is_folder || is_first_visit(entry.path()))
        })
        .filter_map(move |entry| match entry {
            Ok(entry) => (entry.file_type().is_file() && is_read(entry.path()))
                .then(|| Ok(Listed { path: entry.into_path(), found: Found::InFolder })),
            Err(error) => {
                let path = error.path().unwrap_or(folder);
                // A link back to a parent hides no manifest. Nor does a dead link with another extension.
                let cause = error.io_error()?;
                let matters = cause.kind() != io::ErrorKind::NotFound || is_manifest(path);
                (matters && !is_excluded(path, false)).then(|| Err(unreadable(path, cause)))
            }
        })
}

/// Other hidden files are read, because kubectl applies them. Folders such as `..data` are the kubelet's
/// second copy of a mounted ConfigMap.
fn is_bookkeeping(entry: &DirEntry) -> bool {
    let name = entry.file_name().as_encoded_bytes();
    name == b".git" || name.starts_with(b"..")
}

fn is_read(path: &Path) -> bool {
    is_manifest(path) || is_kustomization(path) || template::is_chart_helper(path)
}

/// Returns true if kubectl reads a file of this name when it is given the folder.
pub(super) fn is_manifest(path: &Path) -> bool {
    path.extension()
        .is_some_and(|ending| ["yaml", "yml", "json"].iter().any(|known| ending.eq_ignore_ascii_case(known)))
}
