//! How the strings of a language must start and end. Most real patterns differ there, and need no automaton.
//!
//! An ending is kept as the prefix of the reversed string, so that one piece of code serves both.

use regex_syntax::hir::Look;
use smallvec::{SmallVec, smallvec};

use super::SyntaxError;
use super::parser::{self, Atom, Builder};
use super::scanner::Count;

/// Longer prefixes are cut, so that comparing two takes constant time.
const MAX_LEN: usize = 64;
/// More prefixes than this are replaced by the part that they share.
const MAX_COUNT: usize = 8;

type Prefix = SmallVec<[u8; 24]>;

/// One of the two ends of a string.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    Front,
    Back,
}

impl End {
    pub(super) const BOTH: [Self; 2] = [Self::Front, Self::Back];

    /// The first bytes of `word` when it is read from this end.
    pub(super) fn of(self, word: &str) -> Prefix {
        match self {
            Self::Front => word.bytes().take(MAX_LEN).collect(),
            Self::Back => word.bytes().rev().take(MAX_LEN).collect(),
        }
    }
}

/// Every string of the language starts with one of these. With none, the language is empty.
#[derive(Clone, Debug)]
pub(super) struct Prefixes(SmallVec<[Prefix; 1]>);

impl Prefixes {
    /// Says nothing about the language.
    pub(super) fn any() -> Self {
        Self(smallvec![Prefix::new()])
    }

    /// Says that the language is empty.
    pub(super) fn none() -> Self {
        Self(SmallVec::new())
    }

    pub(super) fn of(starts: impl IntoIterator<Item: AsRef<[u8]>>) -> Self {
        let mut prefixes = SmallVec::<[Prefix; 1]>::new();
        for start in starts {
            let start = start.as_ref();
            if !prefixes.iter().any(|prefix| start.starts_with(prefix)) {
                prefixes.push(start.iter().copied().take(MAX_LEN).collect());
            }
            if prefixes.len() > MAX_COUNT {
                prefixes = prefixes.into_iter().reduce(shared_start).into_iter().collect();
            }
        }
        Self(prefixes)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &[u8]> {
        self.0.iter().map(Prefix::as_slice)
    }

    /// The length of the shortest one. The longer it is, the more it rules out.
    pub(super) fn precision(&self) -> usize {
        self.iter().map(<[u8]>::len).min().unwrap_or(usize::MAX)
    }

    pub(super) fn may_meet(&self, other: &Self) -> bool {
        self.iter().any(|left| other.iter().any(|right| left.iter().zip(right).all(|(a, b)| a == b)))
    }

    pub(super) fn may_contain(&self, text: &str) -> bool {
        self.iter().any(|prefix| text.as_bytes().starts_with(prefix))
    }
}

fn shared_start(mut left: Prefix, right: Prefix) -> Prefix {
    left.truncate(left.iter().zip(&right).take_while(|(a, b)| a == b).count());
    left
}

/// What a pattern, or a part of one, starts with when it is read from one end.
#[derive(Default)]
pub(super) struct Opening {
    /// Whether it starts with the anchor of that end, `^` or `$`.
    is_anchored: bool,
    /// The literal text that comes next.
    text: Prefix,
    /// Whether nothing follows that text.
    is_whole: bool,
}

impl Opening {
    pub(super) fn of(source: &str, end: End) -> Self {
        parser::parse(source, &mut OpeningReader(end)).unwrap_or_default()
    }

    pub(super) fn prefixes(&self) -> Prefixes {
        if self.is_anchored { Prefixes::of([self.text.as_slice()]) } else { Prefixes::any() }
    }

    /// The text after the `^`, if the pattern is no more than that, as `^team-17-` is.
    pub(super) fn whole_prefix(&self) -> Option<&str> {
        str::from_utf8(&self.text).ok().filter(|_| self.is_anchored && self.is_whole)
    }
}

struct OpeningReader(End);

impl Builder for OpeningReader {
    type Node = Opening;

    fn atom(&mut self, atom: Atom) -> Result<Opening, SyntaxError> {
        let anchor = if self.0 == End::Front { Look::Start } else { Look::End };
        Ok(match atom {
            Atom::Assertion(look) if look == anchor => {
                Opening { is_anchored: true, text: Prefix::new(), is_whole: true }
            }
            Atom::Literal { code: code @ 0..0x80, any_case: false } => {
                Opening { is_anchored: false, text: smallvec![code as u8], is_whole: true }
            }
            _ => Opening::default(),
        })
    }

    fn repeat(&mut self, _: Opening, _: Count) -> Result<Opening, SyntaxError> {
        Ok(Opening::default())
    }

    fn capture(&mut self, node: Opening) -> Result<Opening, SyntaxError> {
        Ok(node)
    }

    fn sequence(&mut self, left: Opening, right: Opening) -> Result<Opening, SyntaxError> {
        let (mut first, second) = if self.0 == End::Front { (left, right) } else { (right, left) };
        let continues =
            first.is_whole && !second.is_anchored && first.text.len() + second.text.len() <= MAX_LEN;
        if continues {
            first.text.extend_from_slice(&second.text);
        }
        Ok(Opening { is_whole: continues && second.is_whole, ..first })
    }

    fn choice(&mut self, first: Opening, second: Opening) -> Result<Opening, SyntaxError> {
        if first.is_anchored != second.is_anchored {
            return Ok(Opening::default());
        }
        Ok(Opening {
            is_anchored: first.is_anchored,
            text: shared_start(first.text, second.text),
            is_whole: false,
        })
    }
}
