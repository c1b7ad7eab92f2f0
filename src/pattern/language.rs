//! Sets of strings, made from patterns and names with union, intersection and complement.

use std::sync::{Arc, LazyLock};

use super::filter::expression_of;
use super::leaf::{Leaf, Source};
use super::prefix::{End, Opening, Prefixes};
use super::{Filter, Regex, SyntaxError, is_wildcard};

/// A set of strings. A [`Solver`](super::Solver) answers questions about it.
///
/// Making one only parses its patterns. Each is compiled when it is first needed, and the result is kept and
/// shared by all clones and by every language that is made from this one.
#[derive(Clone, Debug)]
pub struct Language(Arc<([Prefixes; 2], Node)>);

#[derive(Debug)]
pub(super) enum Node {
    Leaf(Leaf),
    Complement(Language),
    Join(Operator, Vec<Language>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Operator {
    Union,
    Intersection,
}

impl Operator {
    /// The value of one operand that decides the result, whatever the others are.
    pub(super) fn deciding_value(self) -> bool {
        self == Self::Union
    }

    /// The operator that takes this one's place when everything is negated.
    pub(super) fn dual(self) -> Self {
        match self {
            Self::Union => Self::Intersection,
            Self::Intersection => Self::Union,
        }
    }
}

impl Language {
    /// No string at all.
    pub fn nothing() -> Self {
        static NOTHING: LazyLock<Language> = LazyLock::new(|| {
            Language::new(End::BOTH.map(|_| Prefixes::none()), Node::Join(Operator::Union, Vec::new()))
        });
        NOTHING.clone()
    }

    /// Every string.
    pub fn everything() -> Self {
        static EVERYTHING: LazyLock<Language> = LazyLock::new(|| {
            Language::new(End::BOTH.map(|_| Prefixes::any()), Node::Join(Operator::Intersection, Vec::new()))
        });
        EVERYTHING.clone()
    }

    /// Exactly these strings.
    pub fn literals(words: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let mut words = Vec::<Box<str>>::from_iter(words.into_iter().map(|word| word.as_ref().into()));
        if words.is_empty() {
            return Self::nothing();
        }
        words.sort_unstable();
        words.dedup();
        let ends = End::BOTH.map(|end| Prefixes::of(words.iter().map(|word| end.of(word))));
        Self::leaf(ends, Source::Literals(words.into()))
    }

    /// The strings in which a Go regular expression finds a match.
    pub fn regex(source: &str) -> Result<Self, SyntaxError> {
        let (regex, opening) = (Regex::parse(source)?, Opening::of(source, End::Front));
        let ends = [opening.prefixes(), Opening::of(source, End::Back).prefixes()];
        let source =
            opening.whole_prefix().map_or(Source::Regex(regex), |prefix| Source::Prefix(prefix.into()));
        Ok(Self::leaf(ends, source))
    }

    /// The strings that match any entry in the `allowed` or `denied` list of a ClusterPulse filter.
    pub fn filter_entries(entries: impl IntoIterator<Item: AsRef<str>>) -> Result<Self, SyntaxError> {
        let (wildcards, literals): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|entry| is_wildcard(entry.as_ref()));
        let mut parts = vec![Self::literals(literals)];
        for entry in &wildcards {
            let expression = expression_of(entry.as_ref());
            let source = Source::Wildcard(Filter::parse(entry.as_ref())?.into(), Regex::parse(&expression)?);
            parts.push(Self::leaf(End::BOTH.map(|end| Opening::of(&expression, end).prefixes()), source));
        }
        Ok(Self::union(parts))
    }

    /// The strings that are in at least one of `parts`.
    pub fn union(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(Operator::Union, parts)
    }

    /// The strings that are in all of `parts`.
    pub fn intersection(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(Operator::Intersection, parts)
    }

    /// The strings that are not in this language.
    pub fn complement(&self) -> Self {
        match (self.node(), self.constant()) {
            (_, Some(value)) => Self::from_constant(!value),
            (Node::Complement(inner), _) => inner.clone(),
            _ => Self::new(End::BOTH.map(|_| Prefixes::any()), Node::Complement(self.clone())),
        }
    }

    /// The strings that are in this language and not in `other`.
    pub fn minus(&self, other: &Self) -> Self {
        Self::intersection([self.clone(), other.complement()])
    }

    /// Returns false only if the two have no string in common. It looks only at the literal text at both ends, and
    /// takes a few nanoseconds.
    pub fn may_meet(&self, other: &Self) -> bool {
        End::BOTH.into_iter().all(|end| self.at(end).may_meet(other.at(end)))
    }

    pub(super) fn prefixes(&self) -> &Prefixes {
        self.at(End::Front)
    }

    /// How its strings start when they are read from `end`.
    pub(super) fn at(&self, end: End) -> &Prefixes {
        let [front, back] = &self.0.0;
        if end == End::Front { front } else { back }
    }

    pub(super) fn node(&self) -> &Node {
        &self.0.1
    }

    fn new(ends: [Prefixes; 2], node: Node) -> Self {
        Self(Arc::new((ends, node)))
    }

    fn leaf(ends: [Prefixes; 2], source: Source) -> Self {
        Self::new(ends, Node::Leaf(Leaf::new(source)))
    }

    fn from_constant(value: bool) -> Self {
        if value { Self::everything() } else { Self::nothing() }
    }

    /// `Some(true)` for [`Self::everything`] and `Some(false)` for [`Self::nothing`].
    fn constant(&self) -> Option<bool> {
        match self.node() {
            Node::Join(operator, parts) if parts.is_empty() => Some(!operator.deciding_value()),
            _ => None,
        }
    }

    fn join(operator: Operator, parts: impl IntoIterator<Item = Self>) -> Self {
        let mut kept = Vec::new();
        for part in parts {
            match (part.constant(), part.node()) {
                (Some(value), _) if value == operator.deciding_value() => return part,
                // Without this, a language that is extended in a loop would nest deeper than the stack.
                (_, Node::Join(inner, parts)) if *inner == operator => kept.extend_from_slice(parts),
                _ => kept.push(part),
            }
        }
        if kept.len() <= 1 {
            return kept.pop().unwrap_or_else(|| Self::from_constant(!operator.deciding_value()));
        }
        let ends = End::BOTH.map(|end| {
            let each = kept.iter().map(|part| part.at(end));
            match operator {
                Operator::Union => Prefixes::of(each.flat_map(Prefixes::iter)),
                Operator::Intersection => {
                    each.max_by_key(|it| it.precision()).map_or_else(Prefixes::any, Clone::clone)
                }
            }
        });
        Self::new(ends, Node::Join(operator, kept))
    }
}
