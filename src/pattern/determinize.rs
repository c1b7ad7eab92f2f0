//! Turns a pattern into a [`Dfa`], and counts what that costs.

use foldhash::HashMap;
use itertools::Itertools;
use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::DFA;
use regex_automata::util::start;
use regex_automata::{Anchored, MatchKind};

use super::Regex;
use super::alphabet::{Alphabet, byte_of};
use super::dfa::{ACCEPTS_ALL, Dfa, Edge, REJECTS_ALL, StateId};

/// The most that one automaton may take to build: about 30 ms. A short pattern such as `a.{40}$` needs more
/// states than any machine can hold.
const MAX_STEPS: u64 = 3_000_000;
/// What a transition costs at least. It costs one step more for each byte of the largest state.
const STEPS_TO_ADD_TRANSITION: u64 = 10;
/// How many known transitions can be read in one step.
const LOOKUPS_PER_STEP: u64 = 2;

/// The result of a build. It depends on the pattern alone, so it can be kept.
#[derive(Debug)]
pub(super) struct Compiled {
    /// `None` if the automaton is too large.
    pub dfa: Option<Dfa>,
    /// The work that was done, even if it was in vain.
    pub steps: u64,
}

pub(super) fn determinize(regex: &Regex, alphabet: Alphabet) -> Compiled {
    let Some(mut steps) = regex.cost_to_build(alphabet).filter(|steps| *steps <= MAX_STEPS) else {
        return Compiled { dfa: None, steps: 0 };
    };
    Compiled { dfa: explore(regex, alphabet, &mut steps), steps }
}

/// Visits every state of a lazy DFA. Unlike building a dense one, this can be metered, skips the bytes outside
/// the alphabet, and stops at the first match.
fn explore(regex: &Regex, alphabet: Alphabet, steps: &mut u64) -> Option<Dfa> {
    // Clearing the cache would renumber the states, so it must be an error. `MAX_STEPS` bounds its size.
    let config = DFA::config()
        .match_kind(MatchKind::All)
        .cache_capacity(usize::MAX)
        .minimum_cache_clear_count(Some(0));
    let lazy = DFA::builder().configure(config).build_from_nfa(regex.nfa(alphabet)?).ok()?;
    let mut cache = lazy.create_cache();
    let start = lazy.start_state(&mut cache, &start::Config::new().anchored(Anchored::Yes)).ok()?;

    let bytes = || (0..=alphabet.last()).map(|symbol| (symbol, byte_of(symbol)));
    let transitions = 1 + bytes().map(|(_, byte)| lazy.byte_classes().get(byte)).unique().count() as u64;
    let row_size = size_of::<LazyStateID>() << lazy.byte_classes().stride2();

    let mut dfa = Dfa::new();
    let mut found = vec![start];
    let mut ids = HashMap::from_iter([(start, dfa.start)]);
    let (mut visited, mut largest_state, mut edges) = (0, 0, Vec::new());
    while let Some(&state) = found.get(visited) {
        let mut previous = None;
        for (first, byte) in bytes() {
            let size_before = cache.memory_usage();
            let next = lazy.next_state(&mut cache, state, byte).ok()?;
            if previous.replace(next) == Some(next) {
                continue;
            }
            largest_state = largest_state.max(cache.memory_usage().saturating_sub(size_before + row_size));
            // A match shows one byte late. The pattern has then matched, whatever follows.
            let target = if next.is_match() {
                ACCEPTS_ALL
            } else if next.is_dead() {
                REJECTS_ALL
            } else {
                *ids.entry(next).or_insert_with(|| {
                    found.push(next);
                    ACCEPTS_ALL + found.len() as StateId
                })
            };
            edges.push(Edge { first, target });
        }
        dfa.add_state(lazy.next_eoi_state(&mut cache, state).ok()?.is_match(), edges.drain(..));
        visited += 1;
        *steps += transitions * (STEPS_TO_ADD_TRANSITION + largest_state as u64)
            + u64::from(alphabet.last()) / LOOKUPS_PER_STEP;
        if *steps > MAX_STEPS {
            return None;
        }
    }
    Some(dfa.with_early_ends())
}
