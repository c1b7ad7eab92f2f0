//! Users' text: how it is held, how it is shown, and what it may have been meant as.

mod escape;
mod quote;
mod spelling;

pub use escape::{break_commands, escape_commands, escaped_json, prints};
pub use quote::{Key, Listed, Quoted};
pub use spelling::{Dictionary, Suggestion, within_edits};

/// A string that stays off the heap while short, as nearly every verb, name and label is.
pub type Text = compact_str::CompactString;

/// The same as `==`, for places where one side is often `""`, as the core API group is.
///
/// An empty literal points at no memory, and on processors with AVX-512 glibc's `memcmp` is very slow for that.
pub(crate) fn is_same(left: &str, right: &str) -> bool {
    left.len() == right.len() && (left.is_empty() || left == right)
}
