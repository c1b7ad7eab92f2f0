//! Patterns as ClusterPulse reads them: Go's regular expressions, and the wildcard filters built on them.
//!
//! Go and Rust disagree on what is valid and on what it means, so the syntax is parsed here. Matching is
//! left to `regex-automata`.
//!
//! ```text
//! source ─ parser ┬ measure      Go's limits, and what matching will cost
//!                 └ automaton    built on the first match only
//! ```

mod automaton;
mod class;
mod error;
mod filter;
mod measure;
mod parser;
mod regex;
mod scanner;
mod unicode;

pub use error::SyntaxError;
pub use filter::{Filter, is_wildcard};
pub use regex::Regex;
