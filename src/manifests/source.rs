//! A file's text, and byte offsets in it as lines and columns.

use std::ops::Range;
use std::sync::OnceLock;

/// An excerpt keeps this many characters on either side, since minified JSON is all one line.
const CONTEXT: usize = 100;
/// For the same reason a long line is indexed at every so many characters.
const MARK_EVERY: usize = 512;

/// A place in a file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Location {
    /// Counted from 1.
    pub line: usize,
    /// In characters, counted from 1.
    pub column: usize,
    /// The text around it.
    pub excerpt: Excerpt,
}

/// Part of one line, as it was written: escape it before showing it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Excerpt {
    /// What precedes the place.
    pub before: String,
    /// The text meant.
    pub marked: String,
    /// What follows it.
    pub after: String,
}

#[derive(Debug, Clone, Copy)]
struct Mark {
    offset: usize,
    line: usize,
    column: usize,
}

const START: Mark = Mark { offset: 0, line: 1, column: 1 };

#[derive(Debug)]
pub struct Source {
    name: String,
    text: String,
    marks: OnceLock<Vec<Mark>>,
}

impl Source {
    pub fn new(name: String, text: String) -> Self {
        Self { name, text, marks: OnceLock::new() }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn locate(&self, span: Range<usize>) -> Location {
        let marks = self.marks.get_or_init(|| self.marks_from(START).step_by(MARK_EVERY).collect());
        let passed = marks.partition_point(|mark| mark.offset <= span.start);
        let nearest = marks.get(passed.saturating_sub(1)).copied().unwrap_or(START);
        let mark =
            self.marks_from(nearest).take_while(|mark| mark.offset <= span.start).last().unwrap_or(nearest);

        let on_line = |c: &char| !matches!(c, '\n' | '\r');
        let (head, tail) = self.text.split_at_checked(mark.offset).unwrap_or_default();
        let before: Vec<char> = head.chars().rev().take_while(on_line).take(CONTEXT).collect();
        let rest: String = tail.chars().take_while(on_line).take(CONTEXT).collect();
        let (marked, after) = rest.split_at_checked(span.len()).unwrap_or((&rest, ""));
        let excerpt = Excerpt {
            before: before.into_iter().rev().collect(),
            marked: marked.to_owned(),
            after: after.to_owned(),
        };
        Location { line: mark.line, column: mark.column, excerpt }
    }

    /// The position of each character from `first` on, and of the end.
    fn marks_from(&self, first: Mark) -> impl Iterator<Item = Mark> {
        std::iter::successors(Some(first), |mark| {
            let mut rest = self.text.get(mark.offset..)?.chars();
            let c = rest.next()?;
            let offset = mark.offset + c.len_utf8();
            Some(if c == '\n' || (c == '\r' && rest.next() != Some('\n')) {
                Mark { offset, line: mark.line + 1, column: 1 }
            } else {
                Mark { offset, line: mark.line, column: mark.column + 1 }
            })
        })
    }
}
