//! Tests one resource against the filters of an entry, and says what each of them does.

use super::{AccessError, FilterOutcome, FilterResult, Resource};
use crate::model::{BuiltInType, FilterLists, Kind, TypeAccess};
use crate::pattern::{Language, Solver};
use crate::preview::Unanswerable;
use crate::text::{Listed, Quoted, Text};
use crate::visibility::{
    Attribute, Claim, Condition, ListMatch, ListPosition, ResourceType, Side, Test, Treatment, compared_as,
};

/// One resource, and the claim whose filters it is tested against.
pub(super) struct FilterRun<'a> {
    pub claim: Claim<'a>,
    pub resource_type: ResourceType<'a>,
    pub resource: &'a Resource,
    pub solver: &'a Solver<'a>,
}

impl FilterRun<'_> {
    /// Tests every filter, also after one that hides, so that one run shows everything there is to fix.
    ///
    /// With `has_every_attribute`, resources have the attributes that the guide gives them.
    pub(super) fn results(
        &self,
        entry: &TypeAccess,
        has_every_attribute: bool,
    ) -> Result<Vec<FilterResult>, AccessError> {
        let result = |mut condition: Condition<'_>| {
            if has_every_attribute && self.is_promised(condition) {
                condition.treatment = Treatment::Applied;
            }
            let (outcome, place, reason) = self.test(condition)?;
            let (filter, path) =
                (condition.attribute.to_string(), self.claim.filter_path(condition.attribute, place));
            Ok(FilterResult { filter, outcome, path, reason })
        };
        self.resource_type.conditions(entry).map(result).collect()
    }

    fn is_promised(&self, condition: Condition<'_>) -> bool {
        match (condition.attribute, self.resource_type) {
            _ if matches!(condition.test, Test::Lists(lists) if lists.is_empty()) => false,
            (Attribute::Namespace, resource_type) => {
                matches!(resource_type, ResourceType::BuiltIn(BuiltInType::Events))
            }
            (Attribute::Field(_), resource_type) => matches!(resource_type, ResourceType::Custom(_)),
            (Attribute::Name | Attribute::Label(_), _) => true,
        }
    }

    fn test(&self, condition: Condition<'_>) -> Result<(FilterOutcome, ListPosition, String), AccessError> {
        let Condition { attribute, test, treatment } = condition;
        let value = self.value(attribute);
        let has_no_namespace =
            attribute == Attribute::Namespace && matches!(value.as_deref(), Some("" | "*"));
        let plain = |outcome, reason: &str| Ok((outcome, None, reason.to_owned()));
        match (treatment, test) {
            (_, Test::Lists(lists)) if lists.is_empty() => {
                plain(FilterOutcome::Skipped, "both lists are empty")
            }
            (Treatment::Skipped, _) => {
                plain(FilterOutcome::Skipped, "ClusterPulse keeps no namespace for this type")
            }
            (Treatment::HidesAll, Test::Lists(_)) => {
                plain(FilterOutcome::Hides, "ClusterPulse keeps no name for this type")
            }
            (Treatment::HidesAll, Test::Equals(_)) => {
                plain(FilterOutcome::Hides, "ClusterPulse keeps labels only for nodes")
            }
            _ if has_no_namespace => plain(FilterOutcome::Skipped, "it has no namespace"),
            (Treatment::AppliedToEmptyText, Test::Lists(lists)) => {
                let (outcome, place, reason) = self.test_lists(attribute, lists, Some(""))?;
                let outcome = if outcome == FilterOutcome::Passes { FilterOutcome::Skipped } else { outcome };
                Ok((outcome, place, format!("this type has no such field, and {reason}")))
            }
            (_, Test::Lists(lists)) => self.test_lists(attribute, lists, value.as_deref()),
            (_, Test::Equals(wanted)) => Ok(match value.as_deref() {
                None => (FilterOutcome::Undecided, None, format!("must be {}", Quoted(wanted))),
                Some(value) if value == wanted => {
                    (FilterOutcome::Passes, None, format!("it is {}", Quoted(value)))
                }
                Some(value) => {
                    (FilterOutcome::Hides, None, format!("{} is not {}", Quoted(value), Quoted(wanted)))
                }
            }),
        }
    }

    /// The text that ClusterPulse compares, if the query gives it.
    fn value(&self, attribute: Attribute<'_>) -> Option<Text> {
        match attribute {
            Attribute::Namespace => self.resource.namespace.clone(),
            Attribute::Name => self.resource.name.clone(),
            Attribute::Label(key) => self.resource.labels.get(key).cloned(),
            Attribute::Field(name) => {
                compared_as(self.resource_type.field_type(name)?, self.resource.fields.get(name)?)
            }
        }
    }

    fn test_lists(
        &self,
        attribute: Attribute<'_>,
        lists: &FilterLists,
        value: Option<&str>,
    ) -> Result<(FilterOutcome, ListPosition, String), AccessError> {
        let denied = self.first_match(attribute, Side::Denied, &lists.denied, value)?;
        let allowed = self.first_match(attribute, Side::Allowed, &lists.allowed, value)?;
        let Some(value) = value.map(Quoted) else {
            let sides = [(Side::Allowed, &lists.allowed), (Side::Denied, &lists.denied)].into_iter();
            let written = sides.filter(|(_, entries)| !entries.is_empty());
            let shown = Vec::from_iter(written.map(|(side, entries)| format!("{side}: {}", listed(entries))));
            return Ok((FilterOutcome::Undecided, None, shown.join("; ")));
        };
        let found = ListMatch::of(lists, |side, index| {
            Some(index) == if side == Side::Denied { denied } else { allowed }
        });
        let by_entry = |side, entries: &[Text], index: usize| {
            let entry = Quoted(entries.get(index).map_or("", Text::as_str));
            ((side, Some(index)), format!("{value} is {side} by {entry}"))
        };
        let (place, reason) = match found {
            ListMatch::Denied(index) => by_entry(Side::Denied, &lists.denied, index),
            ListMatch::Allowed(index) => by_entry(Side::Allowed, &lists.allowed, index),
            ListMatch::NotDenied => ((Side::Denied, None), format!("{value} is not denied")),
            ListMatch::NotAllowed => {
                ((Side::Allowed, None), format!("{value} matches none of {}", listed(&lists.allowed)))
            }
        };
        Ok((if found.passes() { FilterOutcome::Passes } else { FilterOutcome::Hides }, Some(place), reason))
    }

    /// Parses every entry, even after a match, because ClusterPulse cannot load a policy with a broken one.
    fn first_match(
        &self,
        attribute: Attribute<'_>,
        side: Side,
        entries: &[Text],
        value: Option<&str>,
    ) -> Result<Option<usize>, AccessError> {
        let mut first = None;
        for (index, entry) in entries.iter().enumerate() {
            let matching = Language::filter_entries([entry]).map_err(|_| {
                let path = self.claim.filter_path(attribute, Some((side, Some(index)))).to_string();
                Unanswerable::invalid(Kind::MonitorAccessPolicy, self.claim.policy, path)
            })?;
            if let (None, Some(value)) = (first, value) {
                first = self.solver.contains(&matching, value)?.then_some(index);
            }
        }
        Ok(first)
    }
}

fn listed(entries: &[Text]) -> String {
    Listed::first(5, entries.iter().map(|entry| Quoted(entry))).to_string()
}
