//! An Allow and a Deny that meet.

use foldhash::{HashMap, HashSet};

use super::selectors::MAX_PATTERN_BYTES;
use crate::budget::{Budget, weight};
use crate::model::{ClusterDefault, ClusterSelector, Effect, Kind, Policy, PolicySpec};
use crate::pattern::Regex;
use crate::rules::{Check, Lookup, Rule};
use crate::text::Quoted;

/// The search stops after this many: a Deny on a large group may meet every Allow there is.
const REPORTED: usize = 10;

pub fn check(policy: &Policy, check: &mut Check<'_>) {
    let (spec, namespace) = (&policy.spec, &policy.metadata.namespace);
    let Some(policies) = check.catalog.policies().filter(|_| check.runs(Rule::PolicyConflict)) else {
        return;
    };
    let (Some(effect), Some((start, end))) = (spec.access.effect.known(), spec.remaining_life(check.now))
    else {
        return;
    };
    let lookup = Lookup::in_namespace(Kind::MonitorAccessPolicy, namespace);
    check.relies_on(Rule::PolicyConflict, lookup.clone());

    let (budget, now) = (check.budget, check.now);
    let opposite = if effect == Effect::Allow { Effect::Deny } else { Effect::Allow };
    let sharing = spec.principals().flat_map(|shared| {
        policies.naming(namespace, opposite, &shared).map(move |other| (other, shared.clone()))
    });
    let mut seen = HashSet::from_iter([policy.name()]);
    let mut clusters = Clusters { patterns: HashMap::default(), budget };
    let conflicts = sharing.take_while(|_| budget.spend(30)).filter(|(other, _)| {
        let (allow, deny) = if effect == Effect::Allow { (spec, &other.spec) } else { (&other.spec, spec) };
        deny.identity.priority >= allow.identity.priority
            && seen.insert(other.name())
            && other.spec.remaining_life(now).is_some_and(|(from, until)| from <= end && start <= until)
            && clusters.may_be_shared(allow, deny)
    });
    for (other, shared) in conflicts.take(REPORTED) {
        let priority = other.spec.identity.priority;
        let outcome = if priority == spec.identity.priority {
            "either may win; give them different priorities"
        } else {
            "the Deny wins; check that this is meant"
        };
        let message = format_args!(
            "the {} {} (priority {priority}) also names {shared} and may match the same clusters, where {outcome}",
            other.spec.access.effect,
            Quoted(other.name())
        );
        check
            .report(Rule::PolicyConflict, "spec.identity", message)
            .identified_by(other.name())
            .resting_on([lookup.clone()]);
    }
}

/// Compares selectors, compiling each pattern at most once.
struct Clusters<'a> {
    patterns: HashMap<&'a str, Option<Regex>>,
    budget: &'a Budget,
}

impl<'a> Clusters<'a> {
    fn may_be_shared(&mut self, allow: &'a PolicySpec, deny: &'a PolicySpec) -> bool {
        let selectors = |policy: &'a PolicySpec| policy.rules().iter().map(|rule| &rule.selector);
        let opens_all = allow.cluster_default().is(ClusterDefault::Allow);
        let pairs = selectors(allow).flat_map(|left| selectors(deny).map(move |right| (left, right)));
        let budget = self.budget;
        let size = |selector: &ClusterSelector| {
            let labels = selector.labels.iter().flat_map(|(key, value)| [key, value]);
            2 + 3 * weight(selector.names.iter().chain(labels)) + selector.pattern.len() / 8
        };
        opens_all && !deny.rules().is_empty()
            || pairs
                .take_while(|(left, right)| budget.spend(size(left) + size(right)))
                .any(|(left, right)| self.may_meet(left, right))
    }

    fn may_meet(&mut self, left: &'a ClusterSelector, right: &'a ClusterSelector) -> bool {
        let names: HashSet<_> = left.names.iter().collect();
        right.names.iter().any(|name| names.contains(name))
            || labels_may_meet(left, right)
            || labels_may_meet(right, left)
            || patterns_may_meet(&left.pattern, &right.pattern)
            || self.matches_a_name(left, right)
            || self.matches_a_name(right, left)
    }

    fn matches_a_name(&mut self, by_pattern: &'a ClusterSelector, by_name: &ClusterSelector) -> bool {
        let (pattern, budget) = (by_pattern.pattern.as_str(), self.budget);
        if by_name.names.is_empty() || !(1..=MAX_PATTERN_BYTES).contains(&pattern.len()) {
            return false;
        }
        let parse = || Regex::parse(pattern).ok().filter(|regex| budget.spend(regex.setup_cost()));
        self.patterns.entry(pattern).or_insert_with(parse).as_ref().is_some_and(|regex| {
            by_name
                .names
                .iter()
                .take_while(|name| budget.spend(regex.cost(name.len())))
                .any(|name| regex.is_match(name))
        })
    }
}

/// Any cluster may carry any labels, so only two different values for one label keep selectors apart.
fn labels_may_meet(by_labels: &ClusterSelector, other: &ClusterSelector) -> bool {
    let agree =
        || by_labels.labels.iter().all(|(key, value)| other.labels.get(key).is_none_or(|it| it == value));
    !by_labels.labels.is_empty()
        && (!other.names.is_empty() || !other.pattern.is_empty() || !other.labels.is_empty() && agree())
}

/// Two patterns are told apart only by how their matches must start, as `^dev-` and `^prod-` are.
fn patterns_may_meet(left: &str, right: &str) -> bool {
    let (left_start, right_start) = (fixed_start(left), fixed_start(right));
    !left.is_empty()
        && !right.is_empty()
        && (left_start.starts_with(right_start) || right_start.starts_with(left_start))
}

fn fixed_start(pattern: &str) -> &str {
    let Some(anchored) = pattern.strip_prefix('^').filter(|_| !pattern.contains('|')) else { return "" };
    let rest = anchored.trim_start_matches(|next: char| next.is_ascii_alphanumeric() || next == '-');
    // A repetition can make the last character optional, even from behind a flag group or an empty quote.
    let optional = usize::from(rest.starts_with(['*', '?', '{', '(', '\\']));
    anchored.get(..(anchored.len() - rest.len()).saturating_sub(optional)).unwrap_or_default()
}
