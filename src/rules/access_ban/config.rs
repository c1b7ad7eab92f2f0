//! One entry of `forbiddenAccess`, as it is read from the config file.

use serde::Deserialize;
use strum::VariantNames;

use crate::budget::Budget;
use crate::model::{BuiltInType, Principal};
use crate::pattern::{Language, Solver, Universe, is_wildcard};
use crate::rules::config_fields::not_empty;
use crate::text::{Quoted, Text, within_edits};
use crate::visibility::gain::Banned;

/// Kubernetes adds these groups to a request. ClusterPulse reads only OpenShift's Group objects, so it never sees
/// them, and a Deny for one of them would satisfy the ban without blocking anybody.
const IMPLIED_GROUPS: [&str; 2] = ["system:authenticated", "system:unauthenticated"];

/// One entry of `forbiddenAccess`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Written")]
pub(crate) struct AccessBan {
    subjects: Vec<Principal>,
    cluster_patterns: Vec<Text>,
    clusters: Language,
    types: Vec<Text>,
    /// Why the site bans it. Messages repeat this.
    pub reason: String,
}

impl AccessBan {
    pub(crate) fn banned(&self) -> Banned<'_> {
        Banned { subjects: &self.subjects, clusters: &self.clusters, types: &self.types }
    }
}

impl PartialEq for AccessBan {
    fn eq(&self, other: &Self) -> bool {
        let [left, right] =
            [self, other].map(|ban| (&ban.subjects, &ban.cluster_patterns, &ban.types, &ban.reason));
        left == right
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(default, deserialize_with = "not_empty")]
    users: Option<Vec<Text>>,
    #[serde(default, deserialize_with = "not_empty")]
    groups: Option<Vec<Text>>,
    clusters: Vec<Text>,
    #[serde(default, deserialize_with = "not_empty")]
    types: Option<Vec<Text>>,
    reason: String,
}

impl TryFrom<Written> for AccessBan {
    type Error = String;

    /// A ban with a typo in it would ban nothing, so anything that looks like one is refused.
    fn try_from(Written { users, groups, clusters, types, reason }: Written) -> Result<Self, String> {
        let [users, groups, types] = [users, groups, types].map(Option::unwrap_or_default);
        if users.is_empty() && groups.is_empty() || clusters.is_empty() || reason.trim().is_empty() {
            return Err(
                "an entry of forbiddenAccess needs users or groups, at least one cluster, and a reason"
                    .into(),
            );
        }
        let is_not_exact =
            |name: &&Text| name.is_empty() || name.trim() != name.as_str() || is_wildcard(name);
        if let Some(name) = users.iter().chain(&groups).chain(&types).find(is_not_exact) {
            return Err(format!("{} is not an exact name; only clusters can have wildcards", Quoted(name)));
        }
        if let Some(group) = groups.iter().find(|group| IMPLIED_GROUPS.contains(&group.as_str())) {
            return Err(format!(
                "in ClusterPulse nobody is in the group {}; name the real groups",
                Quoted(group)
            ));
        }
        types.iter().try_for_each(|name| check_type(name))?;
        Ok(Self {
            subjects: users
                .into_iter()
                .map(Principal::User)
                .chain(groups.into_iter().map(Principal::Group))
                .collect(),
            clusters: Language::union(
                clusters.iter().map(|it| clusters_matching(it)).collect::<Result<Vec<_>, _>>()?,
            ),
            cluster_patterns: clusters,
            types,
            reason,
        })
    }
}

/// Any name may be a custom type, so only a near miss of a built-in one can be recognized as a typo.
fn check_type(name: &str) -> Result<(), String> {
    let lower_case = name.to_lowercase();
    match BuiltInType::VARIANTS.iter().find(|built_in| within_edits(&lower_case, built_in, 1)) {
        Some(meant) if *meant != name => {
            Err(format!("{} is not a built-in type; write {meant}", Quoted(name)))
        }
        _ => Ok(()),
    }
}

fn clusters_matching(pattern: &str) -> Result<Language, String> {
    // In a wildcard, any other character would be read as the syntax of a regular expression.
    let is_plain = pattern.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-.*?".contains(&byte));
    let clusters =
        Language::filter_entries([pattern]).ok().filter(|_| is_plain).unwrap_or_else(Language::nothing);
    match Solver::new(&Budget::of(Budget::REVIEW)).example(Universe::Subdomain, &clusters) {
        Ok(Some(_)) => Ok(clusters),
        Ok(None) => Err(format!(
            "no cluster can be named like {}; write it like prod-*, with only * and ? as wildcards",
            Quoted(pattern)
        )),
        Err(undecided) => Err(format!("{}: {undecided}", Quoted(pattern))),
    }
}
