//! `rules`: references to FunctionResources.

use foldhash::{HashSet, HashSetExt};
use strum::VariantNames;

use crate::model::{Kind, Reference, RoleSpec, Verb, labels};
use crate::rbac::Resolution;
use crate::rules::{Check, Entries, Lookup, Rule};
use crate::text::{Listed, Quoted, Suggestion, within_edits};

pub fn check(role: &RoleSpec, resolution: &Resolution<'_>, is_custom: bool, check: &mut Check<'_>) {
    let mut seen = HashSet::with_capacity(role.references.len());
    for (index, reference) in role.references.iter().enumerate() {
        let (path, name) = (format_args!("spec.rules[{index}].functionResourceRef"), Quoted(&reference.name));
        if is_custom && check.settings.forbids(&reference.name) {
            let why = if reference.name == "*" { " includes forbidden FunctionResources and" } else { "" };
            let message = format_args!("{name}{why} is not allowed in a custom role; remove this entry");
            check
                .report(Rule::ForbiddenReference, path, message)
                .identified_by("")
                .granting(&reference.verbs, || [Entries::of(std::slice::from_ref(&reference.name))]);
        } else if reference.name != "*" && !labels::is_object_name(&reference.name) {
            let message = format_args!(
                "{name} cannot be the name of a FunctionResource; give one exact name, in lower-case letters, digits, \"-\" and \".\""
            );
            check.report(Rule::InvalidReference, path, message);
        }
        if !seen.insert(reference.name.as_str()) {
            let message = format_args!("{name} is listed more than once; merge the verbs into one entry");
            check.report(Rule::DuplicateReference, path, message);
        }
        check_verbs(index, reference, check);
    }
    check_existence(role, resolution, check);
}

fn check_verbs(index: usize, reference: &Reference, check: &mut Check<'_>) {
    if reference.verbs.is_empty() {
        check.report(Rule::InvalidVerb, format_args!("spec.rules[{index}].verbs"), NO_VERBS);
    }
    for (position, verb) in
        reference.verbs.iter().enumerate().filter(|(_, verb)| verb.parse::<Verb>().is_err())
    {
        let advice = format_args!("use one of {}", Listed::first(usize::MAX, Verb::VARIANTS));
        let message = format_args!("{} is not a verb{}", Quoted(verb), intended_verb(verb).or(advice));
        check.report(Rule::InvalidVerb, format_args!("spec.rules[{index}].verbs[{position}]"), message);
    }
}

pub const NO_VERBS: &str = "is empty, so the entry grants nothing; list verbs or remove the entry";

/// The usual verb that `written` is, but for its case or one typo.
pub fn intended_verb(written: &str) -> Suggestion<'static> {
    // Any single character is one edit from `*`, and hardly meant as it.
    let is_plausible = |verb: &&str| *verb != "*" || written.contains('*');
    let mut verbs = Verb::VARIANTS.iter().copied().filter(is_plausible);
    Suggestion(verbs.find(|verb| within_edits(written, verb, 1)))
}

fn check_existence(role: &RoleSpec, resolution: &Resolution<'_>, check: &mut Check<'_>) {
    let Some(functions) = check.catalog.function_resources().filter(|_| !role.references.is_empty()) else {
        return;
    };
    check.relies_on(Rule::UnknownReference, Lookup::all(Kind::FunctionResource));
    for &index in &resolution.unresolved {
        let Some(Reference { name, .. }) = role.references.get(index) else { continue };
        if labels::is_object_name(name) {
            let nearest = check.suggest(Rule::UnknownReference, functions.names(), name);
            let message = format_args!(
                "no FunctionResource is named {}{}",
                Quoted(name),
                nearest.or("create it or remove this entry")
            );
            check
                .report(
                    Rule::UnknownReference,
                    format_args!("spec.rules[{index}].functionResourceRef"),
                    message,
                )
                .identified_by(name)
                .resting_on([Lookup::named(Kind::FunctionResource, name)]);
        }
    }
}
