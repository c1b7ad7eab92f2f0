//! Reads the text of one file.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::file_error::{FileError, SpanError};
use super::limits::FILE_BYTES;
use super::source::Source;

pub(crate) const STDIN: &str = "-";

pub(crate) fn without_dot(path: &Path) -> &Path {
    path.strip_prefix(".").unwrap_or(path)
}

fn name(path: &Path) -> String {
    if path == Path::new(STDIN) { "<stdin>".to_owned() } else { without_dot(path).to_string_lossy().into() }
}

pub(super) fn unreadable(path: &Path, cause: &io::Error) -> FileError {
    FileError::in_file(&name(path), format!("cannot be read: {cause}"))
}

/// Reads a file that is in UTF-8, or in UTF-16 with a byte order mark.
pub(super) fn read(path: &Path) -> Result<Source, FileError> {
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
            Err(FileError::at(&source, SpanError::new(at..at, "this is not UTF-8; save the file as UTF-8")))
        }
    }
}

fn decode(input: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(4096);
    let decoder = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
    decoder.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    bytes.shrink_to_fit();
    Ok(bytes)
}
