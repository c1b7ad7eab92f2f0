//! Whether two policies with a subject in common get in each other's way.

use itertools::Itertools;
use strum::VariantNames;

use crate::model::{BuiltInType, Effect, Policy, TypeAccess};
use crate::pattern::{Language, Solver, Undecided, Universe};
use crate::rules::policy::shows_more;
use crate::rules::policy::sources::MetricSources;
use crate::text::Quoted;
use crate::visibility::{Claim, Regions, Shown, Topic};

/// The policy under review, and a stored one.
pub(super) struct PolicyPair<'a> {
    pub own: &'a Policy,
    pub own_clusters: &'a Language,
    pub other: &'a Policy,
    pub sources: &'a MetricSources<'a>,
    pub solver: &'a Solver<'a>,
}

/// The end of a sentence that describes a conflict and how to fix it.
type Conflict = Result<Option<String>, Undecided>;

fn priority(policy: &Policy) -> i64 {
    policy.spec.identity.priority
}

fn allows_by_default(policy: &Policy) -> bool {
    policy.spec.is(Effect::Allow) && policy.spec.has_default_allow()
}

impl PolicyPair<'_> {
    /// A quick test that rules out most pairs. If it returns false, there is no conflict.
    pub(super) fn may_conflict(&self) -> bool {
        let is_above = |high: &Policy, low: &Policy| {
            high.spec.is(Effect::Allow)
                && priority(high) >= priority(low)
                && (low.spec.is(Effect::Deny)
                    || priority(high) == priority(low)
                    || high.spec.affects_lower_policies())
        };
        let may_meet = || {
            self.other.spec.rules().iter().any(|rule| rule.selector.clusters().may_meet(self.own_clusters))
        };
        (allows_by_default(self.own) || allows_by_default(self.other) || may_meet())
            && (is_above(self.own, self.other) || is_above(self.other, self.own))
    }

    pub(super) fn conflict(&self) -> Conflict {
        for (high, low) in [(self.own, self.other), (self.other, self.own)] {
            let conflict = match low.spec.access.effect.known() {
                _ if !high.spec.is(Effect::Allow) || priority(high) < priority(low) => None,
                Some(Effect::Deny) => self.allow_over_deny(high, low)?,
                Some(Effect::Allow) => self.allow_over_allow(high, low)?,
                None => None,
            };
            if conflict.is_some() {
                return Ok(conflict);
            }
        }
        Ok(None)
    }

    fn allow_over_deny(&self, allow: &Policy, deny: &Policy) -> Conflict {
        let shared = self.shared_cluster()?;
        let outcome = if priority(allow) == priority(deny) { "either may win" } else { "the Allow wins" };
        Ok(shared.map(|cluster| {
            format!("on the cluster {} {outcome}; give the Deny the higher priority", Quoted(&cluster))
        }))
    }

    fn shared_cluster(&self) -> Result<Option<String>, Undecided> {
        let other_clusters = self.other.spec.clusters();
        // Matching a few names is far cheaper than searching two automata.
        for (policy, clusters) in [(self.own, &other_clusters), (self.other, self.own_clusters)] {
            let selectors = policy.spec.rules().iter().map(|rule| &rule.selector);
            if selectors.clone().all(|selector| selector.pattern.is_empty()) {
                for name in selectors.flat_map(|selector| &selector.names) {
                    if self.solver.contains(clusters, name)? && Universe::Subdomain.contains(name) {
                        return Ok(Some(name.to_string()));
                    }
                }
                return Ok(None);
            }
        }
        self.solver.common(Universe::Subdomain, self.own_clusters, &other_clusters)
    }

    /// `high` has at least the priority of `low`.
    fn allow_over_allow(&self, high: &Policy, low: &Policy) -> Conflict {
        // Every conflict is about an entry of one that restricts a type, and the other policy showing more of it.
        let is_tie = priority(high) == priority(low);
        let lifts_filters = allows_by_default(high);
        let is_at_stake = |entry: &&TypeAccess| {
            let is_built_in = BuiltInType::VARIANTS.contains(&entry.name.as_str());
            entry.restricts() && !entry.passes_on() && (is_tie || lifts_filters && is_built_in)
        };
        let mut restricted =
            low.spec.entries().filter(is_at_stake).map(|entry| entry.name.as_str()).unique().peekable();
        if restricted.peek().is_some() && (high.spec.rules() != low.spec.rules()) {
            let (high_regions, low_regions) =
                (Regions::of(high, self.solver)?, Regions::of(low, self.solver)?);
            for type_name in restricted {
                if let Some(conflict) = self.lifted(type_name, &high_regions, &low_regions, is_tie)? {
                    return Ok(Some(conflict));
                }
            }
        }
        self.falls_through(high, low)
    }

    /// Looks for a cluster on which `high` may decide in the place of `low`, and shows more of the type.
    fn lifted(&self, type_name: &str, high: &Regions<'_>, low: &Regions<'_>, is_tie: bool) -> Conflict {
        let (topic, source) = (Topic::of_type(type_name), self.sources.defining(type_name).next());
        for restricted in low.within(&low.policy().spec.clusters(), topic, self.solver)? {
            let Some(restriction) = restricted.claim.filter(|claim| claim.shown() != Shown::Everything)
            else {
                continue;
            };
            for region in high.within(&restricted.clusters, topic, self.solver)? {
                let Some(claim) = region.claim.filter(|claim| is_tie || claim.rule.is_none()) else {
                    continue;
                };
                if shows_more(claim, restriction, (type_name, source), self.solver)? {
                    return Ok(Some(describe_lifting(claim, restriction, type_name, &region.example)));
                }
            }
        }
        Ok(None)
    }

    /// Looks for a custom type that `high` lists with `visibility: none`, and that `low` then shows.
    fn falls_through(&self, high: &Policy, low: &Policy) -> Conflict {
        if !high.spec.entries().any(TypeAccess::passes_on) {
            return Ok(None);
        }
        let (high_regions, low_regions) = (Regions::of(high, self.solver)?, Regions::of(low, self.solver)?);
        for rule in high.spec.rules() {
            for entry in rule.resources.types.iter().filter(|entry| entry.passes_on()) {
                let topic = Topic::Custom(&entry.name);
                let hidden = high_regions.within(rule.selector.clusters(), topic, self.solver)?;
                let Some(hidden) = hidden.into_iter().find(|region| region.claim.is_none()) else { continue };
                let regions = low_regions.within(&hidden.clusters, topic, self.solver)?;
                if let Some(shown) = regions.into_iter().find(|region| region.claim.is_some()) {
                    return Ok(Some(format!(
                        "on the cluster {} the visibility: none of {} does not hide {}, because ClusterPulse goes on to {}; \
                         leave those clusters or subjects out of that policy",
                        Quoted(&shown.example),
                        Quoted(high.name()),
                        Quoted(&entry.name),
                        Quoted(low.name())
                    )));
                }
            }
        }
        Ok(None)
    }
}

fn describe_lifting(claim: Claim<'_>, restriction: Claim<'_>, type_name: &str, cluster: &str) -> String {
    let [wider, narrower, type_name, cluster] =
        [claim.policy.name(), restriction.policy.name(), type_name, cluster].map(Quoted);
    match claim.rule {
        None => format!(
            "on the cluster {cluster} the default: allow of {wider} shows the {type_name} that {narrower} hides; write default: none"
        ),
        Some(_) => format!(
            "on the cluster {cluster} either may win, although {wider} shows more of {type_name} than {narrower}; give them different priorities"
        ),
    }
}
