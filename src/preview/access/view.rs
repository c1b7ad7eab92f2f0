//! Puts into words what one user's policies decide on one cluster.

use std::cmp::Reverse;

use super::filters::FilterRun;
use super::watched::Watched;
use super::{AccessError, AccessQuery, Aggregation, Explanation, FilterOutcome, NoteKind, Seen, TypeAnswer};
use crate::model::{BuiltInType, Kind, SourceSpec, TypeAccess};
use crate::pattern::Solver;
use crate::preview::{Unanswerable, spend};
use crate::text::Listed;
use crate::visibility::{AggregationMatch, Claim, Deciders, ResourceType, Selection, Shown, Topic};

/// One user's policies that are in force, matched against the cluster of the query.
#[derive(Clone)]
pub(super) struct View<'a> {
    pub selections: Vec<&'a Selection<'a>>,
    pub watched: &'a Watched<'a>,
    pub query: &'a AccessQuery,
    pub solver: &'a Solver<'a>,
    /// The points on which the guide is followed instead of the code. It is empty for a real answer.
    pub by_the_guide: &'a [NoteKind],
}

impl<'a> View<'a> {
    pub(super) fn new(
        selections: Vec<&'a Selection<'a>>,
        watched: &'a Watched<'a>,
        query: &'a AccessQuery,
        solver: &'a Solver<'a>,
    ) -> Self {
        Self { selections, watched, query, solver, by_the_guide: &[] }
    }

    fn deciders(&self, topic: Topic<'_>) -> Deciders<'a> {
        Deciders::among(self.selections.iter().copied(), topic)
    }

    pub(super) fn cluster(&self) -> Explanation {
        let claims = self.deciders(Topic::Cluster).cluster;
        let [allow, deny] =
            [false, true].map(|denies| claims.iter().copied().find(|it| it.denies() == denies));
        match (allow, deny) {
            (Some(allow), _) => {
                let reason = "the first policy that selects the cluster allows it";
                let mut explanation = Explanation::by(allow, Seen::Visible, reason);
                explanation.set_tie(deny);
                explanation
            }
            (None, Some(deny)) => Explanation::by(deny, Seen::Hidden, "a Deny policy comes first"),
            (None, None) => Explanation::hidden_by_default("no live policy of this user selects the cluster"),
        }
    }

    /// The answer for the type of the query, or else for every type.
    pub(super) fn types(&self) -> Result<Vec<TypeAnswer>, AccessError> {
        match &self.query.type_name {
            Some(name) => Ok(vec![self.one_type(name)?]),
            None => self.watched.type_names().map(|name| self.one_type(name)).collect(),
        }
    }

    pub(super) fn one_type(&self, name: &str) -> Result<TypeAnswer, AccessError> {
        let unfiltered = |explanation| Ok(TypeAnswer::unfiltered(name, explanation));
        let topic = Topic::of_type(name);
        let deciders = self.deciders(topic);
        if deciders.cluster.iter().all(|claim| claim.denies()) {
            return unfiltered(self.cluster());
        }
        let resource_type = match (topic, self.watched.sources.get(name)) {
            (Topic::BuiltIn(built_in), _) => ResourceType::BuiltIn(built_in),
            (_, Some(source)) => ResourceType::Custom(Some(source)),
            (_, None) => {
                let reason = "no MetricSource in the catalog has this resourceTypeName";
                return unfiltered(Explanation::hidden_by_default(reason));
            }
        };
        let mut answers = Vec::new();
        for claim in &deciders.topic {
            answers.push((*claim, self.through(name, *claim, resource_type)?));
        }
        answers.sort_by_key(|(_, answer)| Reverse(answer.explanation.verdict));
        let mut answers = answers.into_iter();
        let Some((claim, mut answer)) = answers.next() else { return unfiltered(self.not_granted(name)) };

        let shows_something =
            answer.explanation.verdict != Seen::Hidden || answer.shown_aggregations().next().is_some();
        let mut rival = deciders.cluster.iter().copied().find(|it| it.denies() && shows_something);
        for (other_claim, other) in answers {
            if differ((claim, &answer), (other_claim, &other)) {
                rival = rival.or(Some(other_claim));
                add_aggregations(&mut answer, other);
            }
        }
        answer.explanation.set_tie(rival);
        Ok(answer)
    }

    /// Explains why no policy has a claim on the custom type `name`.
    fn not_granted(&self, name: &str) -> Explanation {
        let listing = self.selections.iter().find_map(|selection| {
            let mut rules = selection.rules.iter();
            rules.find_map(|rule| {
                Some(Claim::of_last_entry(selection.policy, *rule, name)).filter(|it| it.entry.is_some())
            })
        });
        match listing {
            Some(claim) => {
                Explanation::by(claim, Seen::Hidden, "visibility is none, and no later policy grants it")
            }
            None => Explanation::hidden_by_default("a custom type is hidden unless a policy lists it"),
        }
    }

    /// The answer if `claim` comes first.
    fn through(
        &self,
        name: &str,
        claim: Claim<'a>,
        resource_type: ResourceType<'a>,
    ) -> Result<TypeAnswer, AccessError> {
        let is_pods = matches!(resource_type, ResourceType::BuiltIn(BuiltInType::Pods));
        let claim = match claim.rule {
            Some(rule) if is_pods && self.by_the_guide.contains(&NoteKind::PodsFilter) => {
                Claim::of_last_entry(claim.policy, rule, name)
            }
            _ => claim,
        };
        let (verdict, reason) = match (claim.shown(), claim.denies(), claim.rule) {
            (Shown::Through(entry), ..) => return self.filtered(claim, entry, resource_type),
            (Shown::Nothing, true, None) => {
                (Seen::Hidden, "a Deny with default: allow hides the built-in types on every other cluster")
            }
            (Shown::Nothing, true, _) => (Seen::Hidden, "a Deny policy comes first"),
            (Shown::Nothing, false, _) => (Seen::Hidden, "visibility is none"),
            (Shown::Everything, _, None) => {
                (Seen::Visible, "default: allow comes first, and shows built-in types with no filter")
            }
            (Shown::Everything, ..) if is_pods => (Seen::Visible, "ClusterPulse never restricts pods"),
            (Shown::Everything, ..) => (Seen::Visible, "a built-in type is visible unless the rule lists it"),
        };
        Ok(TypeAnswer::unfiltered(name, Explanation::by(claim, verdict, reason)))
    }

    fn filtered(
        &self,
        claim: Claim<'a>,
        entry: &TypeAccess,
        resource_type: ResourceType<'a>,
    ) -> Result<TypeAnswer, AccessError> {
        if entry.visibility.known().is_none() {
            let path = claim.path().field("visibility").to_string();
            return Err(Unanswerable::invalid(Kind::MonitorAccessPolicy, claim.policy, path).into());
        }
        let has_every_attribute = self.by_the_guide.contains(&NoteKind::MissingAttribute);
        let run = FilterRun { claim, resource_type, resource: &self.query.resource, solver: self.solver };
        let filters = run.results(entry, has_every_attribute)?;
        let with = |outcome| filters.iter().filter(move |result| result.outcome == outcome);
        let explanation = if let Some(result) = with(FilterOutcome::Hides).next() {
            Explanation {
                path: Some(result.path.clone()),
                ..Explanation::by(claim, Seen::Hidden, &result.reason)
            }
        } else if with(FilterOutcome::Undecided).next().is_some() {
            let undecided = Listed::first(5, with(FilterOutcome::Undecided).map(|result| &result.filter));
            Explanation::by(claim, Seen::Filtered, format!("it depends on {undecided}"))
        } else if with(FilterOutcome::Passes).next().is_some() {
            Explanation::by(claim, Seen::Visible, "it passes every filter")
        } else {
            Explanation::by(claim, Seen::Visible, "it is listed, and no filter restricts it")
        };
        let mut answer = TypeAnswer { filters, ..TypeAnswer::unfiltered(&entry.name, explanation) };
        if let ResourceType::Custom(Some(source)) = resource_type {
            let listed = 1 + entry.aggregations.include.len() + entry.aggregations.exclude.len();
            spend(self.solver.budget(), source.aggregations().count().saturating_mul(listed))?;
            answer.aggregations = aggregations(entry, source);
            answer.recomputed = Some(source.recomputes_aggregations());
        }
        Ok(answer)
    }
}

/// Returns true if it matters which of two tied claims comes first.
fn differ(left: (Claim<'_>, &TypeAnswer), right: (Claim<'_>, &TypeAnswer)) -> bool {
    let [left_filters, right_filters] =
        [left.0.entry, right.0.entry].map(|entry| entry.map(|(_, it)| &it.filters));
    let verdict = left.1.explanation.verdict;
    verdict != right.1.explanation.verdict
        || verdict == Seen::Filtered && left_filters != right_filters
        || left.1.shown_aggregations().ne(right.1.shown_aggregations())
}

/// An aggregation counts as visible if any order shows it.
fn add_aggregations(answer: &mut TypeAnswer, other: TypeAnswer) {
    if answer.aggregations.is_empty() {
        (answer.aggregations, answer.recomputed) = (other.aggregations, other.recomputed);
        return;
    }
    for (own, other) in answer.aggregations.iter_mut().zip(other.aggregations) {
        if other.visible && !own.visible {
            (own.visible, own.reason) = (true, "shown by a policy of equal priority");
        }
    }
}

fn aggregations(entry: &TypeAccess, source: &SourceSpec) -> Vec<Aggregation> {
    let explain = |name: &str| {
        let found = AggregationMatch::of(&entry.aggregations, name);
        let reason = match found {
            AggregationMatch::Excluded => "in exclude",
            AggregationMatch::Included => "in include",
            AggregationMatch::NotIncluded => "not in include",
            AggregationMatch::Unrestricted => "not restricted",
        };
        Aggregation { name: name.into(), visible: found.passes(), reason }
    };
    source.aggregations().map(explain).collect()
}
