//! The rules for a RoleTemplate.

mod aggregation;
mod custom_rules;
mod grants;
mod references;
mod rights;

pub use self::references::intended_verb;
use super::settings::is_official;
use super::{AcpVersion, Action, Check, Judged, Lookup, Requester, Rule, Settings, Severity};
use crate::model::{Choice, Kind, Level, Metadata, RoleSpec, RoleTemplate, labels};
use crate::rbac;
use crate::text::{Key, Listed, Quoted};

impl Judged for RoleSpec {
    fn check(role: &RoleTemplate, check: &mut Check<'_>) {
        let is_custom = !check.settings.is_built_in(&role.metadata);
        let resolution = rbac::resolve(&role.spec, check.catalog, check.budget);
        check_metadata(role, is_custom, check);
        check_methods(&role.spec, is_custom, check);
        references::check(&role.spec, &resolution, is_custom, check);
        custom_rules::check(&role.spec, is_custom, check);
        aggregation::check(&role.spec, is_custom, check);
        if is_custom {
            grants::check(&role.spec, &resolution, check);
        }
    }

    fn check_deletion(role: &RoleTemplate, check: &mut Check<'_>) {
        let Some(bindings) = check.catalog.user_bindings() else { return };
        check.relies_on(Rule::StillReferenced, Lookup::all(Kind::UserBinding));
        let users = Vec::from_iter(bindings.of_role(role.name()).map(|binding| Quoted(binding.name())));
        if !users.is_empty() {
            let message = format_args!(
                "UserBindings still name it: {}; delete them or give them another role",
                Listed::first(10, &users)
            );
            check
                .report(Rule::StillReferenced, "metadata.name", message)
                .resting_on([Lookup::all(Kind::UserBinding)]);
        }
    }

    fn check_rights(
        old: Option<&RoleTemplate>,
        new: Option<&RoleTemplate>,
        requester: &Requester<'_>,
        check: &mut Check<'_>,
    ) {
        rights::check(old, new, requester, check);
    }

    fn labels_agree(old: &Metadata, new: &Metadata, settings: &Settings) -> bool {
        let [was, is] = [old, new].map(|role| role.label(labels::OFFICIAL).unwrap_or("false"));
        was == is && settings.level_of(old) == settings.level_of(new)
    }

    fn widens(old: &RoleTemplate, new: &RoleTemplate, settings: &Settings) -> bool {
        settings.level_of(&old.metadata) != settings.level_of(&new.metadata)
    }
}

fn label_path(key: &str) -> String {
    format!("metadata.labels{}", Key(key))
}

fn check_metadata(role: &RoleTemplate, is_custom: bool, check: &mut Check<'_>) {
    match role.metadata.label(labels::LEVEL).map(Choice::<Level>::from) {
        Some(level) if level.known().is_some() => {}
        Some(level) => check.require_known(Rule::InvalidLevel, label_path(labels::LEVEL), "level", &level),
        None => {
            let message = "is missing; set it to \"platform\", \"cluster\", \"project\" or \"namespace\"";
            check.report(Rule::InvalidLevel, label_path(labels::LEVEL), message);
        }
    }
    if is_custom && is_official(&role.metadata) {
        let message = "marks a built-in role, and this is a custom one; set it to \"false\"";
        check.report(Rule::OfficialLabel, label_path(labels::OFFICIAL), message);
    }
    if role.name().len() > labels::MAX_VALUE_LENGTH {
        let message = format_args!(
            "has {} characters, too many for the label {} on its ClusterRoles; use at most {}",
            role.name().len(),
            labels::ROLE_RELATIVE,
            labels::MAX_VALUE_LENGTH
        );
        check.report(Rule::NameTooLong, "metadata.name", message);
    }
}

fn check_methods(role: &RoleSpec, is_custom: bool, check: &mut Check<'_>) {
    if role.references.is_empty() {
        if role.custom_rules.is_empty() && role.aggregation_rules.is_empty() {
            check.report(
                Rule::EmptyRole,
                "spec",
                "grants nothing; add rules, customRules or aggregationRules",
            );
        }
        return;
    }
    if !role.aggregation_rules.is_empty() {
        let message = "cannot be combined with spec.rules; keep one of the two";
        check.report(Rule::RulesAggregationConflict, "spec.aggregationRules", message);
    }
    if let Some(version) =
        check.settings.acp_version.filter(|version| is_custom && *version >= AcpVersion(4, 3))
    {
        let action = if version >= AcpVersion(4, 5) { Action::Deny } else { Action::Warn };
        let message = "ACP ends support for FunctionResource references in 4.5; move to aggregationRules or customRules";
        check.report(Rule::RetiredMethod, "spec.rules", message).severity(Severity::ByDefault(action));
    }
}
