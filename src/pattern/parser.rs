//! Go's grammar. A pattern is read once, without recursion, and handed to a [`Builder`] from the leaves up.

use std::mem;

use regex_syntax::hir::Look;

use super::SyntaxError;
use super::class::{Class, ClassReader};
use super::scanner::{CodePoint, Count, MAX_REPEAT, Scanner};

/// An expression with no smaller ones in it.
pub(super) enum Atom {
    Empty,
    Literal { code: CodePoint, any_case: bool },
    Dot { matches_newline: bool },
    Class(Class),
    Assertion(Look),
}

/// Receives the parts of a pattern. It is not told about group names or non-greedy repeats, because they never
/// change whether a text matches.
pub(super) trait Builder {
    type Node;

    fn atom(&mut self, atom: Atom) -> Result<Self::Node, SyntaxError>;
    fn repeat(&mut self, node: Self::Node, count: Count) -> Result<Self::Node, SyntaxError>;
    fn capture(&mut self, node: Self::Node) -> Result<Self::Node, SyntaxError>;
    fn sequence(&mut self, first: Self::Node, second: Self::Node) -> Result<Self::Node, SyntaxError>;
    fn choice(&mut self, first: Self::Node, second: Self::Node) -> Result<Self::Node, SyntaxError>;
}

pub(super) fn parse<B: Builder>(source: &str, builder: &mut B) -> Result<B::Node, SyntaxError> {
    let mut parser = Parser {
        scanner: Scanner { rest: source },
        classes: ClassReader::new(),
        builder,
        nodes: Vec::new(),
        group: Group::default(),
        enclosing: Vec::new(),
    };
    let mut after_repeat = false;
    while let Some(next) = parser.scanner.take() {
        let count = parser.count(next);
        match count {
            Some(_) if after_repeat => return Err(SyntaxError::DoubleRepeat),
            Some(count) => parser.repeat(count)?,
            None => parser.item(next)?,
        }
        after_repeat = count.is_some();
    }
    if !parser.enclosing.is_empty() {
        return Err(SyntaxError::UnclosedGroup);
    }
    parser.end_branch()?;
    parser.pop()
}

#[derive(Clone, Copy, Default)]
struct Flags {
    any_case: bool,
    multiline: bool,
    dot_matches_newline: bool,
}

/// An open group, or the pattern itself. It is small because Go puts no limit on nesting `(?:`.
#[derive(Default)]
struct Group {
    flags: Flags,
    captures: bool,
    /// Whether the stack holds a node for the branches that have already ended.
    has_branches: bool,
    /// How many nodes the current branch has on the stack: one for its last item, to which a repeat may still
    /// apply, and one for everything before that.
    pending: u8,
}

struct Parser<'a, B: Builder> {
    scanner: Scanner<'a>,
    classes: ClassReader,
    builder: &'a mut B,
    nodes: Vec<B::Node>,
    group: Group,
    enclosing: Vec<Group>,
}

impl<B: Builder> Parser<'_, B> {
    fn count(&mut self, next: char) -> Option<Count> {
        match next {
            '*' => Some(Count { min: 0, max: None }),
            '+' => Some(Count { min: 1, max: None }),
            '?' => Some(Count { min: 0, max: Some(1) }),
            '{' => self.scanner.count(),
            _ => None,
        }
    }

    fn repeat(&mut self, count: Count) -> Result<(), SyntaxError> {
        if !(count.min..=MAX_REPEAT).contains(&count.max.unwrap_or(count.min)) {
            return Err(SyntaxError::InvalidRepeatCount);
        }
        if self.group.pending == 0 {
            return Err(SyntaxError::NothingToRepeat);
        }
        self.scanner.eat("?");
        let node = self.pop()?;
        self.nodes.push(self.builder.repeat(node, count)?);
        Ok(())
    }

    fn item(&mut self, next: char) -> Result<(), SyntaxError> {
        let Flags { any_case, multiline, dot_matches_newline } = self.group.flags;
        match next {
            '(' => self.open_group(),
            ')' => self.close_group(),
            '|' => self.end_branch(),
            '\\' => self.escape(),
            '^' => self.atom(Atom::Assertion(if multiline { Look::StartLF } else { Look::Start })),
            '$' => self.atom(Atom::Assertion(if multiline { Look::EndLF } else { Look::End })),
            '.' => self.atom(Atom::Dot { matches_newline: dot_matches_newline }),
            '[' => {
                let class = self.classes.bracketed(&mut self.scanner, any_case)?;
                self.atom(Atom::Class(class))
            }
            literal => self.atom(Atom::Literal { code: literal.into(), any_case }),
        }
    }

    fn escape(&mut self) -> Result<(), SyntaxError> {
        const ASSERTIONS: [(&str, Look); 4] =
            [("A", Look::Start), ("z", Look::End), ("b", Look::WordAscii), ("B", Look::WordAsciiNegate)];

        let any_case = self.group.flags.any_case;
        if self.scanner.eat("Q") {
            let quoted = self.scanner.until(r"\E").unwrap_or_else(|| mem::take(&mut self.scanner.rest));
            return quoted
                .chars()
                .try_for_each(|next| self.atom(Atom::Literal { code: next.into(), any_case }));
        }
        let atom = if let Some((_, look)) = ASSERTIONS.iter().find(|(letter, _)| self.scanner.eat(letter)) {
            Atom::Assertion(*look)
        } else if let Some(class) = Class::escaped(&mut self.scanner, any_case)? {
            Atom::Class(class)
        } else {
            Atom::Literal { code: self.scanner.escape()?, any_case }
        };
        self.atom(atom)
    }

    fn open_group(&mut self) -> Result<(), SyntaxError> {
        let mut inner = Group { flags: self.group.flags, captures: true, ..Group::default() };
        if self.scanner.rest.starts_with("?<=") || self.scanner.rest.starts_with("?<!") {
            return Err(SyntaxError::UnknownGroup);
        } else if self.scanner.eat("?P<") || self.scanner.eat("?<") {
            let name = self.scanner.until(">").unwrap_or_default();
            if name.is_empty() || !name.bytes().all(regex_syntax::is_word_byte) {
                return Err(SyntaxError::InvalidGroupName);
            }
        } else if self.scanner.eat("?") {
            inner = Group { flags: self.flags()?, ..Group::default() };
            if self.scanner.eat(")") {
                self.group.flags = inner.flags;
                return Ok(());
            }
            self.scanner.eat(":");
        }
        self.start_item()?;
        self.enclosing.push(mem::replace(&mut self.group, inner));
        Ok(())
    }

    /// Reads flags such as `im-s`, up to the `:` or `)` that must follow.
    fn flags(&mut self) -> Result<Flags, SyntaxError> {
        const ENDS: [char; 2] = [':', ')'];

        let mut flags = self.group.flags;
        let mut on = true;
        while !self.scanner.rest.starts_with(ENDS) {
            match self.scanner.take() {
                Some('i') => flags.any_case = on,
                Some('m') => flags.multiline = on,
                Some('s') => flags.dot_matches_newline = on,
                Some('U') => {}
                Some('-') if on && !self.scanner.rest.starts_with(ENDS) => on = false,
                _ => return Err(SyntaxError::UnknownGroup),
            }
        }
        Ok(flags)
    }

    fn close_group(&mut self) -> Result<(), SyntaxError> {
        let outer = self.enclosing.pop().ok_or(SyntaxError::UnopenedGroup)?;
        self.end_branch()?;
        if mem::replace(&mut self.group, outer).captures {
            let node = self.pop()?;
            self.nodes.push(self.builder.capture(node)?);
        }
        Ok(())
    }

    fn atom(&mut self, atom: Atom) -> Result<(), SyntaxError> {
        self.start_item()?;
        self.nodes.push(self.builder.atom(atom)?);
        Ok(())
    }

    fn start_item(&mut self) -> Result<(), SyntaxError> {
        if self.group.pending == 2 {
            return self.join(B::sequence);
        }
        self.group.pending += 1;
        Ok(())
    }

    fn end_branch(&mut self) -> Result<(), SyntaxError> {
        match mem::take(&mut self.group.pending) {
            0 => self.nodes.push(self.builder.atom(Atom::Empty)?),
            1 => {}
            _ => self.join(B::sequence)?,
        }
        if mem::replace(&mut self.group.has_branches, true) {
            self.join(B::choice)?;
        }
        Ok(())
    }

    fn join(
        &mut self,
        combine: impl FnOnce(&mut B, B::Node, B::Node) -> Result<B::Node, SyntaxError>,
    ) -> Result<(), SyntaxError> {
        let second = self.pop()?;
        let first = self.pop()?;
        self.nodes.push(combine(self.builder, first, second)?);
        Ok(())
    }

    /// `Group` counts the nodes on the stack, so the stack can be empty only for a repeat with nothing before it.
    fn pop(&mut self) -> Result<B::Node, SyntaxError> {
        self.nodes.pop().ok_or(SyntaxError::NothingToRepeat)
    }
}
