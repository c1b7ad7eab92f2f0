//! What ClusterPulse's guide would lead a reader to expect.
//!
//! There is no second evaluator. The policies are rewritten to say what the guide promises, and the query is
//! answered again. A note is added only where the two answers differ.

use std::collections::BTreeMap;

use foldhash::HashSet;
use wildmatch::WildMatch;

use super::note::topic_name;
use super::view::View;
use super::{AccessError, Explanation, Note, NoteKind, Seen, TypeAnswer};
use crate::model::{
    Choice, ClusterDefault, ClusterRule, ClusterSelector, Effect, FilterLists, Policy, TypeAccess,
};
use crate::pattern::is_wildcard;
use crate::text::{Listed, Quoted, Text};
use crate::visibility::{REGEX_SYNTAX, Selection, Topic, compared_as};

/// Each point on which the code differs from the guide, and what the code does.
const DEPARTURES: [(NoteKind, &str); 10] = [
    (NoteKind::ClusterLabels, "never compares matchLabels with a cluster's labels"),
    (NoteKind::ClusterWildcard, "compares matchNames exactly, without wildcards"),
    (
        NoteKind::DefaultAllow,
        "opens no cluster by default: allow, and applies that setting only to the built-in types",
    ),
    (NoteKind::ViewFalse, "never checks view: false"),
    (NoteKind::PodsFilter, "never applies an entry for pods"),
    (
        NoteKind::MissingAttribute,
        "does not keep the namespace, name, label or field that the filter looks at",
    ),
    (NoteKind::NumberFormat, "compares a value as Go prints it, so 1000000 is \"1e+06\""),
    (NoteKind::FilterSyntax, "reads a filter entry that has a wildcard as a regular expression"),
    (NoteKind::ListedTwice, "skips a custom type's entry with visibility: none, and uses the next one"),
    (NoteKind::IncludeAndExclude, "applies exclude even beside include"),
];

/// The part of an answer about the cluster or one type that the two readings are compared on.
#[derive(PartialEq)]
struct Summary {
    verdict: Seen,
    aggregations: Vec<Text>,
}

fn summaries(cluster: &Explanation, types: &[TypeAnswer]) -> Vec<Summary> {
    let of_type = |answer: &TypeAnswer| Summary {
        verdict: answer.explanation.verdict,
        aggregations: answer.shown_aggregations().map(Text::from).collect(),
    };
    let cluster = Summary { verdict: cluster.verdict, aggregations: Vec::new() };
    std::iter::once(cluster).chain(types.iter().map(of_type)).collect()
}

/// The notes for the answer `cluster` and `types`, which `view` gave.
pub(super) fn notes(
    view: &View<'_>,
    cluster: &Explanation,
    types: &[TypeAnswer],
) -> Result<Vec<Note>, AccessError> {
    let all = DEPARTURES.map(|(kind, _)| kind);
    let (enforced, expected) = (summaries(cluster, types), reading(view, &all)?);
    if enforced == expected {
        return Ok(Vec::new());
    }
    let names = Vec::from_iter([None].into_iter().chain(types.iter().map(|it| Some(it.name.as_str()))));
    let mut notes = Vec::new();
    for (id, behaviour) in DEPARTURES {
        // A point is a cause if it changes the answer by itself, or if the guide's answer needs it.
        let others = Vec::from_iter(all.into_iter().filter(|other| *other != id));
        let (alone, without) = (reading(view, &[id])?, reading(view, &others)?);
        let mut topics = BTreeMap::<_, Vec<_>>::new();
        for (name, enforced, expected, alone, without) in
            itertools::izip!(&names, &enforced, &expected, alone, without)
        {
            if enforced != expected && (alone != *enforced || without != *expected) {
                topics.entry(expectation(enforced, expected)).or_default().push(topic_name(*name));
            }
        }
        let expectations =
            topics.iter().map(|(expected, names)| format!("{} {expected}", Listed::first(8, names)));
        let expectations = Vec::from_iter(expectations).join(", and ");
        if !topics.is_empty() {
            let message =
                format!("by the guide you would expect {expectations}, but ClusterPulse 1.0 {behaviour}");
            notes.push(Note { id, message });
        }
    }
    Ok(notes)
}

fn expectation(enforced: &Summary, expected: &Summary) -> String {
    if enforced.verdict != expected.verdict {
        format!("to be {}", expected.verdict)
    } else if expected.aggregations.is_empty() {
        "to show no aggregation".to_owned()
    } else {
        format!(
            "to show the aggregations {}",
            Listed::first(8, expected.aggregations.iter().map(|it| Quoted(it)))
        )
    }
}

/// Answers the query of `view` as if ClusterPulse followed its guide on `points`.
fn reading(view: &View<'_>, points: &[NoteKind]) -> Result<Vec<Summary>, AccessError> {
    let rewriter = Rewriter { view, points };
    let rewritten = Vec::from_iter(view.selections.iter().map(|selection| rewriter.policy(selection)));
    let selections = Vec::from_iter(
        rewritten.iter().map(|(policy, rules)| Selection { policy, rules: rules.as_slice().into() }),
    );
    let view = View { selections: Vec::from_iter(&selections), by_the_guide: points, ..view.clone() };
    Ok(summaries(&view.cluster(), &view.types()?))
}

struct Rewriter<'a> {
    view: &'a View<'a>,
    points: &'a [NoteKind],
}

impl Rewriter<'_> {
    fn follows(&self, point: NoteKind) -> bool {
        self.points.contains(&point)
    }

    /// The policy as the guide reads it, and the positions of the rules that then select the cluster.
    fn policy(&self, selection: &Selection<'_>) -> (Policy, Vec<usize>) {
        let mut policy = selection.policy.clone();
        let (mut rules, mut default) = (policy.spec.rules().to_vec(), policy.spec.cluster_default().clone());
        let mut selecting = Vec::new();
        for (index, rule) in rules.iter_mut().enumerate() {
            if selection.rules.binary_search(&index).is_ok() || self.also_selects(&rule.selector) {
                if selecting.is_empty()
                    && rule.permissions.view == Some(false)
                    && self.follows(NoteKind::ViewFalse)
                {
                    policy.spec.access.effect = Choice::Known(Effect::Deny);
                }
                self.rewrite_entries(rule);
                selecting.push(index);
            }
        }
        if default.is(ClusterDefault::Allow) && self.follows(NoteKind::DefaultAllow) {
            default = Choice::Known(ClusterDefault::None);
            if selecting.is_empty() && policy.spec.is(Effect::Allow) {
                selecting.push(rules.len());
                rules.push(ClusterRule::default());
            }
        }
        policy.spec.set_clusters(default, rules.into());
        (policy, selecting)
    }

    fn also_selects(&self, selector: &ClusterSelector) -> bool {
        let query = self.view.query;
        let has_labels =
            || selector.labels.iter().all(|(key, value)| query.cluster_labels.get(key) == Some(value));
        let fits_a_name = || selector.names.iter().any(|name| WildMatch::new(name).matches(&query.cluster));
        self.follows(NoteKind::ClusterLabels) && !selector.labels.is_empty() && has_labels()
            || self.follows(NoteKind::ClusterWildcard) && fits_a_name()
    }

    fn rewrite_entries(&self, rule: &mut ClusterRule) {
        let mut seen = HashSet::default();
        let counts = |entry: &&TypeAccess| {
            let is_custom = matches!(Topic::of_type(&entry.name), Topic::Custom(_));
            !(is_custom && self.follows(NoteKind::ListedTwice)) || seen.insert(entry.name.clone())
        };
        rule.resources.types = rule.resources.types.iter().filter(counts).map(|it| self.entry(it)).collect();
    }

    fn entry(&self, written: &TypeAccess) -> TypeAccess {
        let mut entry = written.clone();
        if self.follows(NoteKind::IncludeAndExclude) && !entry.aggregations.include.is_empty() {
            entry.aggregations.exclude = [].into();
        }
        let source = self.view.watched.sources.get(entry.name.as_str());
        let lists = |lists: &FilterLists, field: Option<&str>| {
            let field_type = source.zip(field).and_then(|(source, field)| source.field_type(field));
            let rewrite = |text: &Text| match (is_wildcard(text), field_type) {
                (true, _) if self.follows(NoteKind::FilterSyntax) => escape_syntax(text),
                (false, Some(field_type)) if self.follows(NoteKind::NumberFormat) => {
                    compared_as(field_type, text).unwrap_or_else(|| text.clone())
                }
                _ => text.clone(),
            };
            FilterLists::new(
                lists.allowed.iter().map(rewrite).collect(),
                lists.denied.iter().map(rewrite).collect(),
            )
        };
        let filters = &written.filters;
        entry.filters.namespaces = filters.namespaces.as_ref().map(|it| lists(it, None));
        entry.filters.names = filters.names.as_ref().map(|it| lists(it, None));
        entry.filters.fields =
            filters.fields.iter().map(|(field, it)| (field.clone(), lists(it, Some(field)))).collect();
        entry
    }
}

/// Makes every character except `*` and `?` stand for itself.
fn escape_syntax(entry: &str) -> Text {
    entry
        .chars()
        .flat_map(|next| REGEX_SYNTAX.contains(&next).then_some('\\').into_iter().chain([next]))
        .collect()
}
