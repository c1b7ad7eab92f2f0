//! What the reader should know beside an answer.

use std::fmt::Display;

use foldhash::HashSet;
use itertools::Itertools;
use serde::Serialize;

use super::watched::Watched;
use super::{AccessQuery, Explanation, TypeAnswer};
use crate::model::{ClusterSelector, PolicySpec};
use crate::pattern::Regex;
use crate::text::{Listed, Quoted};
use crate::visibility::Selection;

/// Something to know beside the verdict.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Note {
    /// What sort of thing it is.
    pub id: NoteKind,
    /// The note as a sentence.
    pub message: String,
}

/// The sorts of [`Note`]. All but the last two are points on which ClusterPulse 1.0 differs from its guide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum NoteKind {
    /// `matchLabels` selects no cluster.
    ClusterLabels,
    /// `matchNames` takes no wildcards.
    ClusterWildcard,
    /// `default: allow` opens no cluster, and affects the built-in types.
    DefaultAllow,
    /// `view: false` hides nothing.
    ViewFalse,
    /// An entry for pods restricts nothing.
    PodsFilter,
    /// A filter looks at something that the resources do not have.
    MissingAttribute,
    /// A number is compared as Go prints it.
    NumberFormat,
    /// Regular expression syntax is active in a filter entry with a wildcard.
    FilterSyntax,
    /// A custom type is listed as `none`, and then again.
    ListedTwice,
    /// `exclude` applies beside `include`.
    IncludeAndExclude,
    /// Another policy of the same priority could decide instead.
    EqualPriority,
    /// ClusterPulse passes over a part of a policy.
    Ignored,
}

/// Names the cluster or a type in a note.
pub(super) fn topic_name(type_name: Option<&str>) -> String {
    type_name.map_or("the cluster".to_owned(), |name| Quoted(name).to_string())
}

/// One note for each pair of tied policies whose order changes the answer.
pub(super) fn on_ties(query: &AccessQuery, cluster: &Explanation, types: &[TypeAnswer]) -> Vec<Note> {
    let cluster = query.type_name.is_none().then_some((None, cluster));
    let topics = cluster.into_iter().chain(types.iter().map(|it| (Some(it.name.as_str()), &it.explanation)));
    let ties = topics
        .filter_map(|(name, it)| Some(((it.policy.as_deref()?, it.tied_with.as_deref()?), topic_name(name))));
    let note = |((policy, rival), topics): ((&str, &str), Vec<String>)| Note {
        id: NoteKind::EqualPriority,
        message: format!(
            "the answer for {} depends on the order of the policies {} and {}, which have the same priority; \
             ClusterPulse tries them in no fixed order",
            Listed::first(8, &topics),
            Quoted(policy),
            Quoted(rival),
        ),
    };
    ties.into_group_map().into_iter().sorted().map(note).collect()
}

/// Notes on the parts of a policy that ClusterPulse passes over without saying so.
pub(super) fn on_ignored_parts(
    selection: &Selection<'_>,
    query: &AccessQuery,
    watched: &Watched<'_>,
) -> Vec<Note> {
    let (policy, mut notes) = (selection.policy, Vec::new());
    let mut ignored = |path: &dyn Display, cause: &dyn Display| {
        let message = format!("policy {}: {path} is ignored, because {cause}", Quoted(policy.name()));
        notes.push(Note { id: NoteKind::Ignored, message });
    };
    for unknown in &policy.schema_errors {
        ignored(&unknown.path, &"ClusterPulse has no such field");
    }
    for (index, rule) in policy.spec.rules().iter().enumerate() {
        let path = PolicySpec::CLUSTERS_PATH.entry("rules", index);
        if selection.rules.binary_search(&index).is_err() {
            if let Some(cause) = why_unusable(&rule.selector.pattern) {
                ignored(&path.field("selector").field("matchPattern"), &cause);
            }
            continue;
        }
        if rule.resources.legacy.is_some() {
            ignored(&path.field("resources"), &"it is the map of ClusterPulse 0.x, not a list");
        }
        for (index, entry) in rule.resources.types.iter().enumerate() {
            let is_asked = query.type_name.as_ref().is_none_or(|asked| *asked == entry.name);
            let Some(source) = watched.sources.get(entry.name.as_str()).filter(|_| is_asked) else {
                continue;
            };
            let defined = HashSet::from_iter(source.aggregations());
            for (list, names) in entry.aggregations.lists() {
                for (position, name) in
                    names.iter().enumerate().filter(|(_, it)| !defined.contains(it.as_str()))
                {
                    ignored(
                        &path.entry("resources", index).field("aggregations").entry(list, position),
                        &format_args!("the MetricSource has no aggregation {}", Quoted(name)),
                    );
                }
            }
        }
    }
    notes
}

fn why_unusable(pattern: &str) -> Option<String> {
    if pattern.len() > ClusterSelector::MAX_PATTERN_BYTES {
        return Some(format!("it is longer than {} bytes", ClusterSelector::MAX_PATTERN_BYTES));
    }
    Regex::parse(pattern).err().map(|error| error.to_string())
}
