//! The strings that a thing can be called, or that a field can hold.

use std::sync::OnceLock;

use super::Regex;
use super::alphabet::Alphabet;
use super::determinize::determinize;
use super::dfa::Dfa;

/// The strings that count when languages are compared. Two patterns that differ only on names that no cluster
/// can have select the same clusters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Universe {
    /// A DNS subdomain as Kubernetes checks it: the name of a cluster or a node.
    Subdomain,
    /// A DNS label: the name of a namespace.
    Label,
    /// One line of text that is not empty: the name of any other resource.
    Line,
    /// Any text: the value of a field.
    Text,
}

impl Universe {
    /// Returns true if `text` is one of these strings.
    pub fn contains(self, text: &str) -> bool {
        text.len() <= self.max_len() && self.dfa().is_some_and(|dfa| dfa.matches(text))
    }

    pub(super) fn alphabet(self) -> Alphabet {
        match self {
            Self::Subdomain | Self::Label => Alphabet::Names,
            Self::Line | Self::Text => Alphabet::Bytes,
        }
    }

    pub(super) fn max_len(self) -> usize {
        match self {
            Self::Subdomain => 253,
            Self::Label => 63,
            Self::Line | Self::Text => usize::MAX,
        }
    }

    /// Checks everything but the length. It can read any byte.
    pub(super) fn dfa(self) -> Option<&'static Dfa> {
        static BUILT: [OnceLock<Option<Dfa>>; 4] = [const { OnceLock::new() }; 4];
        let source = match self {
            Self::Subdomain => r"^[a-z0-9]+((-+|\.)[a-z0-9]+)*$",
            Self::Label => "^[a-z0-9]+(-+[a-z0-9]+)*$",
            Self::Line => "^.+$",
            Self::Text => "^(?s:.)*$",
        };
        BUILT
            .get(self as usize)?
            .get_or_init(|| determinize(&Regex::parse(source).ok()?, Alphabet::Bytes).dfa)
            .as_ref()
    }
}
