//! Whether each filter of an entry has an effect on the resources of its type.

use super::Context;
use super::entries::Lists;
use crate::model::{Path, TypeAccess, Visibility};
use crate::rules::{Check, Rule};
use crate::text::Quoted;
use crate::visibility::{Attribute, Condition, ResourceType, Test, Treatment};

/// `types` has several items if several MetricSources define the type. ClusterPulse may use any of them.
pub(super) fn check(
    path: Path<'_>,
    entry: &TypeAccess,
    types: &[ResourceType<'_>],
    context: &Context<'_>,
    check: &mut Check<'_>,
) {
    let (path, Some(&first)) = (path.field("filters"), types.first()) else { return };
    // With `visibility: none` no filter is used, so none can leak. `contradictory-setting` reports them.
    let is_used = !entry.visibility.is(Visibility::None);
    for Condition { attribute, test, .. } in first.conditions(entry) {
        let (filter, key) = attribute.keys();
        let filter_path = path.field(filter);
        let path = key.map_or(filter_path, |key| filter_path.field(key));
        let mut treatments = types.iter().map(|it| it.treatment(attribute));
        let treatment = treatments.find(|it| *it != Treatment::Applied).unwrap_or(Treatment::Applied);
        match test {
            _ if !is_used => {}
            Test::Lists(lists) if lists.is_empty() => report_empty(path, entry, context, check),
            _ => {
                check_treatment(path, entry, first, Condition { attribute, test, treatment }, context, check)
            }
        }
        if let Test::Lists(lists) = test {
            let is_applied = is_used && treatment == Treatment::Applied && !context.is_deny();
            let applied_to = if is_applied { types } else { &[] };
            Lists { path, type_name: &entry.name, attribute, lists, applied_to, context }.check(check);
        }
    }
}

fn report_empty(path: Path<'_>, entry: &TypeAccess, context: &Context<'_>, check: &mut Check<'_>) {
    let message = format_args!(
        "lists nothing, so it lets all of {} through; list what is allowed or denied, or write visibility: none",
        Quoted(&entry.name)
    );
    let reported = check.report(Rule::IneffectiveFilter, path, message);
    reported.about(&entry.name).anywhere().severity(context.severity_of_filters());
}

/// Reports a filter on something that the resources do not have.
fn check_treatment(
    path: Path<'_>,
    entry: &TypeAccess,
    resource_type: ResourceType<'_>,
    condition: Condition<'_>,
    context: &Context<'_>,
    check: &mut Check<'_>,
) {
    let is_custom = matches!(resource_type, ResourceType::Custom(_));
    let hides_all = match condition.treatment {
        Treatment::Applied => return,
        // `unfilterable-field` reports a field that the MetricSource does not have.
        Treatment::AppliedToEmptyText if is_custom => return,
        Treatment::AppliedToEmptyText => {
            let passing = condition.passing(&context.solver).ok().and_then(Result::ok);
            passing.is_some_and(|passing| context.solver.contains(&passing, "") == Ok(false))
        }
        Treatment::Skipped => false,
        Treatment::HidesAll => true,
    };
    let lacking = match condition.attribute {
        Attribute::Namespace => "namespace",
        Attribute::Name => "name",
        Attribute::Field(_) => "fields",
        Attribute::Label(_) => "labels",
    };
    let advice = match resource_type.treatment(Attribute::Name) {
        Treatment::Applied if is_custom => "filter by names or fields",
        Treatment::Applied => "filter by names",
        _ => "they cannot be filtered, so write visibility: none or all",
    };
    let (rule, effect) =
        if hides_all { (Rule::UnenforcedSetting, "all") } else { (Rule::IneffectiveFilter, "none") };
    if hides_all && context.is_deny() {
        return;
    }
    let message = format_args!(
        "ClusterPulse keeps no {lacking} for {}, so this filter hides {effect} of them; {advice}",
        Quoted(&entry.name)
    );
    let source = (is_custom && !hides_all).then(|| context.sources.lookup());
    let reported = check.report(rule, path, message).about(&entry.name);
    reported.severity(context.severity_of_filters()).resting_on(source);
}
