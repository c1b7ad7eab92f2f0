//! Patterns as ClusterPulse reads them: Go's regular expressions, and the wildcard filters built on them.
//!
//! Go and Rust disagree on which patterns are valid and on what they mean, so the syntax is parsed here. The
//! automata come from `regex-automata`.
//!
//! [`Regex`] and [`Filter`] match one text. A [`Language`] is the set of all the strings that a pattern matches,
//! and a [`Solver`] decides whether one language includes or overlaps another, with an example.
//!
//! ```text
//! source ─ parser ┬ measure      Go's limits, and what building and matching will cost
//!                 ├ prefix       the literal text that every match starts and ends with
//!                 └ automaton    the NFA, built on first use ─ determinize ─ dfa
//! language ─ formula ─ search    several DFAs, walked side by side
//! ```

mod alphabet;
mod automaton;
mod class;
mod determinize;
mod dfa;
mod error;
mod filter;
mod formula;
mod index;
mod language;
mod leaf;
mod measure;
mod parser;
mod prefix;
mod regex;
mod scanner;
mod search;
mod solver;
mod unicode;
mod universe;

pub use error::SyntaxError;
pub use filter::{Filter, is_wildcard};
pub use index::PrefixIndex;
pub use language::Language;
pub use regex::Regex;
pub use solver::{NameClass, Solver, Undecided};
pub use universe::Universe;
