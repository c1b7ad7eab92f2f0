//! The rules for a FunctionResource.

mod rights;

use super::{Check, Entries, Judged, Lookup, Requester, Rule};
use crate::model::{Choice, FunctionResource, FunctionSpec, Kind, ResourceRule, RoleTemplate};
use crate::text::{Listed, Quoted};

impl Judged for FunctionSpec {
    fn check(function: &FunctionResource, check: &mut Check<'_>) {
        if function.spec.rules.is_empty() {
            check.report(Rule::InvalidResourceRule, "spec.rules", "has no rules; add at least one");
        }
        let may_hold_everything = check.settings.forbidden.contains(&function.metadata.name);
        for (index, rule) in function.spec.rules.iter().enumerate() {
            check_rule(index, rule, may_hold_everything, check);
        }
    }

    fn check_deletion(function: &FunctionResource, check: &mut Check<'_>) {
        let Some(roles) = check.catalog.roles() else { return };
        check.relies_on(Rule::StillReferenced, Lookup::all(Kind::RoleTemplate));
        let names_it =
            |role: &&RoleTemplate| role.spec.references.iter().any(|it| it.name == function.name());
        let mut users = Vec::from_iter(roles.iter().filter(names_it).map(RoleTemplate::name));
        users.sort_unstable();
        if let Some(first) = users.first() {
            let users = Listed::first(10, users.iter().map(|name| Quoted(name)));
            let message =
                format_args!("RoleTemplates still refer to it: {users}; remove it from their rules");
            check
                .report(Rule::StillReferenced, "metadata.name", message)
                .resting_on([Lookup::named(Kind::RoleTemplate, first)]);
        }
    }

    fn check_rights(
        old: Option<&FunctionResource>,
        new: Option<&FunctionResource>,
        requester: &Requester<'_>,
        check: &mut Check<'_>,
    ) {
        if let Some(new) = new.filter(|_| check.runs(Rule::PrivilegeEscalation)) {
            let old = old.filter(|old| !old.is_repaired_by(new));
            rights::check(old.map_or(&[], |old| &old.spec.rules), &new.spec.rules, requester, check);
        }
    }
}

fn check_rule(index: usize, rule: &ResourceRule, may_hold_everything: bool, check: &mut Check<'_>) {
    let (path, binding) = (format_args!("spec.rules[{index}]"), &rule.binding);
    if rule.targets.resources.is_empty() && rule.targets.urls.is_empty() {
        check.report(
            Rule::InvalidResourceRule,
            path,
            "has neither resources nor nonResourceURLs; add one of the two",
        );
    }
    if rule.targets.is_everything() && !may_hold_everything {
        let message = "grants every resource of every API group, as a forbidden FunctionResource does; name a group or the resources";
        check.report(Rule::WildcardGrant, path, message).identified_by("").granting(&[], || {
            [Entries::literal(rights::places_of(binding)), Entries::of_resource_names(&rule.targets.names)]
        });
    }
    check.require_known(Rule::InvalidBinding, format_args!("{path}.bindScope"), "bindScope", &binding.scope);
    check.require_known(
        Rule::InvalidBinding,
        format_args!("{path}.bindCluster"),
        "bindCluster",
        &binding.cluster,
    );
    let part = &binding.namespace_part;
    check.require_known(
        Rule::InvalidBinding,
        format_args!("{path}.bindNamespacePart"),
        "bindNamespacePart",
        part,
    );
    if let Choice::Legacy(_, written) = binding.cluster {
        let message = format_args!("\"{written}\" is an old spelling; write \"{}\"", binding.cluster);
        check.report(Rule::LegacySpelling, format_args!("{path}.bindCluster"), message);
    }
}
