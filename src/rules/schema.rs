//! The faults that decoding found.

use std::fmt::{self, Display};
use std::ops::ControlFlow;

use super::{Check, Rule};
use crate::model::{JsonType, Kind, MAX_SCHEMA_ERRORS, MAX_VALUES, Mismatch, SchemaError};
use crate::text::{Listed, Quoted, Suggestion, within_edits};

/// Reports `faults`, and breaks if too little was read for other rules to say anything true.
pub fn check(kind: Kind, schema_errors: &[SchemaError], check: &mut Check<'_>) -> ControlFlow<()> {
    for SchemaError { path, mismatch } in schema_errors {
        let text = path.to_string();
        let field = without_positions(&text);
        match mismatch {
            Mismatch::WrongType { expected, found } => {
                let is_unquoted = *expected == JsonType::String
                    && !matches!(found, JsonType::List | JsonType::Map | JsonType::Null);
                let fix = if is_unquoted { "put it in quotes" } else { "correct or remove it" };
                let message = format_args!("must be {expected}, not {found}; {fix}");
                check
                    .report(Rule::MalformedObject, path, message)
                    .identified_by(format_args!("{field} {found}"));
            }
            Mismatch::Missing => {
                check.report(Rule::MalformedObject, path, "is required; add it").identified_by(field);
            }
            Mismatch::Unknown { key, known, .. } => {
                let near = known.iter().copied().find(|known| key.len() > 3 && within_edits(key, known, 2));
                let advice = format_args!("the fields here are {}", Listed::first(usize::MAX, *known));
                let message =
                    format_args!("{} is not a field of a {kind}{}", Quoted(key), Suggestion(near).or(advice));
                check.report(Rule::UnknownField, path, message).identified_by(field);
            }
            Mismatch::Unreadable(cause) => {
                check.report(
                    Rule::MalformedObject,
                    path,
                    format_args!("cannot be read as a {kind}: {cause}"),
                );
                return ControlFlow::Break(());
            }
            Mismatch::TooLarge => {
                let message = format_args!(
                    "holds more than {MAX_VALUES} values, or more than {MAX_SCHEMA_ERRORS} malformed or unknown fields; \
                     split it into several objects"
                );
                check.report(Rule::LimitExceeded, path, message);
                return ControlFlow::Break(());
            }
        }
    }
    ControlFlow::Continue(())
}

/// `spec.rules[].verbs` for `spec.rules[3].verbs`.
fn without_positions(path: &str) -> impl Display {
    fmt::from_fn(move |out| {
        let mut steps = path.split_inclusive('[');
        steps.try_for_each(|step| out.write_str(step.trim_start_matches(|next: char| next.is_ascii_digit())))
    })
}
