//! What a change to policies and MetricSources makes visible in ClusterPulse.
//!
//! The answer covers every combination of groups, every legal name and every time from now on. It is decided on
//! the patterns' languages, and each gain comes with an example that the evaluator has confirmed.
//!
//! Combinations of groups are never listed one by one. ClusterPulse searches a user's policies twice, for the
//! cluster and for the type, and it does so before and after the change. Each of these four searches ends at one
//! policy. Leaving out a group that none of the four policies names only takes away their competitors. So an
//! example needs at most four subjects, and it is enough to choose the policies.
//!
//! ```text
//! roster     the policies that can matter, and the subjects that they cannot tell apart
//! part       the clusters on which one policy makes one claim ─ resources, values: what that claim shows
//! search     the parts that changed
//! pass       pairs each of them with a part of the other side
//! region     finds a cluster and a time at which no higher policy gets in the way
//! witness    chooses the parts at which the other searches end
//! confirm    asks the evaluator, and writes the example
//! ```

mod confirm;
mod exposure;
mod outcome;
mod part;
mod pass;
mod region;
mod resources;
mod roster;
mod search;
mod sources;
mod values;
mod window;
mod witness;

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use jiff::Timestamp;
use strum::VariantNames;

pub use self::exposure::{Banned, exposure};
pub use self::outcome::{Cause, Example, Gain, Gains, Target, Unproven};
pub use self::resources::shows_more;
use self::roster::{Edit, Roster};
use self::search::{Search, Wanted};
use self::sources::SourcePairs;
use super::{Topic, broken_filter};
use crate::budget::Budget;
use crate::catalog::Catalog;
use crate::model::{BuiltInType, Effect, MetricSource, Policy};
use crate::pattern::{Language, Solver};

/// One side of a comparison. Each namespace counts as a ClusterPulse of its own.
#[derive(Clone, Debug, Default)]
pub struct Policies<'a> {
    /// The policies, in any order.
    pub policies: Vec<&'a Policy>,
    /// The MetricSources, in any order.
    pub sources: Vec<&'a MetricSource>,
}

impl<'a> Policies<'a> {
    /// All the policies and MetricSources of `catalog`.
    pub fn of(catalog: &'a Catalog) -> Self {
        Self {
            policies: catalog.policies().iter().flat_map(|table| table.iter()).collect(),
            sources: catalog.metric_sources().iter().flat_map(|table| table.iter()).collect(),
        }
    }

    fn by_namespace(&self) -> BTreeMap<&'a str, Self> {
        let mut namespaces = BTreeMap::<&str, Self>::new();
        for policy in &self.policies {
            namespaces.entry(&policy.metadata.namespace).or_default().policies.push(policy);
        }
        for source in &self.sources {
            namespaces.entry(&source.metadata.namespace).or_default().sources.push(source);
        }
        namespaces
    }
}

/// Finds what somebody can see under `new`, at `now` or later, but could not see under `old` at the same time.
///
/// Where equal priorities leave the order open, a thing counts as visible if any order shows it. Swap the sides
/// to find what is lost.
pub fn gain(old: &Policies<'_>, new: &Policies<'_>, now: Timestamp, budget: &Budget) -> Gains {
    let (solver, mut gains) = (Solver::new(budget), Gains::default());
    let mut old = old.by_namespace();
    // A namespace that has nothing afterwards shows nothing.
    for (namespace, new) in new.by_namespace() {
        compare(&old.remove(namespace).unwrap_or_default(), &new, now, &solver, &mut gains);
    }
    gains.unproven.sort();
    gains.unproven.dedup();
    gains
}

/// Compares the two sides of one namespace.
fn compare(old: &Policies<'_>, new: &Policies<'_>, now: Timestamp, solver: &Solver<'_>, gains: &mut Gains) {
    let sources = SourcePairs::new(&old.sources, &new.sources);
    gains.unproven.extend(sources.unproven(&old.policies, &new.policies, now));

    let mut before = HashMap::from_iter(old.policies.iter().map(|policy| (policy.name(), *policy)));
    let (mut edits, mut unchanged) = (Vec::new(), Vec::new());
    for &policy in &new.policies {
        let old = before.remove(policy.name());
        let is_same = old.is_some_and(|old| std::ptr::eq(old, policy) || old.spec == policy.spec);
        if is_same && !sources.changed_for(policy) {
            unchanged.push(policy);
        } else {
            edits.push(Edit { old, new: Some(policy) });
        }
    }
    edits.extend(before.into_values().map(|policy| Edit { old: Some(policy), new: None }));
    if edits.is_empty() {
        return;
    }
    for policy in edits.iter().flat_map(|edit| [edit.old, edit.new]).flatten() {
        let cause = sources.ambiguous_type(policy).map(|name| Cause::AmbiguousType(name.into()));
        gains.unproven.extend(cause.map(|cause| Unproven::of(policy, cause)));
    }
    gains.unproven.extend(edits.iter().filter_map(|edit| changed_by_loading(edit, now)));
    let wanted = Wanted { subjects: &[], clusters: &Language::everything(), is_for_ban: false };
    let searched = Roster::new(&edits, |_| unchanged, wanted, now, solver).and_then(|roster| {
        Search::new(&roster, wanted, solver).all(&targets(&roster, &sources), &sources, gains)
    });
    if let Err(cause) = searched {
        let edited = edits.iter().filter_map(|edit| edit.new.or(edit.old));
        gains.unproven.extend(edited.map(|policy| Unproven::of(policy, cause.clone())));
    }
}

/// A policy with a broken filter is not loaded. So breaking it may lift all that it hid, and repairing an Allow may
/// show all that it allows.
fn changed_by_loading(edit: &Edit<&Policy>, now: Timestamp) -> Option<Unproven> {
    let new = edit.new.filter(|new| new.spec.remaining_life(now.into()).is_some())?;
    let mut at_stake = edit.old.filter(|_| new.spec.is(Effect::Allow)).into_iter().chain([new]);
    let is_broken = at_stake.any(|policy| broken_filter(policy).is_some());
    is_broken.then(|| Unproven::of(new, Cause::InvalidFilter(new.name().into())))
}

/// The types and aggregations that the policies of the roster can show. No page of ClusterPulse shows pods.
fn targets(roster: &Roster<'_>, sources: &SourcePairs<'_>) -> Vec<Target> {
    let built_in = BuiltInType::VARIANTS.iter().filter(|name| **name != <&str>::from(BuiltInType::Pods));
    let allows = roster.members.iter().filter(|member| member.policy.spec.is(Effect::Allow));
    let listed = BTreeSet::from_iter(allows.flat_map(|member| sources::listed_types(member.policy)));
    let custom = listed.into_iter().filter(|name| matches!(Topic::of_type(name), Topic::Custom(_)));
    let custom = custom.flat_map(|name| Target::of_type(name, sources.after(name)));
    built_in.map(|name| Target::Type((*name).into())).chain(custom).collect()
}
