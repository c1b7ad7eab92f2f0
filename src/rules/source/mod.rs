//! The rules for a MetricSource. Most of what can go wrong shows in the policies that list its type, so the engine
//! runs their rules before and after the write.

use super::{Check, Comparison, Fault, Judged, Lookup, Rule, Write};
use crate::model::{FieldType, JudgedKind, Kind, MetricSource, Path, Registration, SourceSpec, id};
use crate::text::{Quoted, Text};

impl Judged for SourceSpec {
    const REGISTRATION: Registration = Registration::USUAL;
    const DEPENDENT_KIND: Option<JudgedKind> = Some(JudgedKind::MonitorAccessPolicy);

    fn check(source: &MetricSource, check: &mut Check<'_>) {
        let (api_version, kind) = source.spec.collected_kind();
        if !kind.eq_ignore_ascii_case("Secret")
            || api_version.split_once('/').is_some_and(|(group, _)| !group.is_empty())
        {
            return;
        }
        for (index, field) in source.spec.extracted_fields().iter().enumerate() {
            if reaches_secret_data(&field.path) && !field.value_type.is(FieldType::ArrayLength) {
                let message = format_args!(
                    "{} reads the data of Secrets, which everyone who may see this type can then read; extract only \
                     their metadata or type",
                    Quoted(&field.path)
                );
                let path = Path::SPEC.entry("fields", index);
                check.report(Rule::DangerousPermission, path.field("path"), message).about(&field.path);
            }
        }
    }

    fn tolerance<'a>(
        comparison: Comparison<'a, Self>,
        _: Vec<Fault>,
    ) -> impl FnMut(&Fault, bool) -> bool + 'a {
        let (old, new) = (comparison.old, comparison.new);
        // Other Secrets, or another type name and so other readers, would be a gain through the same field.
        let reaches_the_same = old.spec.collects_like(&new.spec)
            && new.spec.type_name().is_none_or(|name| old.spec.type_name() == Some(name))
            && (old.is_well_formed() || !new.is_well_formed());
        move |fault: &Fault, was_stored| {
            was_stored && (reaches_the_same || fault.rule != Rule::DangerousPermission)
        }
    }

    fn dependents(write: &Write<'_, Self>, check: &mut Check<'_>) -> Vec<Text> {
        let Some(policies) = check.catalog.policies() else { return Vec::new() };
        if let Some(new) = write.new.filter(|new| new.spec.type_name().is_some()) {
            // A policy and its MetricSource are usually applied together, so the watch may not have the policy yet.
            let lookup = Lookup::in_namespace(Kind::MonitorAccessPolicy, &new.metadata.namespace);
            for rule in [Rule::UnfilterableField, Rule::IneffectiveFilter] {
                check.must_confirm(rule, lookup.clone());
            }
        }
        let types = write.versions().filter_map(|it| Some((&it.metadata.namespace, it.spec.type_name()?)));
        let listing = types.flat_map(|(namespace, name)| policies.listing(namespace, name));
        listing.map(|policy| id(&policy.metadata.namespace, policy.name())).collect()
    }
}

/// Returns true if the value at `path` is, contains or lies in a Secret's data. `kubectl apply` keeps a copy of the
/// data in an annotation.
fn reaches_secret_data(path: &str) -> bool {
    let mut steps =
        path.split(['.', '[', ']', '\'', '"', '$', '{', '}', ' ']).filter(|step| !step.is_empty());
    match [steps.next(), steps.next(), steps.next()] {
        [None | Some("data" | "stringData"), ..] | [Some("metadata"), None | Some("annotations"), None] => {
            true
        }
        [Some("metadata"), Some("annotations"), _] => path.contains("last-applied-configuration"),
        _ => false,
    }
}
