//! A rule's `resources`: whether the settings of each entry fit its type and one another.

use foldhash::HashSet;

use super::{Context, RULES, filters, sources};
use crate::model::{BuiltInType, Path, Resources, TypeAccess, Visibility};
use crate::rules::{Check, Rule};
use crate::text::Quoted;
use crate::visibility::ResourceType;

pub(super) fn check(context: &Context<'_>, check: &mut Check<'_>) {
    for (index, rule) in context.policy.spec.rules().iter().enumerate() {
        check_resources(RULES.item(index).field("resources"), &rule.resources, context, check);
    }
}

fn check_resources(path: Path<'_>, resources: &Resources, context: &Context<'_>, check: &mut Check<'_>) {
    if resources.legacy.is_some() {
        let message = "is the map of ClusterPulse 0.x, whose filters are not checked; write a list of entries, each with a type";
        check.report(Rule::LegacyResources, path, message);
    }
    let mut seen = HashSet::default();
    for (index, entry) in resources.types.iter().enumerate() {
        let path = path.item(index);
        check.require_known(Rule::InvalidValue, path.field("visibility"), "visibility", &entry.visibility);
        let built_in = entry.name.parse().ok();
        check_visibility(path, entry, built_in, context, check);
        if entry.name.trim().is_empty() {
            check.report(Rule::InvalidValue, path.field("type"), "is empty; name a type");
            filters::check(path, entry, &[ResourceType::Custom(None)], context, check);
            continue;
        }
        if !seen.insert(&entry.name) {
            let message = format_args!(
                "{} is listed twice, and only one entry counts; merge them",
                Quoted(&entry.name)
            );
            let reported = check.report(Rule::DuplicateResourceType, path.field("type"), message);
            reported.about(&entry.name).severity(context.severity_of_filters());
        }
        match built_in {
            Some(built_in) => check_built_in(path, entry, built_in, context, check),
            None => check_custom(path, entry, context, check),
        }
    }
}

fn check_visibility(
    path: Path<'_>,
    entry: &TypeAccess,
    built_in: Option<BuiltInType>,
    context: &Context<'_>,
    check: &mut Check<'_>,
) {
    let restricts_aggregations = built_in.is_none() && !entry.aggregations.is_empty();
    let contradiction = match entry.visibility.known() {
        Some(Visibility::Filtered) if entry.filters.is_empty() && !restricts_aggregations => {
            let message = format_args!(
                "is \"filtered\" but there is no filter, so all of {} is shown; add filters or write \"all\"",
                Quoted(&entry.name)
            );
            let reported = check.report(Rule::IneffectiveFilter, path.field("visibility"), message);
            reported.about(&entry.name).anywhere().severity(context.severity_of_filters());
            return;
        }
        _ if entry.filters.is_empty() => return,
        _ if context.is_deny() => {
            "are not used in a Deny, which blocks the whole cluster; put them in an Allow"
        }
        Some(Visibility::All) => {
            "apply although visibility is \"all\"; write visibility: filtered, or remove them"
        }
        Some(Visibility::None) => {
            "are not used, because visibility is \"none\"; write visibility: filtered, or remove them"
        }
        Some(Visibility::Filtered) | None => return,
    };
    check.report(Rule::ContradictorySetting, path.field("filters"), contradiction).about(&entry.name);
}

fn check_built_in(
    path: Path<'_>,
    entry: &TypeAccess,
    built_in: BuiltInType,
    context: &Context<'_>,
    check: &mut Check<'_>,
) {
    filters::check(path, entry, &[ResourceType::BuiltIn(built_in)], context, check);
    if built_in == BuiltInType::Pods {
        let message = "ClusterPulse 1.0 has no list of pods and never applies this entry; remove it, or collect pods with a \
                       MetricSource and list that type";
        check.report(Rule::UnenforcedSetting, path.field("type"), message);
    }
    if !entry.aggregations.is_empty() {
        let message = format_args!("{} have no aggregations; remove these", Quoted(&entry.name));
        check.report(Rule::ContradictorySetting, path.field("aggregations"), message).about(&entry.name);
    }
}

fn check_custom(path: Path<'_>, entry: &TypeAccess, context: &Context<'_>, check: &mut Check<'_>) {
    let mut types = Vec::from_iter(
        sources::check(path, entry, context, check).into_iter().map(Some).map(ResourceType::Custom),
    );
    if types.is_empty() {
        types.push(ResourceType::Custom(None));
    }
    filters::check(path, entry, &types, context, check);
    if !entry.aggregations.include.is_empty() && !entry.aggregations.exclude.is_empty() {
        let message = "has both include and exclude; ClusterPulse applies both, although its guide says that include wins; keep one of the two";
        check.report(Rule::ContradictorySetting, path.field("aggregations"), message).about(&entry.name);
    }
}
