//! One pattern or one list of literal names, with the automata that have been built for it.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use super::alphabet::Alphabet;
use super::determinize::{Compiled, determinize};
use super::dfa::Dfa;
use super::{Filter, Regex};

const STEPS_TO_ADD_BYTE: u64 = 8;

/// What a language was written as.
#[derive(Debug)]
pub(super) enum Source {
    /// Exactly these strings, sorted.
    Literals(Box<[Box<str>]>),
    /// Whatever starts with this text.
    Prefix(Box<str>),
    Regex(Regex),
    /// A filter entry with a wildcard: its own matcher, and the expression that it stands for.
    Wildcard(Box<Filter>, Regex),
}

#[derive(Debug)]
pub(super) struct Leaf {
    /// Unlike an address, this is never used again for another leaf.
    pub id: u64,
    pub source: Source,
    for_names: OnceLock<Box<Compiled>>,
    for_bytes: OnceLock<Box<Compiled>>,
}

impl Leaf {
    pub(super) fn new(source: Source) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        Self { id, source, for_names: OnceLock::new(), for_bytes: OnceLock::new() }
    }

    /// Builds the automaton on the first call, and returns the same one afterwards.
    pub(super) fn compiled(&self, alphabet: Alphabet) -> &Compiled {
        let slot = match alphabet {
            Alphabet::Names => &self.for_names,
            Alphabet::Bytes => &self.for_bytes,
        };
        slot.get_or_init(|| {
            Box::new(match &self.source {
                Source::Literals(words) => compile_words(words, false),
                Source::Prefix(prefix) => compile_words(std::slice::from_ref(prefix), true),
                Source::Regex(regex) | Source::Wildcard(_, regex) => determinize(regex, alphabet),
            })
        })
    }
}

fn compile_words(words: &[Box<str>], any_ending: bool) -> Compiled {
    let bytes: usize = words.iter().map(|word| word.len() + 1).sum();
    Compiled { dfa: Some(Dfa::of_words(words, any_ending)), steps: bytes as u64 * STEPS_TO_ADD_BYTE }
}
