//! `customRules`: RBAC rules that are written out in the role.

use super::dangers::DANGEROUS_VERBS;
use super::references::NO_VERBS;
use crate::model::{Path, PolicyRule, RoleSpec, Verb, is_url_pattern};
use crate::rbac::intended_verb;
use crate::rules::{Check, Rule, Severity};
use crate::text::Quoted;

/// The remaining verbs that Kubernetes itself asks about.
const SPECIAL_VERBS: [&str; 4] = ["use", "approve", "sign", "attest"];
/// The cost of looking for the verb that an unknown one was meant as.
const SUGGESTION_COST: usize = 100;

pub(super) fn check(role: &RoleSpec, check: &mut Check<'_>) {
    for (index, custom) in role.custom_rules.iter().enumerate() {
        let path = Path::SPEC.entry("customRules", index);
        if let Some(group) = &custom.single_group.0 {
            let message = format_args!("is an old spelling; write apiGroups: [{}]", Quoted(group));
            check.report(Rule::LegacySpelling, path.field("apiGroup"), message).about(group);
        }
        check_shape(path, &custom.rule, check);
        check_verbs(path.field("verbs"), &custom.rule, check);
    }
}

fn check_shape(path: Path<'_>, rule: &PolicyRule, check: &mut Check<'_>) {
    if let Some(error) = rule.shape_error() {
        check.report(Rule::InvalidCustomRule, path, error).about(error.name());
    } else if rule.targets.groups.is_empty() {
        let message = "has nonResourceURLs but no group, which ACP's schema refuses; add apiGroups: [\"\"]";
        check.report(Rule::InvalidCustomRule, path, message).severity(Severity::Harmless);
    }
    for (index, url) in rule.targets.urls.iter().enumerate().filter(|(_, url)| !is_url_pattern(url)) {
        let message =
            format_args!("{} is not a path; start it with \"/\", and use \"*\" only at its end", Quoted(url));
        check.report(Rule::InvalidCustomRule, path.entry("nonResourceURLs", index), message).about(url);
    }
}

fn check_verbs(path: Path<'_>, rule: &PolicyRule, check: &mut Check<'_>) {
    if rule.verbs.is_empty() {
        check.report(Rule::InvalidVerb, path, NO_VERBS);
    }
    let is_known = |verb: &str| {
        verb.parse::<Verb>().is_ok() || SPECIAL_VERBS.contains(&verb) || DANGEROUS_VERBS.contains(&verb)
    };
    for (index, verb) in rule.verbs.iter().enumerate().filter(|(_, verb)| !is_known(verb)) {
        if !check.budget.spend(SUGGESTION_COST) {
            return;
        }
        let (path, quoted, intended) = (path.item(index), Quoted(verb), intended_verb(verb));
        if intended.0.is_some() {
            check
                .report(Rule::InvalidVerb, path, format_args!("{quoted} is not a verb{intended}"))
                .about(verb);
        } else {
            let message =
                format_args!("{quoted} is not a verb that Kubernetes uses; keep it only if an add-on does");
            check.report(Rule::UnusualVerb, path, message).about(verb);
        }
    }
}
