//! Holds one resource against the filters of an entry.

use super::types::Entry;
use super::{FilterCheck, Outcome, Resource};
use crate::budget::Budget;
use crate::model::{BuiltInType, FilterLists, Kind, SourceSpec};
use crate::pattern::Filter;
use crate::preview::{Unanswerable, spend};
use crate::text::{Key, Listed, Quoted, Text};

/// The type that is filtered, which settles what its resources have.
#[derive(Clone, Copy)]
pub(super) enum Subject<'a> {
    BuiltIn(BuiltInType),
    Custom(&'a SourceSpec),
}

/// Checks every filter, not just up to the first that hides, so that one run shows all there is to mend.
pub(super) fn check_filters(
    entry: Entry,
    subject: Subject,
    resource: &Resource,
    budget: &Budget,
) -> Result<Vec<FilterCheck>, Unanswerable> {
    let filters = &entry.access.filters;
    let (is_built_in, is_namespaced) = match subject {
        Subject::BuiltIn(built_in) => (true, built_in.is_namespaced()),
        Subject::Custom(source) => (false, !source.is_cluster_scoped()),
    };
    let named = |filter: String| Check { entry, filter, budget };
    let mut checks = Vec::new();
    if let Some(lists) = &filters.namespaces {
        let check = named("namespaces".into());
        checks.push(if is_namespaced && resource.namespace.as_deref() != Some("") {
            check.lists(lists, resource.namespace.as_ref())?
        } else {
            check.ends(Outcome::Skipped, "", "it has no namespace")
        });
    }
    if let Some(lists) = &filters.names {
        checks.push(named("names".into()).lists(lists, resource.name.as_ref())?);
    }
    for (field, lists) in filters.fields.iter() {
        const NO_FIELDS: &str = "built-in types have no fields";
        let check = named(format!("fields{}", Key(field)));
        checks.push(match (is_built_in, lists.allowed.is_empty()) {
            (false, _) => check.lists(lists, resource.fields.get(field))?,
            (true, true) => check.ends(Outcome::Skipped, "", NO_FIELDS),
            (true, false) => check.ends(Outcome::Hides, ".allowed", NO_FIELDS),
        });
    }
    for (key, wanted) in filters.labels.iter() {
        let check = named(format!("labels{}", Key(key)));
        checks.push(match resource.labels.get(key) {
            _ if !is_built_in => check.ends(Outcome::Hides, "", "custom resources have no labels"),
            None => check.ends(Outcome::Undecided, "", format!("must be {}", Quoted(wanted))),
            Some(value) if value == wanted => {
                check.ends(Outcome::Passes, "", format!("it is {}", Quoted(value)))
            }
            Some(value) => {
                check.ends(Outcome::Hides, "", format!("{} is not {}", Quoted(value), Quoted(wanted)))
            }
        });
    }
    Ok(checks)
}

/// One filter, on its way to an outcome.
struct Check<'a> {
    entry: Entry<'a>,
    filter: String,
    budget: &'a Budget,
}

impl Check<'_> {
    fn lists(self, lists: &FilterLists, value: Option<&Text>) -> Result<FilterCheck, Unanswerable> {
        if lists.allowed.is_empty() && lists.denied.is_empty() {
            return Ok(self.ends(Outcome::Skipped, "", "both lists are empty"));
        }
        let denied = self.first_match("denied", &lists.denied, value)?;
        let allowed = self.first_match("allowed", &lists.allowed, value)?;
        let Some(value) = value.map(|value| Quoted(value)) else {
            let shown = [("allowed", &lists.allowed), ("denied", &lists.denied)]
                .into_iter()
                .filter(|(_, entries)| !entries.is_empty())
                .map(|(list, entries)| format!("{list}: {}", listed(entries)));
            return Ok(self.ends(Outcome::Undecided, "", Vec::from_iter(shown).join("; ")));
        };
        Ok(match (denied, allowed) {
            (Some((place, entry)), _) => {
                self.ends(Outcome::Hides, &place, format!("{value} is denied by {entry}"))
            }
            (_, Some((place, entry))) => {
                self.ends(Outcome::Passes, &place, format!("{value} is allowed by {entry}"))
            }
            _ if lists.allowed.is_empty() => {
                self.ends(Outcome::Passes, ".denied", format!("{value} is not denied"))
            }
            _ => self.ends(
                Outcome::Hides,
                ".allowed",
                format!("{value} matches none of {}", listed(&lists.allowed)),
            ),
        })
    }

    /// Compiles every entry even so: ClusterPulse cannot load a policy in which one does not compile.
    fn first_match<'e>(
        &self,
        list: &str,
        entries: &'e [Text],
        value: Option<&Text>,
    ) -> Result<Option<(String, Quoted<'e>)>, Unanswerable> {
        let mut first = None;
        for (index, entry) in entries.iter().enumerate() {
            let place = || format!(".{list}[{index}]");
            let filter = Filter::parse(entry).map_err(|_| {
                Unanswerable::invalid(Kind::MonitorAccessPolicy, self.entry.policy(), self.path(&place()))
            })?;
            if let (None, Some(value)) = (&first, value) {
                spend(self.budget, filter.setup_cost().saturating_add(filter.cost(value.len())))?;
                first = filter.matches(value).then(|| (place(), Quoted(entry)));
            }
        }
        Ok(first)
    }

    fn path(&self, place: &str) -> String {
        format!("{}.filters.{}{place}", self.entry.path(), self.filter)
    }

    fn ends(self, outcome: Outcome, place: &str, reason: impl Into<String>) -> FilterCheck {
        FilterCheck { path: self.path(place), filter: self.filter, outcome, reason: reason.into() }
    }
}

fn listed(entries: &[Text]) -> String {
    Listed::first(5, entries.iter().map(|entry| Quoted(entry))).to_string()
}
