//! `rules`: references to FunctionResources.

use foldhash::{HashSet, HashSetExt};
use strum::VariantNames;

use crate::model::{Kind, Path, Reference, RoleSpec, Verb, labels};
use crate::rbac::{Resolution, intended_verb};
use crate::rules::{Check, Lookup, Rule};
use crate::text::{Listed, Quoted};

pub(super) const NO_VERBS: &str = "is empty, so the entry grants nothing; list verbs or remove the entry";
pub(super) const NAME_FIELD: &str = "functionResourceRef";

pub(super) fn check(role: &RoleSpec, is_custom: bool, check: &mut Check<'_>) {
    let mut seen = HashSet::with_capacity(role.references.len());
    for (index, reference) in role.references.iter().enumerate() {
        let entry = Path::SPEC.entry("rules", index);
        let (path, name) = (entry.field(NAME_FIELD), Quoted(&reference.name));
        if is_custom && check.settings.forbids(&reference.name) {
            let why = if reference.name == "*" { " includes forbidden FunctionResources and" } else { "" };
            let message = format_args!("{name}{why} is not allowed in a custom role; remove this entry");
            check.report(Rule::ForbiddenReference, path, message).may_repeat();
        } else if reference.name != "*" && !labels::is_object_name(&reference.name) {
            let message = format_args!(
                "{name} cannot be the name of a FunctionResource; give one exact name, in lower-case letters, \
                 digits, \"-\" and \".\""
            );
            check.report(Rule::InvalidReference, path, message).about(&reference.name);
        }
        if !seen.insert(reference.name.as_str()) {
            let message = format_args!("{name} is listed more than once; merge the verbs into one entry");
            check.report(Rule::DuplicateReference, path, message).about(&reference.name);
        }
        check_verbs(entry.field("verbs"), reference, check);
    }
}

fn check_verbs(path: Path<'_>, reference: &Reference, check: &mut Check<'_>) {
    if reference.verbs.is_empty() {
        check.report(Rule::InvalidVerb, path, NO_VERBS);
    }
    for (index, verb) in reference.verbs.iter().enumerate().filter(|(_, verb)| verb.parse::<Verb>().is_err())
    {
        let advice = format_args!("use one of {}", Listed::first(usize::MAX, Verb::VARIANTS));
        let message = std::fmt::from_fn(|out| {
            write!(out, "{} is not a verb{}", Quoted(verb), intended_verb(verb).or(advice))
        });
        check.report(Rule::InvalidVerb, path.item(index), message).about(verb);
    }
}

pub(super) fn check_existence(role: &RoleSpec, resolution: &Resolution<'_>, check: &mut Check<'_>) {
    let Some(functions) = check.catalog.function_resources().filter(|_| !role.references.is_empty()) else {
        return;
    };
    check.relies_on(Rule::UnknownReference, Lookup::all(Kind::FunctionResource));
    for &index in &resolution.unresolved {
        let Some(Reference { name, .. }) = role.references.get(index) else { continue };
        if labels::is_object_name(name) && !check.settings.forbids(name) {
            let advice = check
                .suggest(Rule::UnknownReference, functions.names(), name)
                .or("create it or remove this entry");
            let message = format_args!("no FunctionResource is named {}{advice}", Quoted(name));
            check
                .report(Rule::UnknownReference, Path::SPEC.entry("rules", index).field(NAME_FIELD), message)
                .about(name)
                .resting_on([Lookup::named(Kind::FunctionResource, name)]);
        }
    }
}
