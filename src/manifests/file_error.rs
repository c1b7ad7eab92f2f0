//! Why a file or a document could not be read.

use std::fmt;
use std::ops::Range;

use super::source::{Location, Source};

/// Ends the message about a file that must be rendered first.
pub(super) const EXCLUDE_ADVICE: &str = ", and leave this file out with --exclude";

/// A file, or one document in it, that could not be read or judged.
#[derive(Debug, Clone, thiserror::Error)]
pub struct FileError {
    /// The file's name, as the user gave it.
    pub file: String,
    /// The place in the file. It is `None` if the error is about the whole file.
    pub location: Option<Box<Location>>,
    /// The cause and how to fix it. Text from the file is escaped.
    pub message: String,
}

impl FileError {
    /// An error about a whole file or folder.
    pub fn in_file(file: &str, message: impl Into<String>) -> Self {
        Self { file: file.to_owned(), location: None, message: message.into() }
    }

    /// Changes the advice for a path that `--exclude` does not apply to, such as a catalog.
    pub fn without_exclude_advice(mut self) -> Self {
        if let Some(cause) = self.message.strip_suffix(EXCLUDE_ADVICE) {
            self.message = format!("{cause}, and give the rendered objects here in place of this file");
        }
        self
    }

    pub(super) fn at(source: &Source, error: SpanError) -> Self {
        let location = Some(Box::new(source.locate(error.span)));
        Self { location, ..Self::in_file(source.name(), error.message) }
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

/// An error at a range of bytes, before it is given its file and line.
#[derive(Debug, Clone)]
pub(super) struct SpanError {
    span: Range<usize>,
    message: String,
}

impl SpanError {
    pub(super) fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { span, message: message.into() }
    }
}
