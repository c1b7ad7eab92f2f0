//! The rules for a FunctionResource.

mod rights;

use std::cell::LazyCell;
use std::ops::ControlFlow;

use foldhash::HashSet;

use super::{Check, Comparison, DEFAULT_FORBIDDEN, Fault, Judged, Lookup, Rule, Severity, Write, role};
use crate::defaults::{self, BuiltInLabels};
use crate::model::{
    Choice, FunctionResource, FunctionSpec, JudgedKind, Kind, Metadata, Path, Registration, ResourceRule,
    RuleShapeError,
};
use crate::rbac::{self, Entry, Gain, Resolution};
use crate::text::{Listed, Quoted, Text};

impl Judged for FunctionSpec {
    const REGISTRATION: Registration =
        Registration { judges_deletes: true, is_mutated: true, has_open_schema: true, ..Registration::USUAL };
    const DEFAULT_LABELS: Option<BuiltInLabels> = Some(defaults::function_labels);
    const DEPENDENT_KIND: Option<JudgedKind> = Some(JudgedKind::RoleTemplate);

    fn check(function: &FunctionResource, check: &mut Check<'_>) {
        if function.spec.rules.is_empty() {
            check.report(
                Rule::InvalidResourceRule,
                Path::SPEC.field("rules"),
                "has no rules; add at least one",
            );
        }
        for (index, rule) in function.spec.rules.iter().enumerate() {
            let path = Path::SPEC.entry("rules", index);
            if rule.targets.is_everything() && function.name() != DEFAULT_FORBIDDEN {
                let message = format_args!(
                    "grants every resource of every API group, which only \"{DEFAULT_FORBIDDEN}\" may do; name a \
                     group or the resources"
                );
                check.report(Rule::WildcardGrant, path, message).may_repeat();
            }
            check_rule(path, rule, check);
        }
    }

    fn check_write(write: &Write<'_, Self>, check: &mut Check<'_>) {
        if let Some(deleted) = write.new.is_none().then(|| write.old()).flatten() {
            check_deletion(deleted, check);
        }
        if check.runs(Rule::PrivilegeEscalation)
            && let Some(requester) = write.unprivileged_requester()
        {
            rights::check(write.old(), write.new, requester, check);
        }
    }

    fn tolerance<'a>(
        comparison: Comparison<'a, Self>,
        _: Vec<Fault>,
    ) -> impl FnMut(&Fault, bool) -> bool + 'a {
        let Comparison { old, new, budget, .. } = comparison;
        let gaining = LazyCell::new(move || {
            let [old, mut new] = [old, new].map(|function| Resolution::of_function(function, budget));
            new.grants.retain(|grant| grant.permissions.targets.is_everything());
            let mut entries = HashSet::default();
            let _ = rbac::gain(&old, &new, &[], budget, |gain: Gain<'_, '_>| {
                entries.insert(gain.entry());
                ControlFlow::Continue(())
            });
            entries
        });
        move |fault: &Fault, was_stored| {
            let gains = || Entry::around(&fault.path).is_none_or(|entry| gaining.contains(&entry));
            was_stored && !(fault.rule == Rule::WildcardGrant && gains())
        }
    }

    fn dependents(write: &Write<'_, Self>, check: &mut Check<'_>) -> Vec<Text> {
        let [old, new] = [write.old(), write.new].map(|function| {
            function.map(|it| Resolution::of_function(it, check.budget).grants).unwrap_or_default()
        });
        role::rely_on_roles(old.iter().map(|it| it.permissions), new.iter().map(|it| it.permissions), check);
        let (Some(function), Some(roles)) = (write.versions().next(), check.catalog.roles()) else {
            return Vec::new();
        };
        role::custom_names(roles.referring_to(function.name()).chain(roles.referring_to("*")), check.settings)
    }

    fn ships_with_platform(_: &Metadata) -> bool {
        true
    }
}

fn check_rule(path: Path<'_>, rule: &ResourceRule, check: &mut Check<'_>) {
    const RULE: Rule = Rule::InvalidBinding;
    let binding = &rule.binding;
    if rule.targets.resources.is_empty() && rule.targets.urls.is_empty() {
        check.report(Rule::InvalidResourceRule, path, RuleShapeError::NoTargets);
    }
    check.require_known(RULE, path.field("bindScope"), "bindScope", &binding.scope);
    check.require_known(RULE, path.field("bindCluster"), "bindCluster", &binding.cluster);
    check.require_known(RULE, path.field("bindNamespacePart"), "bindNamespacePart", &binding.namespace_part);
    if let Choice::Legacy(_, written) = binding.cluster {
        let message = format_args!("\"{written}\" is an old spelling; write \"{}\"", binding.cluster);
        check
            .report(Rule::LegacySpelling, path.field("bindCluster"), message)
            .severity(Severity::OnlyWhenWritten);
    }
}

fn check_deletion(function: &FunctionResource, check: &mut Check<'_>) {
    check.relies_on(Rule::StillReferenced, Lookup::all(Kind::RoleTemplate));
    let users = referring_roles(function, check);
    if let Some(first) = users.first() {
        let users = Listed::first(10, users.iter().map(|name| Quoted(name)));
        let message = format_args!("RoleTemplates still refer to it: {users}; remove it from their rules");
        check
            .report(Rule::StillReferenced, Path::NAME, message)
            .resting_on([Lookup::named(Kind::RoleTemplate, first)]);
    }
}

/// The names of the roles that refer to `function` by its name, sorted.
fn referring_roles<'a>(function: &FunctionResource, check: &Check<'a>) -> Vec<&'a str> {
    let roles = check.catalog.roles().into_iter().flat_map(|roles| roles.referring_to(function.name()));
    let mut names = Vec::from_iter(roles.map(|role| role.name()));
    names.sort_unstable();
    names
}
