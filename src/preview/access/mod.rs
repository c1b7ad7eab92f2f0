//! What a user sees in ClusterPulse, and which policy, rule and filter decided it.
//!
//! ```text
//! policies that name the user ─ policies ─▶ is the cluster open? ─ types ─▶ is the type? ─ filters ─▶ is the resource?
//! ```
//!
//! Where ClusterPulse's source departs from its guide, the answer follows the guide and carries a [`Note`].

mod answer;
mod filters;
mod note;
mod policies;
mod types;

use std::collections::BTreeSet;

pub use self::answer::{
    Aggregation, Answer, Decision, FilterCheck, Outcome, PolicyTrial, Standing, TypeAnswer, Verdict,
};
pub use self::note::{Note, NoteKind};
use self::policies::Applicable;
use self::types::Types;
use super::{Unanswerable, budget};
use crate::catalog::{Catalog, Table};
use crate::model::{Labels, Map, Moment, User};
use crate::text::{Listed, Quoted, Text};

/// Who is looking, where, and when.
#[derive(Clone, Debug)]
pub struct Question {
    /// The user and their groups.
    pub user: User,
    /// The cluster's name.
    pub cluster: Text,
    /// The cluster's labels.
    pub cluster_labels: Labels,
    /// One type, or `None` to list those that are visible.
    pub type_name: Option<Text>,
    /// What is known of one resource of that type.
    pub resource: Resource,
    /// The namespace that ClusterPulse watches. Not needed where only one holds policies.
    pub policy_namespace: Option<Text>,
    /// The time to hold validity windows against.
    pub now: Moment,
}

/// One resource. A filter on something that is not given stays undecided.
#[derive(Clone, Debug, Default)]
pub struct Resource {
    /// Its namespace.
    pub namespace: Option<Text>,
    /// Its name.
    pub name: Option<Text>,
    /// The fields that its MetricSource extracts.
    pub fields: Map<Text>,
    /// Its labels.
    pub labels: Labels,
}

/// Answers `question` from the policies and MetricSources of `catalog`.
pub fn answer(question: &Question, catalog: &Catalog) -> Result<Answer, Unanswerable> {
    let budget = budget();
    let mut policies = catalog.policies().map(Table::sorted).unwrap_or_default();
    let namespaces = BTreeSet::from_iter(policies.iter().map(|policy| policy.metadata.namespace.as_str()));
    let namespace = watched_namespace(question, namespaces)?;
    // A manifest without a namespace gets one from kustomize or kubectl.
    let is_watched = |written: &str| written.is_empty() || namespace.is_none_or(|watched| watched == written);
    policies.retain(|policy| is_watched(&policy.metadata.namespace));
    if policies.is_empty() {
        let place = namespace.map(|namespace| format!(" in namespace {}", Quoted(namespace)));
        return Err(Unanswerable::NoPolicies(place.unwrap_or_default()));
    }
    let mut sources = catalog.metric_sources().map(Table::sorted).unwrap_or_default();
    sources.retain(|source| is_watched(&source.metadata.namespace));

    let mut notes = BTreeSet::new();
    let applicable = Applicable::find(question, policies, &budget, &mut notes)?;
    let cluster = applicable.cluster_decision(&mut notes);
    let all_types = Types::new(&applicable, &cluster, &sources, &budget);
    let mut types = Vec::new();
    match &question.type_name {
        Some(name) => types.push(all_types.answer(name, &question.resource, &mut notes)?),
        None => {
            for name in all_types.names() {
                types.push(all_types.answer(name, &Resource::default(), &mut notes)?);
            }
            types.retain(|answer| answer.decision.verdict != Verdict::Hidden);
        }
    }
    Ok(Answer { cluster, types, policies: applicable.trials, notes: notes.into_iter().collect() })
}

fn watched_namespace<'a>(
    question: &'a Question,
    mut namespaces: BTreeSet<&'a str>,
) -> Result<Option<&'a str>, Unanswerable> {
    namespaces.remove("");
    match question.policy_namespace.as_deref() {
        None if namespaces.len() > 1 => {
            let listed = Listed::first(5, namespaces.iter().map(|namespace| Quoted(namespace)));
            Err(Unanswerable::SeveralNamespaces(listed.to_string()))
        }
        given => Ok(given.or(namespaces.first().copied())),
    }
}
