//! Holds a file's text, and turns byte offsets in it into lines and columns.

use std::ops::Range;
use std::sync::OnceLock;

/// An excerpt keeps this many characters on either side, since minified JSON is all one line.
const CONTEXT: usize = 100;
/// The line and column are stored for every so many bytes, so that finding a place takes constant time.
const INDEX_EVERY: usize = 512;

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

/// Part of one line, as it was written. Escape it before you show it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Excerpt {
    /// The text before the place.
    pub before: String,
    /// The text at the place.
    pub marked: String,
    /// The text after it.
    pub after: String,
}

#[derive(Debug, Clone, Copy)]
struct Position {
    offset: usize,
    line: usize,
    column: usize,
}

const START: Position = Position { offset: 0, line: 1, column: 1 };

#[derive(Debug)]
pub(super) struct Source {
    name: String,
    text: String,
    positions: OnceLock<Vec<Position>>,
}

impl Source {
    pub(super) fn new(name: String, text: String) -> Self {
        Self { name, text, positions: OnceLock::new() }
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn locate(&self, span: Range<usize>) -> Location {
        let start = self.text.floor_char_boundary(span.start);
        let positions = self.positions.get_or_init(|| {
            let next = |last: &Position| {
                Some(last.offset + INDEX_EVERY)
                    .filter(|to| *to <= self.text.len())
                    .map(|to| self.advance(*last, to))
            };
            std::iter::successors(Some(START), next).collect()
        });
        let mark = self.advance(positions.get(start / INDEX_EVERY).copied().unwrap_or(START), start);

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

    fn advance(&self, from: Position, to: usize) -> Position {
        let (bytes, mut position) = (self.text.as_bytes(), from);
        for (offset, &byte) in (from.offset..).zip(bytes.get(from.offset..to).unwrap_or_default()) {
            if byte == b'\n' || (byte == b'\r' && bytes.get(offset + 1) != Some(&b'\n')) {
                (position.line, position.column) = (position.line + 1, 1);
            } else if self.text.is_char_boundary(offset) {
                position.column += 1;
            }
        }
        Position { offset: to, ..position }
    }
}
