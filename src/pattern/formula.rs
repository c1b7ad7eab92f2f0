//! What is left of a language after some symbols have been read.
//!
//! A formula is a flat list of terms, with each operator before its operands. An automaton whose outcome has
//! become certain is taken out of it. So a union of thousands of patterns shrinks to a few after some symbols,
//! and a search sees early that a path leads nowhere.

use std::convert::Infallible;

use super::alphabet::Symbol;
use super::dfa::{ACCEPTS_ALL, Dfa, REJECTS_ALL, StateId};
use super::language::{Node, Operator};
use super::prefix::Prefixes;
use super::{Language, Solver, Undecided, Universe};

const STEPS_TO_ADD_TERM: u64 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Term {
    /// One of the [`Automata`] in one of its states.
    Automaton { index: u32, state: StateId, negated: bool },
    /// Joins the formulas in the next `len` terms.
    Join { operator: Operator, len: u32 },
}

/// The formula that is always true.
pub(super) const TRUE: Term = Term::Join { operator: Operator::Intersection, len: 0 };

/// Whether a formula was written, or had a constant value and needed no terms.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Written {
    Terms,
    Constant(bool),
}

/// The automata that the formulas of one search refer to.
#[derive(Default)]
pub(super) struct Automata<'a>(Vec<&'a Dfa>);

impl<'a> Automata<'a> {
    /// Writes the formula of `language`, or of its complement. It is right for the strings that start with one
    /// of `scope`, and patterns that match none of those are not even compiled.
    pub(super) fn write(
        &mut self,
        (language, negated): (&'a Language, bool),
        context @ (solver, universe, scope): (&Solver<'_>, Universe, &Prefixes),
        out: &mut Vec<Term>,
    ) -> Result<Written, Undecided> {
        solver.spend(STEPS_TO_ADD_TERM)?;
        if !language.prefixes().may_meet(scope) {
            return Ok(Written::Constant(negated));
        }
        match language.node() {
            Node::Complement(inner) => self.write((inner, !negated), context, out),
            Node::Join(operator, parts) => {
                let operator = if negated { operator.dual() } else { *operator };
                write_join(operator, parts, out, |part, out| self.write((part, negated), context, out))
            }
            Node::Leaf(leaf) => {
                let dfa = solver.dfa(leaf, universe.alphabet())?.ok_or(Undecided)?;
                self.0.push(dfa);
                Ok(write_automaton(self.0.len() as u32 - 1, dfa.start, negated, out))
            }
        }
    }

    /// Writes what is left of `formula` after `symbol`.
    pub(super) fn advance(&self, formula: &[Term], symbol: Symbol, out: &mut Vec<Term>) -> Written {
        match formula {
            [Term::Automaton { index, state, negated }, ..] => {
                let next = self.get(*index).map_or(REJECTS_ALL, |dfa| dfa.next(*state, symbol));
                write_automaton(*index, next, *negated, out)
            }
            [Term::Join { operator, .. }, operands @ ..] => {
                let advance = |operand, out: &mut _| Ok::<_, Infallible>(self.advance(operand, symbol, out));
                let Ok(written) = write_join(*operator, formulas(operands), out, advance);
                written
            }
            [] => Written::Constant(false),
        }
    }

    /// Returns true if the string that has been read so far is in the language.
    pub(super) fn accepts(&self, formula: &[Term]) -> bool {
        match formula {
            [Term::Automaton { index, state, negated }, ..] => {
                self.get(*index).is_some_and(|dfa| dfa.accepts(*state)) != *negated
            }
            [Term::Join { operator, .. }, operands @ ..] => {
                let deciding = operator.deciding_value();
                formulas(operands).any(|operand| self.accepts(operand) == deciding) == deciding
            }
            [] => false,
        }
    }

    /// The symbols at which some automaton in `terms` starts to behave differently.
    pub(super) fn turning_points(&self, terms: &[Term]) -> impl Iterator<Item = Symbol> {
        let edges = terms.iter().filter_map(|term| match term {
            Term::Automaton { index, state, .. } => Some(self.get(*index)?.edges(*state)),
            Term::Join { .. } => None,
        });
        edges.flatten().map(|edge| edge.first)
    }

    fn get(&self, index: u32) -> Option<&'a Dfa> {
        self.0.get(index as usize).copied()
    }
}

/// Splits terms into the formulas that follow each other in them.
pub(super) fn formulas(mut terms: &[Term]) -> impl Iterator<Item = &[Term]> {
    std::iter::from_fn(move || {
        let operands = if let Term::Join { len, .. } = terms.first()? { *len as usize } else { 0 };
        terms.split_off(..=operands)
    })
}

fn write_automaton(index: u32, state: StateId, negated: bool, out: &mut Vec<Term>) -> Written {
    match state {
        REJECTS_ALL => Written::Constant(negated),
        ACCEPTS_ALL => Written::Constant(!negated),
        _ => {
            out.push(Term::Automaton { index, state, negated });
            Written::Terms
        }
    }
}

/// Writes each operand with `write`, and leaves out whatever no longer matters.
pub(super) fn write_join<T, E>(
    operator: Operator,
    operands: impl IntoIterator<Item = T>,
    out: &mut Vec<Term>,
    mut write: impl FnMut(T, &mut Vec<Term>) -> Result<Written, E>,
) -> Result<Written, E> {
    let (start, deciding) = (out.len(), Written::Constant(operator.deciding_value()));
    let mut count = 0;
    for operand in operands {
        let written = write(operand, out)?;
        if written == deciding {
            out.truncate(start);
            return Ok(deciding);
        }
        count += usize::from(written == Written::Terms);
    }
    if count > 1 {
        out.insert(start, Term::Join { operator, len: (out.len() - start) as u32 });
    }
    Ok(if count == 0 { Written::Constant(!operator.deciding_value()) } else { Written::Terms })
}
