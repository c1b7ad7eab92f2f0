//! The values that an attribute of a real resource can have.

use std::sync::LazyLock;

use crate::model::{BuiltInType, FieldType};
use crate::pattern::{Language, Solver, SyntaxError, Undecided, Universe};
use crate::visibility::{Attribute, ResourceType, compared_as};

/// The pattern for numbers also matches a few texts that Go never prints, such as `1e+999`. This many of those
/// are passed over before the search gives up.
const MAX_UNPRINTED_NUMBERS: usize = 30;

type Shape = LazyLock<Result<Language, SyntaxError>>;

static LABEL_VALUE: Shape = LazyLock::new(|| Language::regex(r"^([[:alnum:]]([-.\w]*[[:alnum:]])?)?$"));
static BOOLEAN: Shape = LazyLock::new(|| Ok(Language::literals(["", "true", "false"])));
static WHOLE_NUMBER: Shape =
    LazyLock::new(|| Language::regex(r"^(|0|-?[1-9](\d{0,5}|(\.\d*[1-9])?e\+(0[6-9]|[1-9]\d\d?)))$"));
static NUMBER: Shape = LazyLock::new(|| {
    Language::regex(
        r"^(|-?(0|[1-9]\d{0,5})(\.\d*[1-9])?|-?[1-9](\.\d*[1-9])?e(-05|[-+](0[6-9]|[1-9]\d\d?)))$",
    )
});

/// Returns true if some resources of the type have no namespace, and so pass every filter on it.
pub(super) fn may_lack_namespace(resource_type: ResourceType<'_>) -> bool {
    matches!(resource_type, ResourceType::BuiltIn(BuiltInType::Operators))
}

/// A value in `language` that `attribute` can have in a resource of this type.
pub(super) fn example(
    resource_type: ResourceType<'_>,
    attribute: Attribute<'_>,
    language: &Language,
    solver: &Solver<'_>,
) -> Result<Option<String>, Undecided> {
    let field_type = match attribute {
        Attribute::Namespace | Attribute::Name => {
            let found = solver.example(resource_type.universe(attribute), language)?;
            let may_be_empty = attribute == Attribute::Namespace && may_lack_namespace(resource_type);
            if found.is_none() && may_be_empty && solver.contains(language, "")? {
                return Ok(Some(String::new()));
            }
            return Ok(found);
        }
        Attribute::Label(_) => return text_in(&shaped(&LABEL_VALUE, language)?, solver),
        Attribute::Field(name) => resource_type.field_type(name).unwrap_or(FieldType::String),
    };
    let mut language = match field_type {
        FieldType::String | FieldType::Timestamp => language.clone(),
        FieldType::Boolean => shaped(&BOOLEAN, language)?,
        FieldType::Integer | FieldType::ArrayLength | FieldType::Quantity => shaped(&WHOLE_NUMBER, language)?,
        FieldType::Float => shaped(&NUMBER, language)?,
    };
    for _ in 0..MAX_UNPRINTED_NUMBERS {
        match text_in(&language, solver)? {
            Some(text) if compared_as(field_type, &text).is_none_or(|printed| printed != text) => {
                language = language.minus(&Language::literals([text]));
            }
            found => return Ok(found),
        }
    }
    Err(Undecided)
}

fn shaped(shape: &Shape, language: &Language) -> Result<Language, Undecided> {
    Ok(Language::intersection([shape.as_ref().map_err(|_| Undecided)?.clone(), language.clone()]))
}

/// Any text counts, but one that is not empty makes a better example.
fn text_in(language: &Language, solver: &Solver<'_>) -> Result<Option<String>, Undecided> {
    let found = solver.example(Universe::Text, language)?;
    if found.as_deref() == Some("") {
        Ok(solver.example(Universe::Line, language)?.or(found))
    } else {
        Ok(found)
    }
}
