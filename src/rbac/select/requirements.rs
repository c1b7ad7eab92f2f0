//! What a selector means, whatever the order and the spelling of its terms.

use std::collections::{BTreeMap, BTreeSet};

use super::terms;
use crate::budget::weight;
use crate::model::{LabelSelector, Operator};

/// What a selector requires of each label that it mentions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Requirements<'a>(BTreeMap<&'a str, Requirement<'a>>);

/// What one label may be. The default allows anything.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Requirement<'a> {
    must_exist: bool,
    /// The only values that it may have.
    only: Option<BTreeSet<&'a str>>,
    /// The values that it may not have. This is empty if `only` is given.
    except: BTreeSet<&'a str>,
}

impl<'a> Requirements<'a> {
    pub(crate) fn of(selector: &'a LabelSelector) -> Self {
        let mut labels = BTreeMap::<_, Requirement<'a>>::new();
        for term in terms(selector) {
            let (label, values) =
                (labels.entry(term.key).or_default(), term.values.iter().map(|it| it.as_str()));
            label.must_exist |= term.requires_label();
            match term.operator {
                Operator::In => {
                    let is_allowed =
                        |value: &&str| label.only.as_ref().is_none_or(|only| only.contains(value));
                    label.only = Some(values.filter(is_allowed).collect());
                }
                Operator::NotIn => label.except.extend(values),
                Operator::DoesNotExist => label.only = Some(BTreeSet::new()),
                Operator::Exists => {}
            }
        }
        for label in labels.values_mut() {
            if let Some(only) = &mut label.only {
                *only = &*only - &std::mem::take(&mut label.except);
            }
        }
        Self(labels)
    }

    /// Returns true if every object that meets these requirements also meets `other`.
    pub(crate) fn imply(&self, other: &Self) -> bool {
        let anything = Requirement::default();
        other.0.iter().all(|(key, wanted)| self.0.get(key).unwrap_or(&anything).implies(wanted))
    }

    /// The steps that it takes to ask whether other requirements imply these.
    pub(crate) fn weight(&self) -> usize {
        const LOOKUP_COST: usize = 5;
        let texts =
            self.0.iter().flat_map(|(key, it)| it.only.iter().flatten().chain(&it.except).chain([key]));
        LOOKUP_COST * weight(texts)
    }
}

impl Requirement<'_> {
    fn implies(&self, other: &Self) -> bool {
        let values_fit = match (&self.only, &other.only) {
            (Some(mine), Some(theirs)) => mine.is_subset(theirs),
            (Some(mine), None) => other.except.iter().all(|value| !mine.contains(value)),
            (None, Some(_)) => false,
            (None, None) => other.except.is_subset(&self.except),
        };
        values_fit && (self.must_exist || !other.must_exist)
    }
}
