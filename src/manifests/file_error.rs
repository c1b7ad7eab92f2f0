//! Why a file or a document could not be read.

use std::fmt;
use std::ops::Range;

use super::source::{Location, Source};

/// A file, or one document in it, that could not be read.
#[derive(Debug, Clone, thiserror::Error)]
pub struct FileError {
    /// The file's name, as the user gave it.
    pub file: String,
    /// Where in it, unless the whole file is at fault.
    pub location: Option<Box<Location>>,
    /// The cause and its fix. Text from the file is escaped.
    pub message: String,
}

impl FileError {
    /// A problem with a file or folder as a whole.
    pub fn in_file(file: &str, message: impl Into<String>) -> Self {
        Self { file: file.to_owned(), location: None, message: message.into() }
    }

    pub(super) fn at(source: &Source, fault: Unlocated) -> Self {
        let location = Some(Box::new(source.locate(fault.span)));
        Self { location, ..Self::in_file(source.name(), fault.message) }
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.escape_debug())?;
        if let Some(location) = &self.location {
            write!(f, ":{}:{}", location.line, location.column)?;
        }
        write!(f, ": {}", self.message)
    }
}

/// A problem that has yet to be given its file and line.
#[derive(Debug)]
pub struct Unlocated {
    span: Range<usize>,
    message: String,
}

impl Unlocated {
    pub fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { span, message: message.into() }
    }
}
