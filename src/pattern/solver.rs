//! Answers questions about languages within a budget.

use std::cell::RefCell;

use foldhash::HashSet;

use super::alphabet::Alphabet;
use super::dfa::Dfa;
use super::language::Node;
use super::leaf::{Leaf, Source};
use super::search::{self, Scope};
use super::{Language, Regex, Universe};
use crate::budget::{Budget, weight};

const STEPS_TO_COMPARE_PREFIXES: u64 = 1;
const STEPS_TO_FIND_LITERAL: usize = 4;
/// Past this many, one search among all the languages costs less than a search for each.
const MAX_ADDED_ONE_BY_ONE: usize = 6;

/// A question could not be answered within the work limit. The caller must assume the unsafe answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the patterns are too complex to compare within the work limit")]
pub struct Undecided;

/// Strings that a list of languages does not tell apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NameClass {
    /// One of the shortest of them.
    pub example: String,
    /// The positions in the list of the languages that contain them, in ascending order.
    pub members: Vec<usize>,
}

/// Compares languages. Use one for a whole review or command.
///
/// It charges the budget for compiling a pattern the first time that it uses the pattern, even if the pattern
/// was compiled earlier. So an answer never depends on what other reviews have left in memory.
#[derive(Debug)]
pub struct Solver<'a> {
    budget: &'a Budget,
    paid: RefCell<HashSet<(u64, Setup)>>,
}

/// The things that are built at most once for a pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Setup {
    Dfa(Alphabet),
    Matcher,
}

impl<'a> Solver<'a> {
    /// A solver that takes its work from `budget`.
    pub fn new(budget: &'a Budget) -> Self {
        Self { budget, paid: RefCell::default() }
    }

    /// The budget that it was given.
    pub fn budget(&self) -> &'a Budget {
        self.budget
    }

    /// Takes `steps` from the budget.
    pub fn spend(&self, steps: impl TryInto<u64>) -> Result<(), Undecided> {
        if self.budget.spend(steps) { Ok(()) } else { Err(Undecided) }
    }

    /// Returns true if `text` is in `language`. The text does not have to be a legal name.
    pub fn contains(&self, language: &Language, text: &str) -> Result<bool, Undecided> {
        self.spend(STEPS_TO_COMPARE_PREFIXES)?;
        if !language.prefixes().may_contain(text) {
            return Ok(false);
        }
        match language.node() {
            Node::Leaf(leaf) => self.matches(leaf, text),
            Node::Complement(inner) => Ok(!self.contains(inner, text)?),
            Node::Join(operator, parts) => {
                for part in parts {
                    if self.contains(part, text)? == operator.deciding_value() {
                        return Ok(operator.deciding_value());
                    }
                }
                Ok(!operator.deciding_value())
            }
        }
    }

    /// One of the shortest strings of `universe` in `language`, or `None` if there is none.
    pub fn example(&self, universe: Universe, language: &Language) -> Result<Option<String>, Undecided> {
        self.first(universe, &[(language, false)])
    }

    /// An example that is in both languages, or `None` if they do not overlap.
    pub fn common(
        &self,
        universe: Universe,
        left: &Language,
        right: &Language,
    ) -> Result<Option<String>, Undecided> {
        self.spend(STEPS_TO_COMPARE_PREFIXES)?;
        if left.may_meet(right) { self.first(universe, &[(left, false), (right, false)]) } else { Ok(None) }
    }

    /// An example that is in `inner` but not in `outer`, or `None` if `outer` includes `inner`.
    pub fn outside(
        &self,
        universe: Universe,
        inner: &Language,
        outer: &Language,
    ) -> Result<Option<String>, Undecided> {
        self.first(universe, &[(inner, false), (outer, true)])
    }

    /// An example that is in `inner` but in none of `others`, or `None` if together they include `inner`.
    ///
    /// Of many patterns, usually only a few are in the way. So this starts without any, and adds one only if it
    /// contains the example that was found.
    pub fn outside_all<'l>(
        &self,
        universe: Universe,
        inner: &Language,
        others: impl Iterator<Item = &'l Language> + Clone,
    ) -> Result<Option<String>, Undecided> {
        let mut scope = vec![(inner, false)];
        'examples: while scope.len() <= MAX_ADDED_ONE_BY_ONE {
            let Some(example) = self.first(universe, &scope)? else { return Ok(None) };
            for other in others.clone() {
                if self.contains(other, &example)? {
                    scope.push((other, true));
                    continue 'examples;
                }
            }
            return Ok(Some(example));
        }
        self.outside(universe, inner, &Language::union(others.cloned()))
    }

    /// Splits the strings of `universe` that are in `within` by which of `languages` contain them.
    ///
    /// The classes come in the order of their examples, shortest first. Patterns without anchors can overlap in
    /// every combination, and more than about ten of those are undecided.
    pub fn classes(
        &self,
        universe: Universe,
        within: &Language,
        languages: &[Language],
    ) -> Result<Vec<NameClass>, Undecided> {
        search::classes(self, universe, &[(within, false)], languages, usize::MAX)
    }

    fn first(&self, universe: Universe, scope: &Scope<'_>) -> Result<Option<String>, Undecided> {
        Ok(search::classes(self, universe, scope, &[], 1)?.pop().map(|class| class.example))
    }

    fn matches(&self, leaf: &Leaf, text: &str) -> Result<bool, Undecided> {
        match &leaf.source {
            Source::Literals(words) => {
                self.spend(STEPS_TO_FIND_LITERAL * weight([text]))?;
                Ok(words.binary_search_by(|word| (**word).cmp(text)).is_ok())
            }
            Source::Prefix(prefix) => Ok(text.starts_with(&**prefix)),
            Source::Wildcard(filter, _) if filter.setup_cost() == 0 => {
                self.spend(filter.cost(text.len()))?;
                Ok(filter.matches(text))
            }
            Source::Regex(regex) | Source::Wildcard(_, regex) => self.matches_regex(leaf, regex, text),
        }
    }

    /// The automaton for names is the cheap way. The general matcher takes every other text, and the patterns
    /// that have too many states.
    fn matches_regex(&self, leaf: &Leaf, regex: &Regex, text: &str) -> Result<bool, Undecided> {
        if Alphabet::of(text) == Alphabet::Names
            && let Some(dfa) = self.dfa(leaf, Alphabet::Names)?
        {
            self.spend(text.len())?;
            return Ok(dfa.matches(text));
        }
        self.pay_once(leaf, Setup::Matcher, regex.setup_cost())?;
        self.spend(regex.cost(text.len()))?;
        Ok(regex.is_match(text))
    }

    /// The automaton of `leaf`, or `None` if it is too large to build.
    pub(super) fn dfa<'l>(&self, leaf: &'l Leaf, alphabet: Alphabet) -> Result<Option<&'l Dfa>, Undecided> {
        let compiled = leaf.compiled(alphabet);
        self.pay_once(leaf, Setup::Dfa(alphabet), compiled.steps)?;
        Ok(compiled.dfa.as_ref())
    }

    fn pay_once(&self, leaf: &Leaf, setup: Setup, steps: u64) -> Result<(), Undecided> {
        self.spend(if self.paid.borrow_mut().insert((leaf.id, setup)) { steps } else { 0 })
    }
}
