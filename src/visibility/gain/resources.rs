//! The resources that a claim shows, and how two such sets differ.

use std::collections::BTreeMap;

use super::{Cause, Target, values};
use crate::model::SourceSpec;
use crate::pattern::{Language, Solver};
use crate::visibility::{AggregationMatch, Attribute, Claim, ResourceType, Shown, Topic, Treatment};

const STEPS_TO_COPY_CONDITION: usize = 10;

/// The value of each attribute that some filter looks at.
pub(super) type Sample<'a> = BTreeMap<Attribute<'a>, String>;

/// The resources whose attributes are each in a language. With no conditions, that is every resource.
#[derive(Clone, Default)]
pub(super) struct Resources<'a>(BTreeMap<Attribute<'a>, (ResourceType<'a>, Language)>);

/// A target as one side of a change defines it.
#[derive(Clone, Copy)]
pub(super) struct Definition<'a> {
    pub target: &'a Target,
    /// The MetricSource of a custom type.
    pub source: Option<&'a SourceSpec>,
    /// Whether a custom type without a MetricSource is taken to exist, since one can be added at any time.
    pub assumes_source: bool,
}

impl<'a> Definition<'a> {
    /// What `claim` shows of the target, or `None` if it plainly shows nothing.
    pub(super) fn shown_by(
        self,
        claim: Claim<'a>,
        solver: &Solver<'_>,
    ) -> Result<Option<Resources<'a>>, Cause> {
        let entry = match claim.shown() {
            Shown::Nothing => return Ok(None),
            Shown::Everything => return Ok(Some(Resources::default())),
            Shown::Through(entry) => entry,
        };
        let resource_type = match (self.target, self.target.topic()) {
            (Target::Aggregation { name, .. }, _) => {
                let exists = self.source.is_some_and(|source| source.aggregations().any(|it| it == name));
                let is_shown = exists && AggregationMatch::of(&entry.aggregations, name).passes();
                return Ok(is_shown.then(Resources::default));
            }
            (_, Topic::BuiltIn(built_in)) => ResourceType::BuiltIn(built_in),
            _ if self.source.is_some() || self.assumes_source => ResourceType::Custom(self.source),
            _ => return Ok(None),
        };
        let mut shown = Resources::default();
        for condition in resource_type.conditions(entry) {
            solver.spend(STEPS_TO_COPY_CONDITION)?;
            let invalid = |_| Cause::InvalidFilter(claim.policy.name().into());
            let mut passing = condition.passing(solver)?.map_err(invalid)?;
            if condition.treatment == Treatment::Applied {
                if condition.attribute == Attribute::Namespace && values::may_lack_namespace(resource_type) {
                    passing = Language::union([passing, Language::literals([""])]);
                }
                shown.restrict(condition.attribute, resource_type, passing);
            } else if !solver.contains(&passing, "")? {
                return Ok(None);
            }
        }
        Ok(Some(shown))
    }
}

/// Returns true if `claim` shows a resource or an aggregation of a type that `than` hides. A custom type without
/// a `source` is taken to exist.
pub fn shows_more(
    claim: Claim<'_>,
    than: Claim<'_>,
    type_name: &str,
    source: Option<&SourceSpec>,
    solver: &Solver<'_>,
) -> Result<bool, Cause> {
    for target in Target::of_type(type_name, source) {
        let definition = Definition { target: &target, source, assumes_source: true };
        let Some(shown) = definition.shown_by(claim, solver)? else { continue };
        let other = definition.shown_by(than, solver)?;
        if shown.example_outside(other.as_ref().as_slice(), solver)?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

impl<'a> Resources<'a> {
    /// One of these resources that is in none of `others`.
    pub(super) fn example_outside(
        &self,
        others: &[&Self],
        solver: &Solver<'_>,
    ) -> Result<Option<Sample<'a>>, Cause> {
        if others.iter().any(|other| other.0.is_empty()) {
            return Ok(None);
        }
        let mut start = self.clone();
        for (attribute, (resource_type, _)) in others.iter().flat_map(|other| &other.0) {
            start.restrict(*attribute, *resource_type, Language::everything());
        }
        // If one of the others has the sample, then any answer must fail one of that set's conditions.
        let mut candidates = vec![start];
        while let Some(mut candidate) = candidates.pop() {
            let Some(sample) = candidate.sample(solver)? else { continue };
            let Some(other) = Self::first_with(others, &sample, solver)? else { return Ok(Some(sample)) };
            for (attribute, (resource_type, passing)) in &other.0 {
                solver.spend(STEPS_TO_COPY_CONDITION * candidate.0.len())?;
                candidates.push_mut(candidate.clone()).restrict(
                    *attribute,
                    *resource_type,
                    passing.complement(),
                );
                candidate.restrict(*attribute, *resource_type, passing.clone());
            }
        }
        Ok(None)
    }

    /// Returns true if all of `other` is among these.
    pub(super) fn includes(&self, other: &Self, solver: &Solver<'_>) -> Result<bool, Cause> {
        Ok(other.example_outside(&[self], solver)?.is_none())
    }

    fn restrict(&mut self, attribute: Attribute<'a>, resource_type: ResourceType<'a>, passing: Language) {
        let (_, language) =
            self.0.entry(attribute).or_insert_with(|| (resource_type, Language::everything()));
        *language = Language::intersection([language.clone(), passing]);
    }

    fn sample(&self, solver: &Solver<'_>) -> Result<Option<Sample<'a>>, Cause> {
        let mut sample = Sample::new();
        for (attribute, (resource_type, language)) in &self.0 {
            let Some(value) = values::example(*resource_type, *attribute, language, solver)? else {
                return Ok(None);
            };
            sample.insert(*attribute, value);
        }
        Ok(Some(sample))
    }

    fn first_with<'s>(
        sets: &[&'s Self],
        sample: &Sample<'a>,
        solver: &Solver<'_>,
    ) -> Result<Option<&'s Self>, Cause> {
        'sets: for set in sets {
            for (attribute, (_, passing)) in &set.0 {
                if !solver.contains(passing, sample.get(attribute).map_or("", String::as_str))? {
                    continue 'sets;
                }
            }
            return Ok(Some(set));
        }
        Ok(None)
    }
}
