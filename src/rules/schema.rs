//! The errors that decoding found.

use std::ops::ControlFlow;

use super::{Check, Rule};
use crate::model::{JsonType, Kind, MAX_SCHEMA_ERRORS, MAX_VALUES, Mismatch, SchemaError};
use crate::text::{Listed, Quoted, Suggestion, within_edits};

/// Reports `errors`, and breaks if so little was read that other rules could not say anything true.
pub(super) fn check(kind: Kind, errors: &[SchemaError], check: &mut Check<'_>) -> ControlFlow<()> {
    for SchemaError { path, mismatch } in errors {
        match mismatch {
            Mismatch::WrongType { expected, found } => {
                let is_scalar = !matches!(found, JsonType::List | JsonType::Map | JsonType::Null);
                let is_unquoted = *expected == JsonType::String && is_scalar;
                let fix = if is_unquoted { "put it in quotes" } else { "correct or remove it" };
                let message = format_args!("must be {expected}, not {found}; {fix}");
                check.report(Rule::MalformedObject, path, message).about(found.into());
            }
            Mismatch::Missing => {
                check.report(Rule::MalformedObject, path, "is required; add it");
            }
            Mismatch::Unknown { key, known, .. } => {
                let near = known.iter().copied().find(|known| key.len() > 3 && within_edits(key, known, 2));
                let advice = format_args!("the fields here are {}", Listed::first(usize::MAX, *known));
                let message =
                    format_args!("{} is not a field of a {kind}{}", Quoted(key), Suggestion(near).or(advice));
                check.report(Rule::UnknownField, path, message);
            }
            Mismatch::Unreadable(cause) => {
                let message = format_args!("cannot be read as a {kind}: {cause}");
                check.report(Rule::MalformedObject, path, message).about(cause);
                return ControlFlow::Break(());
            }
            Mismatch::TooLarge => {
                let message = format_args!(
                    "holds more than {MAX_VALUES} values, or more than {MAX_SCHEMA_ERRORS} malformed or unknown \
                     fields; split it into several objects"
                );
                check.report(Rule::LimitExceeded, path, message);
                return ControlFlow::Break(());
            }
        }
    }
    ControlFlow::Continue(())
}
