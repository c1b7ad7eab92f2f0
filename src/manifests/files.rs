//! Paths to files, and files to text.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use walkdir::WalkDir;

use super::file_error::{FileError, Unlocated};
use super::limits::FILE_BYTES;
use super::source::Source;

const STDIN: &str = "-";

/// Each file that `paths` name or hold, once.
pub fn list(paths: &[PathBuf]) -> Vec<Result<PathBuf, FileError>> {
    let mut files = Vec::new();
    for path in paths {
        if path != Path::new(STDIN) && path.is_dir() {
            files.extend(walk(path));
        } else {
            files.push(Ok(path.clone()));
        }
    }
    let mut seen = HashSet::new();
    files.retain(|file| file.as_ref().map_or(true, |path| seen.insert(without_dot(path).to_owned())));
    files
}

fn walk(folder: &Path) -> impl Iterator<Item = Result<PathBuf, FileError>> {
    WalkDir::new(folder)
        .follow_links(true)
        .sort_by(|a, b| a.path().as_os_str().cmp(b.path().as_os_str()))
        .into_iter()
        // Hidden files are read, since kubectl applies them. `..data` and its like are the
        // kubelet's second copy of a mounted ConfigMap.
        .filter_entry(|entry| {
            let name = entry.file_name().as_encoded_bytes();
            entry.depth() == 0 || !(name == b".git" || name.starts_with(b".."))
        })
        .filter_map(move |entry| match entry {
            Ok(entry) => {
                (entry.file_type().is_file() && is_manifest(entry.path())).then(|| Ok(entry.into_path()))
            }
            Err(error) => {
                let path = error.path().unwrap_or(folder);
                // Neither a link back to a parent nor a dead link with another ending hides a manifest.
                let cause = error.io_error()?;
                (cause.kind() != io::ErrorKind::NotFound || is_manifest(path))
                    .then(|| Err(unreadable(path, cause)))
            }
        })
}

fn is_manifest(path: &Path) -> bool {
    path.extension()
        .is_some_and(|ending| ["yaml", "yml", "json"].iter().any(|known| ending.eq_ignore_ascii_case(known)))
}

fn without_dot(path: &Path) -> &Path {
    path.strip_prefix(".").unwrap_or(path)
}

fn name(path: &Path) -> String {
    if path == Path::new(STDIN) { "<stdin>".to_owned() } else { without_dot(path).display().to_string() }
}

fn unreadable(path: &Path, cause: &io::Error) -> FileError {
    FileError::in_file(&name(path), format!("cannot be read: {cause}"))
}

/// The text of a file in UTF-8, or in UTF-16 with a byte order mark.
pub fn read(path: &Path) -> Result<Source, FileError> {
    let bytes =
        if path == Path::new(STDIN) { decode(io::stdin()) } else { File::open(path).and_then(decode) };
    let bytes = bytes.map_err(|cause| unreadable(path, &cause))?;
    if bytes.len() > FILE_BYTES {
        let message = format!("is larger than the limit of {} MiB; split it", FILE_BYTES >> 20);
        return Err(FileError::in_file(&name(path), message));
    }
    match String::from_utf8(bytes) {
        Ok(text) => Ok(Source::new(name(path), text)),
        Err(error) => {
            let source = Source::new(name(path), String::from_utf8_lossy(error.as_bytes()).into_owned());
            let at = error.utf8_error().valid_up_to();
            Err(FileError::at(&source, Unlocated::new(at..at, "this is not UTF-8; save the file as UTF-8")))
        }
    }
}

fn decode(input: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(4096);
    let decoder = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
    decoder.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
