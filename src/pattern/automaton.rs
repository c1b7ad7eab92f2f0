//! Translates a pattern for `regex-automata`, and runs it.

use regex_automata::nfa::thompson::pikevm::PikeVM;
use regex_automata::nfa::thompson::{Compiler, Config, NFA, WhichCaptures};
use regex_automata::{Anchored, Input};
use regex_syntax::hir::{Class, ClassUnicode, Hir, Repetition};

use super::SyntaxError;
use super::alphabet::{Alphabet, NAME_RANGES};
use super::class::members_of;
use super::parser::{self, Atom, Builder};
use super::scanner::Count;

/// Matches one text with a Pike VM. That engine is the quickest to build, and its worst case is easy to estimate.
#[derive(Clone, Debug)]
pub(super) struct Automaton(PikeVM);

impl Automaton {
    pub(super) fn build(source: &str) -> Option<Self> {
        PikeVM::new_from_nfa(nfa_of(source, Alphabet::Bytes)?).ok().map(Self)
    }

    pub(super) fn is_match(&self, text: &str) -> bool {
        self.0.is_match(&mut self.0.create_cache(), Input::new(text).anchored(Anchored::Yes))
    }
}

/// An NFA that, in an anchored search, finds the pattern anywhere in a text that is written in `alphabet`.
pub(super) fn nfa_of(source: &str, alphabet: Alphabet) -> Option<NFA> {
    let characters = match alphabet {
        Alphabet::Names => members_of(NAME_RANGES.map(|(first, last)| (first.into(), last.into())), false),
        Alphabet::Bytes => members_of([(0, char::MAX.into())], false),
    };
    // The engine's own search advances by bytes, and would find `\B` inside a character.
    let skipped = repetition(Hir::class(Class::Unicode(characters.clone())), Count { min: 0, max: None });
    let pattern = parser::parse(source, &mut Translator { characters }).ok()?.into_hir();
    Compiler::new()
        .configure(Config::new().utf8(false).which_captures(WhichCaptures::Implicit))
        .build_from_hir(&Hir::concat(vec![skipped, pattern]))
        .ok()
}

struct Translator {
    /// The characters that a text can hold. Every class is cut down to them.
    characters: ClassUnicode,
}

/// A list becomes a `Hir` only when it is complete, because `Hir` copies a list each time that it is extended.
enum Node {
    Single(Hir),
    Sequence(Vec<Hir>),
    Choice(Vec<Hir>),
}

impl Node {
    fn into_hir(self) -> Hir {
        match self {
            Self::Single(hir) => hir,
            Self::Sequence(items) => Hir::concat(items),
            Self::Choice(branches) => Hir::alternation(branches),
        }
    }
}

impl Builder for Translator {
    type Node = Node;

    fn atom(&mut self, atom: Atom) -> Result<Node, SyntaxError> {
        const NEWLINE: u32 = b'\n' as u32;

        let mut members = match atom {
            Atom::Empty => return Ok(Node::Single(Hir::empty())),
            Atom::Assertion(look) => return Ok(Node::Single(Hir::look(look))),
            Atom::Literal { code, any_case } => members_of([(code, code)], any_case),
            Atom::Dot { matches_newline: true } => self.characters.clone(),
            Atom::Dot { matches_newline: false } => {
                members_of([(0, NEWLINE - 1), (NEWLINE + 1, char::MAX.into())], false)
            }
            Atom::Class(class) => class.members(),
        };
        members.intersect(&self.characters);
        Ok(Node::Single(Hir::class(Class::Unicode(members))))
    }

    fn repeat(&mut self, node: Node, count: Count) -> Result<Node, SyntaxError> {
        Ok(Node::Single(repetition(node.into_hir(), count)))
    }

    fn capture(&mut self, node: Node) -> Result<Node, SyntaxError> {
        Ok(node)
    }

    fn sequence(&mut self, first: Node, second: Node) -> Result<Node, SyntaxError> {
        let mut items = if let Node::Sequence(items) = first { items } else { vec![first.into_hir()] };
        items.push(second.into_hir());
        Ok(Node::Sequence(items))
    }

    fn choice(&mut self, first: Node, second: Node) -> Result<Node, SyntaxError> {
        let mut branches = if let Node::Choice(branches) = first { branches } else { vec![first.into_hir()] };
        branches.push(second.into_hir());
        Ok(Node::Choice(branches))
    }
}

fn repetition(hir: Hir, Count { min, max }: Count) -> Hir {
    Hir::repetition(Repetition { min, max, greedy: false, sub: Box::new(hir) })
}
