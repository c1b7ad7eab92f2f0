//! Whether an entry for a custom type fits the MetricSource that defines the type.

use std::cell::OnceCell;
use std::fmt::Display;

use strum::VariantNames;

use super::Context;
use crate::catalog::{Catalog, Table};
use crate::model::{BuiltInType, Kind, Path, Policy, SourceSpec, TypeAccess, Visibility};
use crate::rules::{Check, Lookup, Rule, Severity};
use crate::text::{Dictionary, Listed, Quoted};
use crate::visibility::AggregationMatch;

/// The steps that it takes to find one MetricSource.
const SOURCE_COST: usize = 10;

/// The MetricSources of one policy's namespace.
pub(super) struct MetricSources<'a> {
    table: Option<&'a Table<SourceSpec>>,
    namespace: &'a str,
    type_names: OnceCell<Dictionary>,
}

impl<'a> MetricSources<'a> {
    pub(super) fn of(policy: &'a Policy, catalog: &'a Catalog) -> Self {
        Self {
            table: catalog.metric_sources(),
            namespace: &policy.metadata.namespace,
            type_names: OnceCell::new(),
        }
    }

    pub(super) fn lookup(&self) -> Lookup {
        Lookup::in_namespace(Kind::MetricSource, self.namespace)
    }

    /// The sources that define `type_name`. There should be just one.
    pub(super) fn defining(&self, type_name: &str) -> impl Iterator<Item = &'a SourceSpec> + use<'a> {
        let sources = self.table.map(|table| table.defining(self.namespace, type_name));
        sources.into_iter().flatten().map(|source| &source.spec)
    }

    fn type_names(&self) -> &Dictionary {
        self.type_names.get_or_init(|| {
            let sources = self.table.into_iter().flat_map(|table| table.in_namespace(self.namespace));
            sources
                .filter_map(|source| source.spec.type_name())
                .chain(BuiltInType::VARIANTS.iter().copied())
                .collect()
        })
    }
}

/// Checks `entry` against each source of its type, because ClusterPulse may use any of them. Returns the sources.
pub(super) fn check<'a>(
    path: Path<'_>,
    entry: &TypeAccess,
    context: &Context<'a>,
    check: &mut Check<'_>,
) -> Vec<&'a SourceSpec> {
    if context.sources.table.is_none() {
        return Vec::new();
    }
    note_reliance(entry, context, check);
    let sources = Vec::from_iter(context.sources.defining(&entry.name));
    if sources.is_empty() {
        let advice = check.suggest(Rule::UnknownResourceType, context.sources.type_names(), &entry.name);
        let advice = advice.or("create one or remove this entry");
        let message =
            format_args!("no MetricSource in this namespace defines {}{advice}", Quoted(&entry.name));
        let reported =
            check.report(Rule::UnknownResourceType, path.field("type"), message).about(&entry.name);
        reported.severity(context.severity_of_filters()).resting_on([context.sources.lookup()]);
    } else if context.solver.spend(cost(entry, &sources)).is_err() {
        report_cut_short(path, entry, context, check);
        return Vec::new();
    } else {
        check_fields(path, entry, &sources, context, check);
        check_aggregations(path, entry, &sources, context, check);
    }
    sources
}

/// Each name that the entry uses is looked for among all the names of each source.
fn cost(entry: &TypeAccess, sources: &[&SourceSpec]) -> usize {
    let size = |source: &&SourceSpec| {
        SOURCE_COST
            + source.filterable_fields().len()
            + source.field_names().count()
            + source.aggregations().count()
    };
    let of_fields =
        entry.filters.fields.iter().map(|(_, lists)| 1 + lists.allowed.len() + lists.denied.len());
    let used =
        1 + of_fields.sum::<usize>() + entry.aggregations.include.len() + entry.aggregations.exclude.len();
    sources.iter().map(size).sum::<usize>().saturating_mul(used)
}

/// Returns true if a source can make one of the entry's filters leak.
fn has_filters_at_risk(entry: &TypeAccess, context: &Context<'_>) -> bool {
    !context.is_deny() && (entry.filters.namespaces.is_some() || !entry.filters.fields.is_empty())
}

fn report_cut_short(path: Path<'_>, entry: &TypeAccess, context: &Context<'_>, check: &mut Check<'_>) {
    let (rule, severity) = match has_filters_at_risk(entry, context) {
        true => (Rule::UnfilterableField, Severity::Usual),
        false => (Rule::UnknownAggregation, Severity::Harmless),
    };
    let message = format_args!(
        "the comparison with the MetricSource of {} was cut short at the work limit; make the policy or the source smaller",
        Quoted(&entry.name)
    );
    check.report(rule, path.field("type"), message).about(&entry.name).severity(severity);
}

fn note_reliance(entry: &TypeAccess, context: &Context<'_>, check: &mut Check<'_>) {
    let is_at_risk = has_filters_at_risk(entry, context);
    let reliance = [
        (Rule::UnknownResourceType, true),
        (Rule::UnknownAggregation, !entry.aggregations.is_empty()),
        (Rule::UnfilteredAggregations, !entry.filters.is_empty()),
        (Rule::UnfilterableField, is_at_risk && !entry.filters.fields.is_empty()),
        (Rule::IneffectiveFilter, is_at_risk),
    ];
    for (rule, _) in reliance.into_iter().filter(|(_, applies)| *applies && !context.is_deny()) {
        check.relies_on(rule, context.sources.lookup());
    }
}

fn check_fields(
    path: Path<'_>,
    entry: &TypeAccess,
    sources: &[&SourceSpec],
    context: &Context<'_>,
    check: &mut Check<'_>,
) {
    let type_name = Quoted(&entry.name);
    for (field, _) in entry.filters.fields.iter() {
        let unlisted = sources.iter().find(|source| !source.filterable_fields().contains(field));
        let is_missing = sources.iter().any(|source| source.field(field).is_none());
        let message = match unlisted {
            Some(source) => format!(
                "{} is not a filterable field of {type_name} (it has {}); use one that is, or add it to the MetricSource and apply that first",
                Quoted(field),
                listed(source.filterable_fields().iter().map(|field| field.as_str()))
            ),
            None if is_missing => format!(
                "the MetricSource of {type_name} never extracts or computes {}, so ClusterPulse compares an empty value; \
                 add it to the source's fields, or filter by another field",
                Quoted(field)
            ),
            None => continue,
        };
        let reported = check.report(
            Rule::UnfilterableField,
            path.field("filters").field("fields").field(field),
            message,
        );
        // A filter on a field that is only unlisted still works, so losing the field is a new fault.
        let reported =
            if is_missing { reported.about(&entry.name).about(field) } else { reported.about(&entry.name) };
        reported.severity(context.severity_of_filters()).resting_on([context.sources.lookup()]);
    }
}

fn check_aggregations(
    path: Path<'_>,
    entry: &TypeAccess,
    sources: &[&SourceSpec],
    context: &Context<'_>,
    check: &mut Check<'_>,
) {
    let offered = sources.iter().flat_map(|source| source.aggregations());
    for (list, names) in entry.aggregations.lists() {
        for (index, name) in
            names.iter().enumerate().filter(|(_, name)| !offered.clone().any(|it| it == *name))
        {
            let message = format_args!(
                "{} is not an aggregation of {} (it has {}); correct or remove it",
                Quoted(name),
                Quoted(&entry.name),
                listed(offered.clone())
            );
            let reported = check.report(
                Rule::UnknownAggregation,
                path.field("aggregations").entry(list, index),
                message,
            );
            reported
                .about(&entry.name)
                .about(name)
                .severity(context.severity_of_filters())
                .resting_on([context.sources.lookup()]);
        }
    }
    let unfiltered = sources
        .iter()
        .filter(|source| !source.recomputes_aggregations())
        .flat_map(|source| source.aggregations());
    let shown = unfiltered.filter(|name| AggregationMatch::of(&entry.aggregations, name).passes());
    let is_filtered =
        !entry.filters.is_empty() && !entry.visibility.is(Visibility::None) && !context.is_deny();
    if is_filtered && shown.clone().next().is_some() {
        let message = format_args!(
            "the MetricSource of {} has filterAggregations: false, so the aggregations {} also count the resources that these \
             filters hide; exclude those aggregations, or set filterAggregations: true",
            Quoted(&entry.name),
            listed(shown)
        );
        let reported = check.report(Rule::UnfilteredAggregations, path.field("filters"), message);
        reported.about(&entry.name).resting_on([context.sources.lookup()]);
    }
}

fn listed<'a>(names: impl Iterator<Item = &'a str> + Clone) -> impl Display {
    std::fmt::from_fn(move |out| match names.clone().next() {
        Some(_) => Listed::first(12, names.clone().map(Quoted)).fmt(out),
        None => out.write_str("none"),
    })
}
