//! The project's files, the corpus, and folders to write in.

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;
use walkdir::WalkDir;

use super::process::Janitor;

/// A path in the checkout.
pub fn project_path(relative: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// A path in the corpus of vendor objects. A test that calls this has `corpus` in its name.
#[track_caller]
pub fn corpus(relative: impl AsRef<Path>) -> PathBuf {
    let root = env::var_os("ROLEGATE_CORPUS").expect("ROLEGATE_CORPUS names the corpus; or `--skip corpus`");
    project_path(root).join(relative)
}

/// One YAML (or JSON) document.
#[track_caller]
pub fn yaml(text: &str) -> Value {
    serde_saphyr::from_str(text).unwrap_or_else(|error| panic!("{error}"))
}

/// Every object in a YAML file or in a folder of them, by file name, with `List`s opened.
pub fn objects_in(path: impl AsRef<Path>) -> Vec<Value> {
    let files = WalkDir::new(path).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    files
        .filter(|file| file.extension().is_some_and(|extension| extension == "yaml"))
        .flat_map(|file| {
            let documents: Result<Vec<Value>, _> =
                serde_saphyr::from_str_multiple(&fs::read_to_string(&file).unwrap());
            documents.unwrap_or_else(|error| panic!("{}: {error}", file.display()))
        })
        .flat_map(|document| document["items"].as_array().cloned().unwrap_or_else(|| vec![document]))
        .collect()
}

/// A temporary folder.
pub struct Scratch {
    folder: TempDir,
    _janitor: Janitor,
}

impl Scratch {
    pub fn new() -> Self {
        let folder = TempDir::with_prefix("rolegate-test-").unwrap();
        Self { _janitor: Janitor::new("sleep 1; rm -rf", folder.path()), folder }
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn join(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.path().join(relative)
    }

    /// Writes a file, and the folders above it.
    pub fn write(&self, relative: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.join(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// Replaces the folder's files as the kubelet updates a mounted ConfigMap or Secret: each name is a
    /// link through `..data`, and that one link is swapped.
    pub fn mount(&self, files: &[(&str, &str)]) {
        use std::os::unix::fs::symlink;

        let version = format!("..{}", fastrand::u64(..));
        for (name, contents) in files {
            self.write(Path::new(&version).join(name), contents);
        }
        let previous = fs::read_link(self.join("..data"));
        symlink(&version, self.join("..data_tmp")).unwrap();
        fs::rename(self.join("..data_tmp"), self.join("..data")).unwrap();
        for (name, _) in files.iter().filter(|(name, _)| !self.join(name).is_symlink()) {
            symlink(Path::new("..data").join(name), self.join(name)).unwrap();
        }
        if let Ok(previous) = previous {
            fs::remove_dir_all(self.join(previous)).unwrap();
        }
    }
}
