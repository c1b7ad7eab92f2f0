//! What a user sees in ClusterPulse, and which policy, rule and filter decided it.
//!
//! The decisions are those of [`crate::visibility`]. This module puts them into words, and adds a [`Note`] where
//! ClusterPulse's guide would lead the reader to expect something else.

mod answer;
mod filters;
mod guide;
mod note;
mod query;
mod view;
mod viewers;
mod watched;

use std::cmp::Reverse;

use foldhash::HashSet;

pub use self::answer::{
    Aggregation, Answer, Explanation, FilterOutcome, FilterResult, PolicyTrial, Seen, Standing, TypeAnswer,
};
pub use self::note::{Note, NoteKind};
pub use self::query::{AccessError, AccessQuery, Resource};
use self::view::View;
pub use self::viewers::{Viewer, Viewers, viewers};
use self::watched::Watched;
use super::budget;
use crate::catalog::Catalog;
use crate::model::{Effect, User};
use crate::pattern::Solver;
use crate::text::Text;
use crate::visibility::{Dormancy, Selection};

/// Says what `user` sees, from the policies and MetricSources of `catalog`.
///
/// `looked_up` are further groups of the user that were read from the cluster, and so cannot be mistyped.
pub fn answer(
    user: &User,
    looked_up: &[Text],
    query: &AccessQuery,
    catalog: &Catalog,
) -> Result<Answer, AccessError> {
    let budget = budget();
    let solver = Solver::new(&budget);
    let watched = Watched::read(query, catalog)?;
    let member = User { name: user.name.clone(), groups: [&user.groups, looked_up].concat() };
    let principals = HashSet::from_iter(member.principals());
    let mut naming = watched.policies.clone();
    naming.retain(|policy| policy.spec.principals().any(|named| principals.contains(&named)));
    naming.sort_by_key(|policy| (Reverse(policy.spec.identity.priority), policy.spec.is(Effect::Allow)));

    let (mut trials, mut selections) = (Vec::new(), Vec::new());
    for policy in naming {
        let standing = match Dormancy::of(&policy.spec, query.now) {
            Some(dormancy) => dormancy.into(),
            None => standing(selections.push_mut(watched::select(policy, query, &solver)?)),
        };
        trials.push(PolicyTrial {
            name: policy.name().into(),
            priority: policy.spec.identity.priority,
            effect: policy.spec.access.effect.as_str().into(),
            standing,
        });
    }

    let view = View::new(Vec::from_iter(&selections), &watched, query, &solver);
    let (mut cluster, mut types) = (view.cluster(), view.types()?);
    if trials.is_empty() {
        for explanation in types.iter_mut().map(|it| &mut it.explanation).chain([&mut cluster]) {
            explanation.reason = "no policy names this user or any of their groups".into();
        }
    }
    let mut notes = guide::notes(&view, &cluster, &types)?;
    notes.extend(note::on_ties(query, &cluster, &types));
    notes.extend(selections.iter().flat_map(|it| note::on_ignored_parts(it, query, &watched)));
    if query.type_name.is_none() {
        types.retain(|answer| answer.explanation.verdict != Seen::Hidden);
    }
    let hints = watched.hint_on_type(query).into_iter().chain(watched.hints_on_subjects(user)).collect();
    Ok(Answer { cluster, types, policies: trials, notes, hints })
}

fn standing(selection: &Selection<'_>) -> Standing {
    if !selection.rules.is_empty() {
        Standing::Matches
    } else if selection.policy.spec.has_default_allow() {
        Standing::ByDefault
    } else {
        Standing::OtherClusters
    }
}
