//! The rules for a RoleTemplate.

mod aggregation;
mod custom_rules;
mod dangers;
mod dependents;
mod grants;
mod inheritance;
mod references;
mod rights;

pub(crate) use self::dependents::{NAMED_ROLES, report_widened};
pub(super) use self::dependents::{custom_names, rely_on_roles};
use super::settings::is_official;
use super::{AcpVersion, Action, Check, Comparison, Fault, Judged, Lookup, Rule, Settings, Severity, Write};
use crate::defaults::{self, BuiltInLabels};
use crate::model::{
    Choice, Kind, Level, Metadata, Path, ReadLabels, Registration, RoleSpec, RoleTemplate, labels,
};
use crate::rbac::{self, Resolution};
use crate::text::{Listed, Quoted};

const LEVEL_LABEL: Path<'_> = Path::LABELS.field(labels::LEVEL);
const OFFICIAL_LABEL: Path<'_> = Path::LABELS.field(labels::OFFICIAL);

impl Judged for RoleSpec {
    const REGISTRATION: Registration = Registration {
        judges_deletes: true,
        is_mutated: true,
        labels: ReadLabels::Only(&[labels::LEVEL, labels::OFFICIAL]),
        ..Registration::USUAL
    };
    const DEFAULT_LABELS: Option<BuiltInLabels> = Some(defaults::role_labels);

    fn check(role: &RoleTemplate, check: &mut Check<'_>) {
        let is_custom = !check.settings.is_built_in(&role.metadata);
        check_metadata(role, is_custom, check);
        check_methods(&role.spec, is_custom, check);
        references::check(&role.spec, is_custom, check);
        custom_rules::check(&role.spec, check);
        aggregation::check(&role.spec, is_custom, check);
        if is_custom {
            let resolution = resolve(role, check);
            references::check_existence(&role.spec, &resolution, check);
            grants::check(role, &resolution, check);
        }
        if !role.spec.aggregation_rules.is_empty() {
            let path = Path::SPEC.field("aggregationRules");
            check.aside(Rule::SelectorMatchesNothing, path, |check| {
                aggregation::check_matches(&role.spec, check)
            });
        }
    }

    fn check_as_dependent(role: &RoleTemplate, check: &mut Check<'_>) {
        let resolution = resolve(role, check);
        grants::check(role, &resolution, check);
        // A selector that brings in a grant matches something.
        if resolution.selectors().any(|(entry, ..)| resolution.is_idle(entry)) {
            aggregation::check_matches(&role.spec, check);
        }
    }

    fn check_write(write: &Write<'_, Self>, check: &mut Check<'_>) {
        match write.new {
            Some(new) => aggregation::confirm_new_selectors(|| write.old(), new, check),
            None => write.versions().for_each(|deleted| check_deletion(deleted, check)),
        }
        if let Some(requester) = write.unprivileged_requester() {
            rights::check(write.old(), write.new, requester, check);
        }
    }

    fn tolerance<'a>(
        comparison: Comparison<'a, Self>,
        _: Vec<Fault>,
    ) -> impl FnMut(&Fault, bool) -> bool + 'a {
        inheritance::tolerance(comparison)
    }

    fn is_widened(comparison: Comparison<'_, Self>) -> bool {
        dependents::is_widened(comparison)
    }

    /// An absent label equals its default.
    fn metadata_agrees(old: &Metadata, new: &Metadata, settings: &Settings) -> bool {
        let [was, is] = [old, new].map(|role| role.label(labels::OFFICIAL).unwrap_or("false"));
        was == is && settings.level_of(old) == settings.level_of(new)
    }
}

/// Resolves `role` against the catalog of `check`.
pub(super) fn resolve<'r, 'c: 'r>(role: &'r RoleTemplate, check: &Check<'c>) -> Resolution<'r> {
    rbac::resolve(role, check.settings.default_level(), check.catalog, check.budget)
}

/// Resolves both versions, each against its own catalog.
fn resolve_both<'a>(comparison: Comparison<'a, RoleSpec>) -> [Resolution<'a>; 2] {
    let Comparison { old, new, before, after, settings, budget, .. } = comparison;
    [(old, before), (new, after)]
        .map(|(role, catalog)| rbac::resolve(role, settings.default_level(), catalog, budget))
}

fn check_metadata(role: &RoleTemplate, is_custom: bool, check: &mut Check<'_>) {
    match role.metadata.label(labels::LEVEL).map(Choice::<Level>::from) {
        Some(level) => check.require_known(Rule::InvalidLevel, LEVEL_LABEL, "level", &level),
        None => {
            let message = "is missing; set it to \"platform\", \"cluster\", \"project\" or \"namespace\"";
            check.report(Rule::InvalidLevel, LEVEL_LABEL, message);
        }
    }
    if is_custom && is_official(&role.metadata) {
        let message = "marks a built-in role, but this is a custom one; set it to \"false\"";
        check.report(Rule::OfficialLabel, OFFICIAL_LABEL, message);
    }
    if role.name().len() > labels::MAX_VALUE_LENGTH {
        let message = format_args!(
            "has {} characters, which is too many for the label {} on its ClusterRoles; use at most {}",
            role.name().len(),
            labels::ROLE_RELATIVE,
            labels::MAX_VALUE_LENGTH
        );
        check.report(Rule::NameTooLong, Path::NAME, message);
    }
}

fn check_methods(role: &RoleSpec, is_custom: bool, check: &mut Check<'_>) {
    if role.references.is_empty() {
        if role.custom_rules.is_empty() && role.aggregation_rules.is_empty() {
            check.report(
                Rule::EmptyRole,
                Path::SPEC,
                "grants nothing; add rules, customRules or aggregationRules",
            );
        }
        return;
    }
    if !role.aggregation_rules.is_empty() {
        let message = "cannot be combined with spec.rules; keep one of the two";
        check.report(Rule::RulesAggregationConflict, Path::SPEC.field("aggregationRules"), message);
    }
    if let Some(version) =
        check.settings.acp_version.filter(|it| is_custom && *it >= AcpVersion::RETIRES_REFERENCES)
    {
        let action = if version >= AcpVersion::ENDS_REFERENCES { Action::Deny } else { Action::Warn };
        let message = "ACP ends support for FunctionResource references in 4.5; `rolegate role migrate` rewrites \
                       the role with aggregationRules";
        check
            .report(Rule::RetiredMethod, Path::SPEC.field("rules"), message)
            .severity(Severity::ByDefault(action));
    }
}

fn check_deletion(role: &RoleTemplate, check: &mut Check<'_>) {
    let Some(bindings) = check.catalog.user_bindings() else { return };
    check.relies_on(Rule::StillReferenced, Lookup::all(Kind::UserBinding));
    let users = Vec::from_iter(bindings.of_role(role.name()).map(|binding| Quoted(binding.name())));
    if let Some(Quoted(first)) = users.first() {
        let users = Listed::first(10, &users);
        let message =
            format_args!("UserBindings still name it: {users}; delete them or give them another role");
        check
            .report(Rule::StillReferenced, Path::NAME, message)
            .resting_on([Lookup::named(Kind::UserBinding, first)]);
    }
}
