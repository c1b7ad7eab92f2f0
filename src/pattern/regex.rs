//! A Go regular expression.

use std::sync::OnceLock;

use regex_automata::nfa::thompson::NFA;

use super::SyntaxError;
use super::alphabet::Alphabet;
use super::automaton::{Automaton, nfa_of};
use super::measure::Cost;

/// An expression that Go's `regexp.Compile` accepts.
#[derive(Clone, Debug)]
pub struct Regex {
    source: Box<str>,
    cost: Cost,
    automaton: OnceLock<Option<Box<Automaton>>>,
}

impl Regex {
    /// Accepts what Go accepts. It builds no automaton, and its time grows in step with the length of `source`.
    pub fn parse(source: &str) -> Result<Self, SyntaxError> {
        Ok(Self { cost: Cost::of(source)?, source: source.into(), automaton: OnceLock::new() })
    }

    /// Returns true if it matches anywhere in `text`.
    ///
    /// Check the cost first. An expression that is too large to build costs `u64::MAX` and matches nothing.
    pub fn is_match(&self, text: &str) -> bool {
        let build = || self.cost.to_build.and_then(|_| Automaton::build(&self.source)).map(Box::new);
        self.automaton.get_or_init(build).as_ref().is_some_and(|automaton| automaton.is_match(text))
    }

    /// An upper estimate of one match against `text_len` bytes, in steps of about 10 ns.
    pub fn cost(&self, text_len: usize) -> u64 {
        self.cost.to_match(text_len)
    }

    /// An upper estimate of the extra steps that the first match takes.
    pub fn setup_cost(&self) -> u64 {
        self.cost.to_build.unwrap_or(u64::MAX)
    }

    /// The steps that [`Self::nfa`] takes, or `None` if it must not be called.
    pub(super) fn cost_to_build(&self, alphabet: Alphabet) -> Option<u64> {
        match alphabet {
            Alphabet::Names => self.cost.to_build_for_names,
            Alphabet::Bytes => self.cost.to_build,
        }
    }

    pub(super) fn nfa(&self, alphabet: Alphabet) -> Option<NFA> {
        nfa_of(&self.source, alphabet)
    }
}
