//! Kubernetes' label selector.

use strum::{EnumString, IntoStaticStr, VariantNames};

use super::record::record;
use super::{Choice, Labels, List, Vocabulary};
use crate::text::Text;

/// Terms that an object's labels must all satisfy. With none, every object does.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct LabelSelector {
    /// Labels that must have exactly these values.
    pub match_labels: Labels,
    /// The other terms.
    pub match_expressions: List<Expression>,
}

record!(closed LabelSelector { "matchLabels" => match_labels, "matchExpressions" => match_expressions });

/// One of `matchExpressions`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Expression {
    /// The label.
    pub key: Text,
    /// How it is compared.
    pub operator: Choice<Operator>,
    /// What it is compared with.
    pub values: List<Text>,
}

record!(closed Expression { "key" => key (required), "operator" => operator (required), "values" => values });

/// How an [`Expression`] compares a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr, VariantNames)]
pub enum Operator {
    /// It has one of the values.
    In,
    /// It is absent, or has none of the values.
    NotIn,
    /// It is present.
    Exists,
    /// It is absent.
    DoesNotExist,
}

impl Vocabulary for Operator {}
