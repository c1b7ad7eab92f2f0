//! Reads the files before and after a change.

use std::path::{Component, Path, PathBuf};

use crate::manifests::{self, FileError, Manifest, Manifests, ReadOptions, STDIN, without_dot};

/// As an old path this means "nothing", as it does for `diff`. Any other empty file is an error.
const NOTHING: &str = "/dev/null";

/// The objects in the files before and after a change.
pub(crate) struct Trees {
    pub old: Tree,
    pub new: Tree,
    /// What could not be read in the new tree. If there is any, the result is incomplete.
    pub errors: Vec<FileError>,
    /// What could not be read in the old tree, or could never have been stored. The change that fixes such a
    /// file must be able to pass, so its objects count as new.
    pub left_out: Vec<FileError>,
}

/// The objects on one side of a change.
pub(crate) struct Tree {
    pub objects: Vec<Manifest>,
    /// The deepest path that holds all the paths of this side.
    root: PathBuf,
}

impl Trees {
    /// Reads both sides. Each path is a file, a folder, a pipe, or `-` for standard input.
    pub(crate) fn read(old: &[PathBuf], new: &[PathBuf], options: &ReadOptions) -> Result<Self, FileError> {
        let reads_stdin = |paths: &[PathBuf]| paths.iter().any(|path| path == Path::new(STDIN));
        if reads_stdin(old) && reads_stdin(new) {
            return Err(FileError::in_file("<stdin>", "cannot be both the old and the new side of a change"));
        }
        let old = Vec::from_iter(old.iter().filter(|path| *path != Path::new(NOTHING)).cloned());
        let options =
            &ReadOptions { exclude: options.exclude.also_from(new), namespace: options.namespace.clone() };
        let (before, after) =
            rayon::join(|| manifests::read_with(&old, options), || manifests::read_with(new, options));

        let Manifests { objects: mut stored, errors: mut left_out, .. } = before;
        if let Some(error) = left_out.iter().find(|error| error.location.is_none()) {
            return Err(error.clone());
        }
        stored.retain(|object| object.storable().map_err(|error| left_out.push(error)).is_ok());

        let Manifests { objects, mut errors, files, kustomizations } = after;
        if errors.is_empty() && objects.is_empty() {
            errors.extend(
                new.iter().filter_map(|path| unexpectedly_empty(path, files == 0 && stored.is_empty())),
            );
        }
        let (has_old, old, new) = (!old.is_empty(), Tree::new(stored, &old), Tree::new(objects, new));
        errors.extend(kustomizations.iter().filter(|_| has_old).filter_map(|file| {
            let inside = without_dot(file).strip_prefix(&new.root).ok()?;
            let earlier = PathBuf::from_iter(old.root.iter().chain(inside));
            earlier.is_file().then(|| manifests::changed_inclusion(&earlier, file))?
        }));
        Ok(Self { old, new, errors, left_out })
    }

    /// Reads `text` as a new tree that has no old one.
    pub(super) fn of_text(name: &str, text: &str) -> Self {
        let Manifests { objects, errors, .. } = manifests::read_text(name, text);
        Self { old: Tree::new(Vec::new(), &[]), new: Tree::new(objects, &[]), errors, left_out: Vec::new() }
    }

    /// Returns an error unless the new tree was read in full and an API server would take all its objects.
    pub(crate) fn ensure_complete(&self) -> Result<(), FileError> {
        self.errors.first().cloned().map_or(Ok(()), Err)?;
        self.new.objects.iter().try_for_each(Manifest::storable)
    }

    /// The path that the file of an `old` object would have in the new tree.
    pub(crate) fn moved_to_new_tree(&self, old: &Manifest) -> String {
        let inside = self.old.relative(old);
        let is_folder = self.new.root.as_os_str().is_empty() || self.new.root.is_dir();
        match Path::new(old.file()).file_name() {
            Some(name) if is_folder && inside.as_os_str().is_empty() => self.new.root.join(name),
            _ if is_folder => self.new.root.join(inside),
            _ if self.new.root == Path::new(STDIN) => "<stdin>".into(),
            _ => self.new.root.clone(),
        }
        .to_string_lossy()
        .into()
    }
}

/// The likely cause is a command that failed before the pipe, or a wrong folder.
fn unexpectedly_empty(path: &Path, has_nothing_to_judge: bool) -> Option<FileError> {
    let name = if path == Path::new(STDIN) { "<stdin>".into() } else { path.to_string_lossy() };
    if path == Path::new(STDIN) || !(path.is_dir() || path.is_file()) {
        Some(FileError::in_file(&name, "holds no Kubernetes object"))
    } else {
        has_nothing_to_judge.then(|| FileError::in_file(&name, "holds no .yaml, .yml or .json file to check"))
    }
}

impl Tree {
    fn new(objects: Vec<Manifest>, paths: &[PathBuf]) -> Self {
        let without_dot = |path: &PathBuf| path.components().filter(|it| *it != Component::CurDir).collect();
        let shared =
            |a: PathBuf, b: PathBuf| a.iter().zip(&b).take_while(|(a, b)| a == b).map(|(a, _)| a).collect();
        Self { objects, root: paths.iter().map(without_dot).reduce(shared).unwrap_or_default() }
    }

    /// The path of the file of `object` inside this tree.
    pub(super) fn relative<'a>(&self, object: &'a Manifest) -> &'a Path {
        Path::new(object.file()).strip_prefix(&self.root).unwrap_or(Path::new(""))
    }
}
