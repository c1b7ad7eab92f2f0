//! A rule's `resources`: how each type's settings fit that type and one another.

use std::fmt::Display;

use foldhash::HashSet;

use super::sources::Sources;
use super::{filters, severity_of_filters};
use crate::model::{BuiltInType, Effect, PolicySpec, Resources, TypeAccess, Visibility};
use crate::rules::{Check, Rule};
use crate::text::Quoted;

pub fn check(
    path: &dyn Display,
    resources: &Resources,
    policy: &PolicySpec,
    sources: &Sources<'_>,
    check: &mut Check<'_>,
) {
    if resources.legacy.is_some() {
        let message = "is the map of ClusterPulse 0.x, whose filters are not checked; write a list of entries, each with a type";
        check.report(Rule::LegacyResources, path, message);
    }
    let mut seen = HashSet::default();
    for (index, access) in resources.types.iter().enumerate() {
        let path = format_args!("{path}[{index}]");
        check.require_known(
            Rule::InvalidValue,
            format_args!("{path}.visibility"),
            "visibility",
            &access.visibility,
        );
        check_visibility(&path, access, policy, check);
        filters::check(&format_args!("{path}.filters"), access, policy, check);
        if access.name.trim().is_empty() {
            check.report(Rule::InvalidValue, format_args!("{path}.type"), "is empty; name a type");
            continue;
        }
        if !seen.insert(&access.name) {
            let message = format_args!(
                "{} is listed twice, and only one entry counts; merge them",
                Quoted(&access.name)
            );
            check
                .report(Rule::DuplicateResourceType, format_args!("{path}.type"), message)
                .severity(severity_of_filters(policy));
        }
        match access.name.parse() {
            Ok(built_in) => check_built_in(&path, built_in, access, policy, check),
            Err(_) => {
                check_custom(&path, access, check);
                sources.check(&path, access, policy, check);
            }
        }
    }
}

fn check_visibility(path: &dyn Display, access: &TypeAccess, policy: &PolicySpec, check: &mut Check<'_>) {
    let contradiction = match access.visibility.known() {
        Some(Visibility::Filtered) if access.filters.is_empty() && access.aggregations.is_empty() => {
            let message = format_args!(
                "is \"filtered\" with no filter, which shows every {}; add filters or write \"all\"",
                Quoted(&access.name)
            );
            check
                .report(Rule::IneffectiveFilter, format_args!("{path}.visibility"), message)
                .severity(severity_of_filters(policy));
            return;
        }
        _ if access.filters.is_empty() => return,
        _ if policy.is(Effect::Deny) => {
            "are not used in a Deny, which blocks the whole cluster; put them in an Allow"
        }
        Some(Visibility::All) => {
            "apply though visibility is \"all\"; write visibility: filtered, or remove them"
        }
        Some(Visibility::None) => {
            "are not used, as visibility is \"none\"; write visibility: filtered, or remove them"
        }
        Some(Visibility::Filtered) | None => return,
    };
    check.report(Rule::ContradictorySetting, format_args!("{path}.filters"), contradiction);
}

fn check_built_in(
    path: &dyn Display,
    built_in: BuiltInType,
    access: &TypeAccess,
    policy: &PolicySpec,
    check: &mut Check<'_>,
) {
    let name = Quoted(&access.name);
    if !built_in.is_namespaced() {
        filters::check_without_namespaces(path, access, policy, None, check);
    }
    if !access.filters.fields.is_empty() {
        let message = format_args!(
            "{name} have no fields, so \"allowed\" hides all of them and \"denied\" none; filter by names or labels"
        );
        check
            .report(Rule::IneffectiveFilter, format_args!("{path}.filters.fields"), message)
            .severity(severity_of_filters(policy));
    }
    if !access.aggregations.is_empty() {
        let message = format_args!("{name} have no aggregations; remove these");
        check.report(Rule::ContradictorySetting, format_args!("{path}.aggregations"), message);
    }
}

fn check_custom(path: &dyn Display, access: &TypeAccess, check: &mut Check<'_>) {
    if !access.filters.labels.is_empty() {
        let message = format_args!(
            "a custom type has no labels, so this hides every {}; filter by fields",
            Quoted(&access.name)
        );
        check.report(Rule::ContradictorySetting, format_args!("{path}.filters.labels"), message);
    }
    if !access.aggregations.include.is_empty() && !access.aggregations.exclude.is_empty() {
        let message =
            "has both include and exclude, on which ClusterPulse and its guide differ; keep one of the two";
        check.report(Rule::ContradictorySetting, format_args!("{path}.aggregations"), message);
    }
}
