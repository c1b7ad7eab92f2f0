//! Who can see a cluster or a type.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use super::view::View;
use super::watched::{Watched, select};
use super::{AccessError, AccessQuery, Explanation, Seen};
use crate::catalog::Catalog;
use crate::model::Principal;
use crate::pattern::Solver;
use crate::preview::{budget, spend};
use crate::text::Text;
use crate::visibility::Dormancy;

/// The steps that it takes to consider one policy for one subject.
const POLICY_COST: usize = 20;

/// Everyone who can see what was asked about.
#[derive(Clone, Debug, Serialize)]
pub struct Viewers {
    /// The users and then the groups, by name.
    pub subjects: Vec<Viewer>,
    /// Names in the query that may be mistyped.
    pub hints: Vec<String>,
}

/// A user or a group that can see it.
#[derive(Clone, Debug, Serialize)]
pub struct Viewer {
    /// `user` or `group`. A service account is the user that it signs in as.
    pub kind: &'static str,
    /// The name.
    pub name: Text,
    /// How much they see, and which policy decides.
    #[serde(flatten)]
    pub explanation: Explanation,
}

/// Answers `query` for every user and group that a policy names.
///
/// Each one is judged alone. A member of several groups has the policies of them all, and may see more or less.
pub fn viewers(query: &AccessQuery, catalog: &Catalog) -> Result<Viewers, AccessError> {
    let budget = budget();
    let solver = Solver::new(&budget);
    let watched = Watched::read(query, catalog)?;
    let in_force = watched.policies.iter().filter(|policy| Dormancy::of(&policy.spec, query.now).is_none());
    let selections: Vec<_> = in_force.map(|policy| select(policy, query, &solver)).try_collect()?;

    let mut naming = BTreeMap::<Principal, Vec<usize>>::new();
    for (position, selection) in selections.iter().enumerate() {
        selection
            .policy
            .spec
            .principals()
            .for_each(|principal| naming.entry(principal).or_default().push(position));
    }

    let mut subjects = Vec::new();
    for (principal, positions) in naming {
        spend(&budget, POLICY_COST * positions.len())?;
        let own = positions.into_iter().dedup().filter_map(|position| selections.get(position));
        let view = View::new(own.collect(), &watched, query, &solver);
        let explanation = match &query.type_name {
            Some(name) => view.one_type(name)?.explanation,
            None => view.cluster(),
        };
        let (kind, name) = match principal {
            Principal::User(name) => ("user", name),
            Principal::Group(name) => ("group", name),
        };
        if explanation.verdict != Seen::Hidden {
            subjects.push(Viewer { kind, name, explanation });
        }
    }
    Ok(Viewers { subjects, hints: Vec::from_iter(watched.hint_on_type(query)) })
}
