//! Which entry of which policy decides on a type, and what it shows.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use strum::VariantNames;

use super::filters::{Subject, check_filters};
use super::note::Notes;
use super::policies::{Applicable, Match};
use super::{Aggregation, Decision, NoteKind, Outcome, Resource, TypeAnswer, Verdict};
use crate::budget::Budget;
use crate::model::{BuiltInType, Kind, MetricSource, Policy, SourceSpec, TypeAccess, Visibility};
use crate::preview::Unanswerable;
use crate::text::{Dictionary, Listed, Quoted, Text};

/// The types of one cluster, for one user.
pub(super) struct Types<'a> {
    applicable: &'a Applicable<'a>,
    cluster: &'a Decision,
    sources: BTreeMap<&'a str, &'a SourceSpec>,
    /// For each type, the first entry for it in each matching rule.
    entries: HashMap<&'a str, Vec<Entry<'a>>>,
    budget: &'a Budget,
}

/// One of a matching rule's `resources`.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    found: Match<'a>,
    index: usize,
    pub access: &'a TypeAccess,
}

impl<'a> Entry<'a> {
    fn all_of(found: Match<'a>) -> impl DoubleEndedIterator<Item = Self> {
        let types = found.rule.map_or(&[][..], |(_, rule)| &rule.resources.types);
        types.iter().enumerate().map(move |(index, access)| Self { found, index, access })
    }

    pub fn policy(self) -> &'a Policy {
        self.found.policy
    }

    pub fn path(self) -> String {
        format!("{}.resources[{}]", self.found.path(), self.index)
    }

    fn shows_none(self) -> bool {
        self.access.visibility.is(Visibility::None)
    }

    fn decides(self, verdict: Verdict, reason: impl Into<String>) -> Decision {
        Decision::by(self.policy(), self.path(), verdict, reason)
    }
}

impl<'a> Types<'a> {
    pub fn new(
        applicable: &'a Applicable<'a>,
        cluster: &'a Decision,
        sources: &[&'a MetricSource],
        budget: &'a Budget,
    ) -> Self {
        let mut entries = HashMap::<_, Vec<_>>::default();
        for found in &applicable.matches {
            let mut seen = HashSet::default();
            for entry in Entry::all_of(*found).filter(|entry| seen.insert(&entry.access.name)) {
                entries.entry(entry.access.name.as_str()).or_default().push(entry);
            }
        }
        let sources = sources.iter().filter_map(|source| Some((source.spec.type_name()?, &source.spec)));
        Self { applicable, cluster, sources: sources.collect(), entries, budget }
    }

    /// The built-in types, then those that MetricSources define.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let custom = self.sources.keys().filter(|name| !BuiltInType::VARIANTS.contains(name));
        BuiltInType::VARIANTS.iter().chain(custom).copied()
    }

    pub fn answer(
        &self,
        name: &str,
        resource: &Resource,
        notes: &mut Notes,
    ) -> Result<TypeAnswer, Unanswerable> {
        let first = self.applicable.matches.first().filter(|_| self.cluster.verdict != Verdict::Hidden);
        match (first, name.parse()) {
            (None, _) => Ok(unfiltered(name, self.cluster.clone())),
            (Some(first), Ok(built_in)) => self.built_in(*first, built_in, resource, notes),
            (Some(_), Err(_)) => self.custom(name, resource, notes),
        }
    }

    /// The rule that opened the cluster decides, by its last entry for the type.
    fn built_in(
        &self,
        first: Match<'a>,
        built_in: BuiltInType,
        resource: &Resource,
        notes: &mut Notes,
    ) -> Result<TypeAnswer, Unanswerable> {
        let name = <&str>::from(built_in);
        let entry_in = |found| Entry::all_of(found).rfind(|entry| entry.access.name == name);
        let entry = entry_in(first);
        let differs = |rival: &Match<'a>| entry_in(*rival).map(|it| it.access) != entry.map(|it| it.access);
        if let Some(rival) = self.applicable.rivals().find(differs) {
            first.note_tie(rival, notes);
        }
        let Some(entry) = entry else {
            let reason = "a built-in type is visible unless the rule lists it";
            return Ok(unfiltered(name, Decision::by(first.policy, first.path(), Verdict::Visible, reason)));
        };
        let answer = if entry.shows_none() {
            unfiltered(name, entry.decides(Verdict::Hidden, "visibility is none"))
        } else {
            self.filtered(entry, Subject::BuiltIn(built_in), resource)?
        };
        if built_in == BuiltInType::Pods && answer.decision.verdict != Verdict::Visible {
            notes.insert(NoteKind::PodsFilter.at(entry.policy(), &entry.path()));
        }
        Ok(answer)
    }

    /// The first policy that lists the type decides, but `visibility: none` passes on to later ones.
    fn custom(&self, name: &str, resource: &Resource, notes: &mut Notes) -> Result<TypeAnswer, Unanswerable> {
        let hidden = |decision| Ok(unfiltered(name, decision));
        let Some(source) = self.sources.get(name) else {
            let known = Dictionary::from_iter(self.names());
            let reason =
                format!("no MetricSource in the catalog has this resourceTypeName{}", known.nearest(name));
            return hidden(Decision::hidden_by_default(reason));
        };
        let entries = self.entries.get(name).map_or(&[][..], Vec::as_slice);
        let mut deciding =
            entries.iter().copied().filter(|entry| entry.found.denies() || !entry.shows_none());
        let Some(entry) = deciding.next() else {
            return hidden(match entries.first() {
                Some(entry) => {
                    entry.decides(Verdict::Hidden, "visibility is none, and no later policy grants it")
                }
                None => Decision::hidden_by_default("a custom type is hidden unless a policy lists it"),
            });
        };
        let differs =
            |rival: &Entry| rival.access != entry.access || rival.found.denies() != entry.found.denies();
        if let Some(rival) = deciding.find(|rival| entry.found.ties_with(rival.found) && differs(rival)) {
            entry.found.note_tie(rival.found, notes);
        }
        if let Some(refusal) = entry.found.refusal(notes) {
            return hidden(refusal);
        }
        Ok(TypeAnswer {
            aggregations: aggregations(entry, source, notes),
            recomputed: Some(source.recomputes_aggregations()),
            ..self.filtered(entry, Subject::Custom(source), resource)?
        })
    }

    fn filtered(
        &self,
        entry: Entry,
        subject: Subject,
        resource: &Resource,
    ) -> Result<TypeAnswer, Unanswerable> {
        if entry.access.visibility.known().is_none() {
            let path = format!("{}.visibility", entry.path());
            return Err(Unanswerable::invalid(Kind::MonitorAccessPolicy, entry.policy(), path));
        }
        let filters = check_filters(entry, subject, resource, self.budget)?;
        let with = |outcome| filters.iter().filter(move |check| check.outcome == outcome);
        let decision = if let Some(check) = with(Outcome::Hides).next() {
            Decision::by(entry.policy(), check.path.clone(), Verdict::Hidden, &check.reason)
        } else if with(Outcome::Undecided).next().is_some() {
            let undecided = Listed::first(5, with(Outcome::Undecided).map(|check| &check.filter));
            entry.decides(Verdict::Filtered, format!("it depends on {undecided}"))
        } else if with(Outcome::Passes).next().is_some() {
            entry.decides(Verdict::Visible, "it passes every filter")
        } else {
            entry.decides(Verdict::Visible, "it is listed, and no filter restricts it")
        };
        Ok(TypeAnswer { filters, ..unfiltered(&entry.access.name, decision) })
    }
}

fn unfiltered(name: &str, decision: Decision) -> TypeAnswer {
    TypeAnswer {
        name: name.into(),
        decision,
        filters: Vec::new(),
        aggregations: Vec::new(),
        recomputed: None,
    }
}

fn aggregations(entry: Entry, source: &SourceSpec, notes: &mut Notes) -> Vec<Aggregation> {
    let written = &entry.access.aggregations;
    let path = |list| format!("{}.aggregations.{list}", entry.path());
    let defined = HashSet::from_iter(source.aggregations());
    for (list, names) in [("include", &written.include), ("exclude", &written.exclude)] {
        for (index, name) in names.iter().enumerate().filter(|(_, name)| !defined.contains(name.as_str())) {
            let cause = format_args!("the MetricSource has no aggregation {}", Quoted(name));
            notes.insert(NoteKind::Ignored.about(entry.policy(), &format!("{}[{index}]", path(list)), cause));
        }
    }
    let [include, exclude] =
        [&written.include, &written.exclude].map(|names| HashSet::from_iter(names.iter().map(Text::as_str)));
    let judge = |name: &str| {
        let (visible, reason) = match (include.contains(name), exclude.contains(name)) {
            (true, is_excluded) => {
                if is_excluded {
                    notes.insert(NoteKind::IncludeAndExclude.about(
                        entry.policy(),
                        &path("exclude"),
                        Quoted(name),
                    ));
                }
                (true, "in include")
            }
            (false, _) if !include.is_empty() => (false, "not in include"),
            (false, true) => (false, "in exclude"),
            (false, false) => (true, "not restricted"),
        };
        Aggregation { name: name.into(), visible, reason }
    };
    source.aggregations().map(judge).collect()
}
