//! Translates a pattern for `regex-automata`, and runs it.

use regex_automata::nfa::thompson::pikevm::PikeVM;
use regex_automata::nfa::thompson::{Compiler, Config, WhichCaptures};
use regex_automata::{Anchored, Input};
use regex_syntax::hir::{Class, Dot, Hir, Repetition};

use super::SyntaxError;
use super::class::members_of;
use super::parser::{self, Atom, Builder};
use super::scanner::Count;

/// A Pike VM: of the engines, the quickest to build and the only one whose worst case is easy to state.
#[derive(Clone, Debug)]
pub(super) struct Automaton(PikeVM);

impl Automaton {
    pub fn build(source: &str) -> Option<Self> {
        let pattern = parser::parse(source, &mut Translator).ok()?.into_hir();
        // The engine's own search advances by bytes, and would find `\B` inside a character.
        let skipped = repetition(Hir::dot(Dot::AnyChar), Count { min: 0, max: None });
        let nfa = Compiler::new()
            .configure(Config::new().utf8(false).which_captures(WhichCaptures::Implicit))
            .build_from_hir(&Hir::concat(vec![skipped, pattern]))
            .ok()?;
        PikeVM::new_from_nfa(nfa).ok().map(Self)
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.0.is_match(&mut self.0.create_cache(), Input::new(text).anchored(Anchored::Yes))
    }
}

struct Translator;

/// Lists stay open while they grow, since `Hir` copies a list each time it is extended.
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
        Ok(Node::Single(match atom {
            Atom::Empty => Hir::empty(),
            Atom::Literal { code, any_case } => {
                Hir::class(Class::Unicode(members_of([(code, code)], any_case)))
            }
            Atom::Dot { matches_newline: true } => Hir::dot(Dot::AnyChar),
            Atom::Dot { matches_newline: false } => Hir::dot(Dot::AnyCharExceptLF),
            Atom::Class(class) => Hir::class(Class::Unicode(class.members())),
            Atom::Assertion(look) => Hir::look(look),
        }))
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
