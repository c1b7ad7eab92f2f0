//! `customRules`: RBAC rules written out.

use std::fmt::Display;

use super::references::{NO_VERBS, intended_verb};
use crate::model::{Kind, PolicyRule, RoleSpec, Verb};
use crate::rules::{Check, Entries, Rule};
use crate::text::Quoted;

/// Verbs that let their holder gain other rights.
const DANGEROUS_VERBS: [&str; 3] = ["escalate", "bind", "impersonate"];
/// The remaining verbs that Kubernetes itself asks about.
const SPECIAL_VERBS: [&str; 4] = ["use", "approve", "sign", "attest"];

pub fn check(role: &RoleSpec, is_custom: bool, check: &mut Check<'_>) {
    for (index, custom) in role.custom_rules.iter().enumerate() {
        let (path, targets) = (format_args!("spec.customRules[{index}]"), &custom.rule.targets);
        if let Some(group) = &custom.single_group.0 {
            let message = format_args!("is an old spelling; write apiGroups: [{}]", Quoted(group));
            check.report(Rule::LegacySpelling, format_args!("{path}.apiGroup"), message);
        }
        check_shape(&path, &custom.rule, check);
        check_verbs(&path, &custom.rule, is_custom, check);
        let whole_group =
            ["", Kind::ClusterRole.group()].into_iter().find(|group| targets.reaches(group, "*"));
        if let Some(group) = whole_group.filter(|_| is_custom && !targets.is_everything()) {
            let includes = if group.is_empty() {
                "the core group includes Secrets"
            } else {
                "the RBAC group includes roles and bindings"
            };
            let message = format_args!("\"*\" in {includes}; list the resources that the role needs");
            check
                .report(Rule::DangerousPermission, format_args!("{path}.resources"), message)
                .granting(&custom.rule.verbs, || [Entries::literal([group])]);
        }
    }
}

fn check_shape(path: &dyn Display, rule: &PolicyRule, check: &mut Check<'_>) {
    let targets = &rule.targets;
    let problem = match (targets.resources.is_empty(), targets.urls.is_empty()) {
        (true, true) => Some("has neither resources nor nonResourceURLs; add one of the two"),
        (false, false) => Some("has both resources and nonResourceURLs; split it into two rules"),
        (false, true) if targets.groups.is_empty() => {
            Some("has resources but no group; add apiGroups, with \"\" for the core group")
        }
        _ => None,
    };
    if let Some(problem) = problem {
        // Adding anything to a broken rule is a new fault.
        check.report(Rule::InvalidCustomRule, path, problem).granting(&rule.verbs, || {
            let [groups, resources, urls] =
                [&targets.groups, &targets.resources, &targets.urls].map(|list| Entries::of(list));
            [groups, resources, urls, Entries::of_resource_names(&targets.names)]
        });
    }
    for (index, url) in targets.urls.iter().enumerate() {
        let fixed_part = url.strip_suffix('*').unwrap_or(url);
        if url != "*" && (!url.starts_with('/') || fixed_part.contains('*')) {
            let message = format_args!(
                "{} is not a path; start it with \"/\", and use \"*\" only at its end",
                Quoted(url)
            );
            check.report(Rule::InvalidCustomRule, format_args!("{path}.nonResourceURLs[{index}]"), message);
        }
    }
}

fn check_verbs(path: &dyn Display, rule: &PolicyRule, is_custom: bool, check: &mut Check<'_>) {
    if rule.verbs.is_empty() {
        check.report(Rule::InvalidVerb, format_args!("{path}.verbs"), NO_VERBS);
    }
    for (index, verb) in rule.verbs.iter().enumerate() {
        let (path, quoted) = (format_args!("{path}.verbs[{index}]"), Quoted(verb));
        if verb.parse::<Verb>().is_ok() || SPECIAL_VERBS.contains(&verb.as_str()) {
            continue;
        }
        if DANGEROUS_VERBS.contains(&verb.as_str()) {
            if is_custom {
                let message =
                    format_args!("{quoted} lets its holder gain other rights; keep it only if that is meant");
                check.report(Rule::DangerousPermission, path, message);
            }
            continue;
        }
        if !check.budget.spend(100) {
            return;
        }
        match intended_verb(verb) {
            intended if intended.0.is_some() => {
                check.report(Rule::InvalidVerb, path, format_args!("{quoted} is not a verb{intended}"))
            }
            _ => check.report(
                Rule::UnusualVerb,
                path,
                format_args!("{quoted} is not a verb that Kubernetes uses; keep it only if an add-on does"),
            ),
        };
    }
}
