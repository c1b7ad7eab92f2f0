//! An entry in the `allowed` or `denied` list of a ClusterPulse filter.

use wildmatch::WildMatch;

use super::{Regex, SyntaxError};

/// A longer entry is parsed as a regular expression, so that Go's limit on size is checked.
const MAX_PLAIN_LEN: usize = 1 << 20;
const STEPS_TO_START_WILDCARD: u64 = 2;
const WILDCARD_COMPARISONS_PER_STEP: u64 = 3;
const LITERAL_BYTES_PER_STEP: u64 = 64;

/// Returns true if ClusterPulse compiles this entry to a regular expression. Otherwise it compares it as it is.
pub fn is_wildcard(entry: &str) -> bool {
    entry.contains(['*', '?'])
}

/// The regular expression that ClusterPulse makes of a wildcard entry. It escapes only the dot, so all other
/// syntax keeps its meaning.
pub(super) fn expression_of(entry: &str) -> String {
    format!("^{}$", entry.replace('.', r"\.").replace('*', ".*").replace('?', "."))
}

/// A filter entry, compiled as ClusterPulse does it.
#[derive(Clone, Debug)]
pub struct Filter(Matcher);

#[derive(Clone, Debug)]
enum Matcher {
    Literal(Box<str>),
    /// An entry whose only special characters are `*` and `?`. It is always valid and needs no automaton.
    Plain {
        wildcard: WildMatch,
        len: usize,
        /// The most bytes that are compared again when a `*` has to take one more character.
        longest_retry: usize,
    },
    Regex(Regex),
}

impl Filter {
    /// Fails on a wildcard entry that would crash ClusterPulse's compiler.
    pub fn parse(entry: &str) -> Result<Self, SyntaxError> {
        let is_special = |byte: u8| b"\\+()[{|^$\n".contains(&byte);
        Ok(Self(if !is_wildcard(entry) {
            Matcher::Literal(entry.into())
        } else if entry.len() <= MAX_PLAIN_LEN && !entry.bytes().any(is_special) {
            let longest_retry = entry.split('*').skip(1).map(str::len).max().unwrap_or(0);
            Matcher::Plain { wildcard: WildMatch::new(entry), len: entry.len(), longest_retry }
        } else {
            Matcher::Regex(Regex::parse(&expression_of(entry))?)
        }))
    }

    /// Returns true if it matches `text`. Check the cost first, as for [`Regex::is_match`].
    pub fn matches(&self, text: &str) -> bool {
        match &self.0 {
            Matcher::Literal(literal) => **literal == *text,
            // Both wildcards become Go's dot, which stops at a newline.
            Matcher::Plain { wildcard, .. } => wildcard.matches(text) && !text.contains('\n'),
            Matcher::Regex(regex) => regex.is_match(text),
        }
    }

    /// An upper estimate of one match against `text_len` bytes, in steps of about 10 ns.
    pub fn cost(&self, text_len: usize) -> u64 {
        match &self.0 {
            Matcher::Literal(literal) => 1 + literal.len().min(text_len) as u64 / LITERAL_BYTES_PER_STEP,
            Matcher::Plain { len, longest_retry, .. } => {
                let compared = text_len.saturating_mul(text_len.min(*longest_retry) + 1).saturating_add(*len);
                STEPS_TO_START_WILDCARD + compared as u64 / WILDCARD_COMPARISONS_PER_STEP
            }
            Matcher::Regex(regex) => regex.cost(text_len),
        }
    }

    /// An upper estimate of the extra steps that the first match takes.
    pub fn setup_cost(&self) -> u64 {
        match &self.0 {
            Matcher::Literal(_) | Matcher::Plain { .. } => 0,
            Matcher::Regex(regex) => regex.setup_cost(),
        }
    }
}
