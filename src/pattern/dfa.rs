//! A deterministic automaton in the compact form that comparisons walk.

use std::collections::VecDeque;

use super::alphabet::{Symbol, symbol_of};

pub(super) type StateId = u32;

/// The state from which no string is accepted.
pub(super) const REJECTS_ALL: StateId = 0;
/// The state from which every string is accepted.
pub(super) const ACCEPTS_ALL: StateId = 1;

/// Symbols from `first` up to the next edge's `first` lead to `target`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub first: Symbol,
    pub target: StateId,
}

#[derive(Clone, Copy, Debug)]
struct State {
    accepts: bool,
    /// Where its edges start and end in [`Dfa::edges`].
    edges: (u32, u32),
}

/// Most states treat nearly all symbols alike, so they are stored as a few ranges and not as rows of a table.
#[derive(Debug)]
pub(super) struct Dfa {
    pub start: StateId,
    states: Vec<State>,
    edges: Vec<Edge>,
}

impl Dfa {
    /// An automaton with only the two fixed states. It starts at the first state that is added.
    pub(super) fn new() -> Self {
        let mut dfa = Self { start: ACCEPTS_ALL + 1, states: Vec::new(), edges: Vec::new() };
        dfa.add_state(false, [Edge { first: 0, target: REJECTS_ALL }]);
        dfa.add_state(true, [Edge { first: 0, target: ACCEPTS_ALL }]);
        dfa
    }

    /// Accepts the sorted `words`. With `any_ending`, it also accepts whatever starts with one of them.
    pub(super) fn of_words(words: &[impl AsRef<str>], any_ending: bool) -> Self {
        let mut dfa = Self::new();
        let (mut waiting, mut last_id) = (VecDeque::from([(words, 0)]), dfa.start);
        while let Some((words, depth)) = waiting.pop_front() {
            let byte_in = |word: &str| word.as_bytes().get(depth).copied();
            let mut accepts = false;
            let mut children = Vec::new();
            for group in words.chunk_by(|left, right| byte_in(left.as_ref()) == byte_in(right.as_ref())) {
                if let Some(byte) = group.first().and_then(|word| byte_in(word.as_ref())) {
                    last_id += 1;
                    waiting.push_back((group, depth + 1));
                    children.push(Edge { first: symbol_of(byte), target: last_id });
                } else {
                    accepts = true;
                }
            }
            children.sort_unstable_by_key(|child| child.first);
            let other = if accepts && any_ending { ACCEPTS_ALL } else { REJECTS_ALL };
            let after = |child: Edge| Some(Edge { first: child.first.checked_add(1)?, target: other });
            let edges = children.into_iter().flat_map(|child| [Some(child), after(child)]).flatten();
            dfa.add_state(accepts, [Edge { first: 0, target: other }].into_iter().chain(edges));
        }
        if any_ending { dfa.with_early_ends() } else { dfa }
    }

    /// Adds the next state. The edges come in ascending order, and a later one replaces one with the same start.
    pub(super) fn add_state(&mut self, accepts: bool, edges: impl IntoIterator<Item = Edge>) {
        let start = self.edges.len();
        for edge in edges {
            if self.edges.len() > start {
                self.edges.pop_if(|last| last.first == edge.first);
            }
            if self.edges.len() == start || self.edges.last().is_some_and(|last| last.target != edge.target) {
                self.edges.push(edge);
            }
        }
        self.states.push(State { accepts, edges: (start as u32, self.edges.len() as u32) });
    }

    /// Replaces each state whose outcome is already certain with a fixed state, where a search can stop.
    pub(super) fn with_early_ends(self) -> Self {
        let ids = || 0..self.states.len() as StateId;
        let mut sources = vec![Vec::new(); self.states.len()];
        for id in ids() {
            for edge in self.edges(id) {
                if let Some(sources) = sources.get_mut(edge.target as usize) {
                    sources.push(id);
                }
            }
        }
        let [may_reject, may_accept] = [false, true].map(|outcome| {
            let mut reached = fixedbitset::FixedBitSet::with_capacity(self.states.len());
            let mut waiting = Vec::from_iter(ids().filter(|id| self.accepts(*id) == outcome));
            while let Some(id) = waiting.pop() {
                if !reached.put(id as usize) {
                    waiting.extend(sources.get(id as usize).into_iter().flatten());
                }
            }
            reached
        });
        let settled = |id: StateId| match (may_accept.contains(id as usize), may_reject.contains(id as usize))
        {
            (false, _) => REJECTS_ALL,
            (true, false) => ACCEPTS_ALL,
            (true, true) => id,
        };
        let mut dfa = Self { start: settled(self.start), ..Self::new() };
        for id in ids().filter(|id| *id > ACCEPTS_ALL) {
            let edges = self.edges(id).iter().map(|edge| Edge { target: settled(edge.target), ..*edge });
            dfa.add_state(self.accepts(id), edges);
        }
        dfa
    }

    pub(super) fn accepts(&self, id: StateId) -> bool {
        self.states.get(id as usize).is_some_and(|state| state.accepts)
    }

    pub(super) fn edges(&self, id: StateId) -> &[Edge] {
        let edges = |state: &State| self.edges.get(state.edges.0 as usize..state.edges.1 as usize);
        self.states.get(id as usize).and_then(edges).unwrap_or_default()
    }

    pub(super) fn next(&self, id: StateId, symbol: Symbol) -> StateId {
        let edge = self.edges(id).iter().take_while(|edge| edge.first <= symbol).last();
        edge.map_or(REJECTS_ALL, |edge| edge.target)
    }

    /// Whether it accepts `text`, which must be written in the alphabet that it was built for.
    pub(super) fn matches(&self, text: &str) -> bool {
        self.accepts(text.bytes().fold(self.start, |id, byte| self.next(id, symbol_of(byte))))
    }
}
