//! The MetricSources of one namespace, before and after a change.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use super::{Cause, Unproven};
use crate::model::{Effect, MetricSource, Policy, SourceSpec, TypeAccess};

/// The sources that define each custom type, by name. There should be only one for a type.
type ByType<'a> = BTreeMap<&'a str, Vec<&'a MetricSource>>;

pub(super) struct SourcePairs<'a> {
    old: ByType<'a>,
    new: ByType<'a>,
    /// The types that are defined afterwards, and were defined differently or not at all before.
    changed: BTreeSet<&'a str>,
}

impl<'a> SourcePairs<'a> {
    pub(super) fn new(old: &[&'a MetricSource], new: &[&'a MetricSource]) -> Self {
        let (old, new) = (by_type(old), by_type(new));
        let specs = |side: &ByType<'a>, name: &str| {
            Vec::from_iter(side.get(name).into_iter().flatten().map(|it| &it.spec))
        };
        let changed = new.keys().copied().filter(|name| specs(&old, name) != specs(&new, name)).collect();
        Self { old, new, changed }
    }

    pub(super) fn before(&self, type_name: &str) -> Option<&'a SourceSpec> {
        Some(&self.old.get(type_name)?.last()?.spec)
    }

    pub(super) fn after(&self, type_name: &str) -> Option<&'a SourceSpec> {
        Some(&self.new.get(type_name)?.last()?.spec)
    }

    /// Returns true if `policy` lists a type whose source has changed.
    pub(super) fn changed_for(&self, policy: &Policy) -> bool {
        !self.changed.is_empty() && listed_types(policy).any(|name| self.changed.contains(name))
    }

    /// A type of `policy` that has several sources. ClusterPulse takes any one of them.
    pub(super) fn ambiguous_type<'p>(&self, policy: &'p Policy) -> Option<&'p str> {
        listed_types(policy).find(|name| self.new.get(name).is_some_and(|sources| sources.len() > 1))
    }

    /// The changes whose effect depends on the data in the monitored clusters. They matter only for a type that
    /// some policy shows.
    pub(super) fn unproven(&self, old: &[&Policy], new: &[&Policy], now: Timestamp) -> Vec<Unproven> {
        let mut unproven = Vec::new();
        for (name, sources) in self.changed.iter().filter_map(|name| self.new.get_key_value(name)) {
            let entries = |policies| allowed_entries(policies, now).filter(|entry| entry.name == *name);
            let (Some(source), Some(_)) = (sources.last(), entries(new).next()) else { continue };
            let causes = match (self.old.get(name).map(Vec::as_slice), sources.len()) {
                (None, 1) => Vec::new(),
                (Some([before]), 1) => redefinitions(
                    &before.spec,
                    &source.spec,
                    entries(old).any(|entry| !entry.filters.is_empty()),
                ),
                _ => vec![Cause::AmbiguousType((*name).into())],
            };
            unproven.extend(causes.into_iter().map(|cause| Unproven::of(source, cause)));
        }
        unproven
    }
}

/// The types that the rules of `policy` have entries for.
pub(super) fn listed_types(policy: &Policy) -> impl Iterator<Item = &str> {
    policy.spec.entries().map(|entry| entry.name.as_str())
}

fn allowed_entries<'p>(policies: &'p [&'p Policy], now: Timestamp) -> impl Iterator<Item = &'p TypeAccess> {
    let may_show =
        move |it: &&&Policy| it.spec.is(Effect::Allow) && it.spec.remaining_life(now.into()).is_some();
    policies.iter().filter(may_show).flat_map(|policy| policy.spec.entries())
}

fn by_type<'a>(sources: &[&'a MetricSource]) -> ByType<'a> {
    let mut by_type = ByType::new();
    for source in sources {
        if let Some(name) = source.spec.type_name() {
            by_type.entry(name).or_default().push(source);
        }
    }
    by_type.values_mut().for_each(|sources| sources.sort_by_key(|source| source.name()));
    by_type
}

fn redefinitions(old: &SourceSpec, new: &SourceSpec, was_filtered: bool) -> Vec<Cause> {
    // A computed field can depend on any other, so it may change its meaning when another is added or removed.
    let inputs_changed = BTreeSet::from_iter(old.field_names()) != BTreeSet::from_iter(new.field_names());
    let may_differ =
        |name: &str| inputs_changed && new.computed_fields().iter().any(|field| field.name == name);
    let fields = new.field_names().filter(|name| {
        old.field(name).is_some_and(|field| Some(field) != new.field(name) || may_differ(name))
    });
    let kept = BTreeSet::from_iter(old.aggregations());
    let aggregations =
        new.aggregations().filter(|name| kept.contains(name) && !new.aggregates_like(old, name));
    let counts_hidden = was_filtered
        && old.recomputes_aggregations()
        && !new.recomputes_aggregations()
        && new.aggregations().next().is_some();
    (fields.map(|name| Cause::FieldRedefined(name.into())))
        .chain(aggregations.map(|name| Cause::AggregationRedefined(name.into())))
        .chain((!new.collects_like(old)).then_some(Cause::OtherResources))
        .chain(counts_hidden.then_some(Cause::UnfilteredAggregations))
        .collect()
}
