//! A custom type against the MetricSource that defines it.

use std::cell::OnceCell;
use std::fmt::Display;

use strum::VariantNames;

use super::{filters, severity_of_filters};
use crate::catalog::Table;
use crate::model::{BuiltInType, Kind, MetricSource, Policy, PolicySpec, SourceSpec, TypeAccess};
use crate::rules::{Check, Lookup, Rule};
use crate::text::{Dictionary, Key, Listed, Quoted};

/// The MetricSources of one policy's namespace.
pub struct Sources<'a> {
    table: Option<&'a Table<SourceSpec>>,
    namespace: &'a str,
    type_names: OnceCell<Dictionary>,
}

impl<'a> Sources<'a> {
    pub fn of(policy: &'a Policy, check: &Check<'a>) -> Self {
        Self {
            table: check.catalog.metric_sources(),
            namespace: &policy.metadata.namespace,
            type_names: OnceCell::new(),
        }
    }

    fn lookup(&self) -> Lookup {
        Lookup::in_namespace(Kind::MetricSource, self.namespace)
    }

    pub fn check(&self, path: &dyn Display, access: &TypeAccess, policy: &PolicySpec, check: &mut Check<'_>) {
        let Some(table) = self.table else { return };
        self.note_reliance(access, policy, check);
        // Should two sources claim one type, whatever either of them offers is accepted.
        let sources = Vec::from_iter(table.defining(self.namespace, &access.name));
        let size = |source: &&MetricSource| {
            10 + source.spec.filterable_fields().len() + source.spec.aggregations().count()
        };
        let asked = 1
            + access.filters.fields.iter().len()
            + access.aggregations.include.len()
            + access.aggregations.exclude.len();
        if !check.budget.spend(sources.iter().map(size).sum::<usize>().saturating_mul(asked)) {
            return;
        }
        if sources.is_empty() {
            return self.report_unknown(path, table, &access.name, check);
        }
        if sources.iter().all(|source| source.spec.is_cluster_scoped()) {
            filters::check_without_namespaces(path, access, policy, Some(self.lookup()), check);
        }
        self.check_fields(path, access, policy, &sources, check);
        self.check_aggregations(path, access, &sources, check);
    }

    fn note_reliance(&self, access: &TypeAccess, policy: &PolicySpec, check: &mut Check<'_>) {
        let uses_filters = severity_of_filters(policy) == crate::rules::Severity::Usual;
        let reliance = [
            (Rule::UnknownResourceType, true),
            (Rule::UnknownAggregation, !access.aggregations.is_empty()),
            (Rule::UnfilterableField, uses_filters && !access.filters.fields.is_empty()),
        ];
        for (rule, _) in reliance.into_iter().filter(|(_, applies)| *applies) {
            check.relies_on(rule, self.lookup());
        }
        if uses_filters && access.filters.namespaces.is_some() {
            check.relies_on(Rule::IneffectiveFilter, self.lookup());
        }
    }

    fn report_unknown(
        &self,
        path: &dyn Display,
        table: &Table<SourceSpec>,
        name: &str,
        check: &mut Check<'_>,
    ) {
        let type_names = self.type_names.get_or_init(|| {
            let custom = table.in_namespace(self.namespace).filter_map(|source| source.spec.type_name());
            custom.chain(BuiltInType::VARIANTS.iter().copied()).collect()
        });
        let advice =
            check.suggest(Rule::UnknownResourceType, type_names, name).or("create one or remove this entry");
        let message = format_args!("no MetricSource in this namespace defines {}{advice}", Quoted(name));
        check
            .report(Rule::UnknownResourceType, format_args!("{path}.type"), message)
            .identified_by(name)
            .resting_on([self.lookup()]);
    }

    fn check_fields(
        &self,
        path: &dyn Display,
        access: &TypeAccess,
        policy: &PolicySpec,
        sources: &[&MetricSource],
        check: &mut Check<'_>,
    ) {
        let offered =
            sources.iter().flat_map(|source| source.spec.filterable_fields()).map(|field| field.as_str());
        for (field, _) in
            access.filters.fields.iter().filter(|(field, _)| !offered.clone().any(|it| it == *field))
        {
            let message = format_args!(
                "{} is not a filterable field of {} (it has {}); use one that is, or add it to the MetricSource and apply that first",
                Quoted(field),
                Quoted(&access.name),
                listed(offered.clone())
            );
            check
                .report(Rule::UnfilterableField, format_args!("{path}.filters.fields{}", Key(field)), message)
                .severity(severity_of_filters(policy))
                .resting_on([self.lookup()]);
        }
    }

    fn check_aggregations(
        &self,
        path: &dyn Display,
        access: &TypeAccess,
        sources: &[&MetricSource],
        check: &mut Check<'_>,
    ) {
        let offered = sources.iter().flat_map(|source| source.spec.aggregations());
        for (list, names) in
            [("include", &access.aggregations.include), ("exclude", &access.aggregations.exclude)]
        {
            for (index, name) in
                names.iter().enumerate().filter(|(_, name)| !offered.clone().any(|it| it == *name))
            {
                let message = format_args!(
                    "{} is not an aggregation of {} (it has {}); correct or remove it",
                    Quoted(name),
                    Quoted(&access.name),
                    listed(offered.clone())
                );
                let path = format_args!("{path}.aggregations.{list}[{index}]");
                check.report(Rule::UnknownAggregation, path, message).resting_on([self.lookup()]);
            }
        }
    }
}

fn listed<'a>(names: impl Iterator<Item = &'a str> + Clone) -> impl Display {
    std::fmt::from_fn(move |out| match names.clone().next() {
        Some(_) => Listed::first(12, names.clone().map(Quoted)).fmt(out),
        None => out.write_str("none"),
    })
}
