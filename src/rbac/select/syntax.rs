//! The selectors that Kubernetes accepts, and how one is written in a request to it.

use itertools::Itertools;

use super::terms;
use crate::model::{LabelSelector, Operator, Path, labels};

/// Why Kubernetes would refuse a part of a selector. The message follows the text of that part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub(crate) enum SelectorError {
    #[strum(
        to_string = "is not a label key; use an optional DNS prefix and \"/\", then up to 63 letters, digits, \"-\", \"_\" and \".\""
    )]
    Key,
    #[strum(
        to_string = "is not a label value; use up to 63 letters, digits, \"-\", \"_\" and \".\", with a letter or digit at each end"
    )]
    Value,
    #[strum(to_string = "is not an operator; use In, NotIn, Exists or DoesNotExist")]
    Operator,
    #[strum(to_string = "needs values; list at least one")]
    MissingValues,
    #[strum(to_string = "takes no values; remove them")]
    UnwantedValues,
}

/// Calls `found` with each part of the selector at `path` that Kubernetes would refuse, and with its text.
pub(crate) fn selector_errors(
    path: Path<'_>,
    selector: &LabelSelector,
    mut found: impl FnMut(Path<'_>, &str, SelectorError),
) {
    let mut require = |holds: bool, path: Path<'_>, text: &str, error| {
        if !holds {
            found(path, text, error);
        }
    };
    let match_labels = path.field("matchLabels");
    for (key, value) in selector.match_labels.iter() {
        require(labels::is_key(key), match_labels.field(key), key, SelectorError::Key);
        require(labels::is_value(value), match_labels.field(key), value, SelectorError::Value);
    }
    for (index, expression) in selector.match_expressions.iter().enumerate() {
        let (path, values) = (path.entry("matchExpressions", index), &expression.values);
        require(labels::is_key(&expression.key), path.field("key"), &expression.key, SelectorError::Key);
        let (holds, field, error) = match expression.operator.known() {
            Some(Operator::In | Operator::NotIn) => {
                (!values.is_empty(), "values", SelectorError::MissingValues)
            }
            Some(Operator::Exists | Operator::DoesNotExist) => {
                (values.is_empty(), "values", SelectorError::UnwantedValues)
            }
            None => (false, "operator", SelectorError::Operator),
        };
        require(holds, path.field(field), expression.operator.as_str(), error);
        for (position, value) in values.iter().enumerate() {
            require(labels::is_value(value), path.entry("values", position), value, SelectorError::Value);
        }
    }
}

/// Returns true if Kubernetes accepts `selector`.
pub(crate) fn is_valid_selector(selector: &LabelSelector) -> bool {
    let mut is_valid = true;
    selector_errors(Path::OBJECT, selector, |_, _, _| is_valid = false);
    is_valid
}

/// A valid selector, written as the `labelSelector` parameter of a list request.
pub(crate) fn selector_query(selector: &LabelSelector) -> String {
    let mut written = terms(selector).map(|term| match term.operator {
        Operator::In => format!("{} in ({})", term.key, term.values.join(",")),
        Operator::NotIn => format!("{} notin ({})", term.key, term.values.join(",")),
        Operator::Exists => term.key.into(),
        Operator::DoesNotExist => format!("!{}", term.key),
    });
    written.join(",")
}
