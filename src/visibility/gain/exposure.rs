//! Whether one policy lets somebody see what a site has banned them from.

use jiff::Timestamp;

use super::pass::{AlreadyShown, Pass, Stage};
use super::region::Which;
use super::roster::{Edit, Roster};
use super::search::{Search, Sides, Wanted};
use super::sources::SourcePairs;
use super::witness::Goal;
use super::{Cause, Gain, Gains, Target};
use crate::model::{Effect, MetricSource, Policy, Principal};
use crate::pattern::{Language, Solver};
use crate::text::Text;
use crate::visibility::broken_filter;

/// What some subjects must never see.
#[derive(Clone, Copy, Debug)]
pub struct Banned<'a> {
    /// The subjects. They may be in any other groups as well.
    pub subjects: &'a [Principal],
    /// The clusters.
    pub clusters: &'a Language,
    /// The types. If there are none, the clusters themselves are banned.
    pub types: &'a [Text],
}

/// Finds a banned request that is visible because `old` becomes `new`.
///
/// That is the case if `new` shows it and `old` did not, even if another Allow shows it as well. It is also the
/// case if `new` opens the cluster for another policy, or if `old` was a Deny that hid it. Taking something out
/// of an Allow never counts.
///
/// `others` must give at least those other policies of the namespace that may select one of the given clusters
/// or have `default: allow`. It is called only if the answer depends on them.
pub fn exposure<'a, Others: IntoIterator<Item = &'a Policy>>(
    (old, new): (Option<&'a Policy>, Option<&'a Policy>),
    others: impl FnOnce(&Language) -> Others,
    sources: &[&'a MetricSource],
    banned: Banned<'_>,
    now: Timestamp,
    solver: &Solver<'_>,
) -> Result<Option<Gain>, Cause> {
    // A Deny that ClusterPulse cannot load protects nothing.
    let counts = |policy: &&Policy| !policy.spec.is(Effect::Deny) || broken_filter(policy).is_none();
    let (old, new) = (old.filter(counts), new.filter(counts));
    let others = |clusters: &Language| others(clusters).into_iter().filter(counts);
    let wanted = Wanted { subjects: banned.subjects, clusters: banned.clusters, is_for_ban: true };
    let (edits, sources) = ([Edit { old, new }], SourcePairs::new(sources, sources));
    let targets = targets(banned.types, &sources);
    let alone = Roster::new(&edits, |_| None, wanted, now, solver)?;
    if !Search::new(&alone, wanted, solver).may_find(&targets, &sources)? {
        return Ok(None);
    }

    let roster = Roster::new(&edits, others, wanted, now, solver)?;
    let (search, mut gains) = (Search::new(&roster, wanted, solver), Gains::default());
    for target in &targets {
        let sides = search.sides(target, &sources)?;
        if let Some(gain) = shown_by_edit(&search, &sides)? {
            return Ok(Some(gain));
        }
        // If the policy was no Deny, what it shows itself has just been looked at.
        let was_deny = old.is_some_and(|old| old.spec.is(Effect::Deny));
        if was_deny || *target != Target::Cluster {
            Pass::new(&search, &sides, Stage::Cluster(None)).run(&mut gains)?;
        }
        if was_deny && *target != Target::Cluster && gains.shown.is_empty() {
            Pass::new(&search, &sides, Stage::Type(&AlreadyShown::default())).run(&mut gains)?;
        }
        if let Some(gain) = gains.shown.drain(..).next() {
            return Ok(Some(gain));
        }
    }
    gains.unproven.pop().map_or(Ok(None), |unproven| Err(unproven.cause))
}

/// Aggregations that are not recomputed for each user show a type even if the filters hide all its resources.
fn targets(types: &[Text], sources: &SourcePairs<'_>) -> Vec<Target> {
    let unfiltered = |name| sources.after(name).filter(|source| !source.recomputes_aggregations());
    if types.is_empty() {
        return vec![Target::Cluster];
    }
    types.iter().flat_map(|name| Target::of_type(name, unfiltered(name))).collect()
}

/// A banned request that the edited policy itself newly shows, and that no policy above it hides.
fn shown_by_edit<'a>(search: &Search<'a>, sides: &Sides<'a>) -> Result<Option<Gain>, Cause> {
    let Some(&Edit { old, new }) = search.roster.edits.first() else { return Ok(None) };
    for part in sides.new.of(new)?.iter().filter(|part| search.is_wanted(part)) {
        let Some(clusters) = sides.old.newly_shown(old, part, &sides.new)? else { continue };
        let goal = Goal { old: None, new: &sides.new, start: part, with_cluster: false };
        for (_, region) in search.regions(part, &sides.new, &clusters, Which::Hiding)? {
            if let Some((_, gain)) = goal.reach(&region, &[&search.cluster.new])? {
                // A higher Allow may show the example too, but this policy is the one that is being judged.
                let (policy, path) = (part.claim.policy.name().into(), part.claim.path());
                return Ok(Some(Gain { policy, path, ..gain }));
            }
        }
    }
    Ok(None)
}
