//! Users' text: how it is held, how it is shown, and what it may have been meant as.

mod escape;
mod quote;
mod spelling;

pub use escape::{break_commands, escape_commands, escaped_json, prints};
pub use quote::{Key, Listed, Quoted};
pub use spelling::{Dictionary, Suggestion, within_edits};

/// A string that stays off the heap while short, as nearly every verb, name and label is.
pub type Text = compact_str::CompactString;
