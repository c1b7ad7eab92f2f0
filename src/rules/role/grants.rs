//! What a custom role ends up granting, however it is spelt.

use std::fmt::{self, Display};

use crate::model::{Kind, RoleSpec, Verb, labels};
use crate::rbac::{Grant, Place, Resolution, Source};
use crate::rules::{Check, Entries, Lookup, Rule};
use crate::text::{Listed, Quoted};

pub fn check(role: &RoleSpec, resolution: &Resolution<'_>, check: &mut Check<'_>) {
    if !role.references.is_empty() {
        // A look-alike FunctionResource is refused without any catalog, so none appears behind a broken watch.
        check.prefers_fresh(Rule::WildcardGrant, Lookup::all(Kind::FunctionResource));
        check.relies_on(Rule::ReadOnlySecrets, Lookup::all(Kind::FunctionResource));
    }
    if !role.aggregation_rules.is_empty() {
        for rule in [Rule::WildcardGrant, Rule::DangerousPermission, Rule::ReadOnlySecrets] {
            check.relies_on(rule, Lookup::all(Kind::ClusterRole));
        }
    }
    for grant in once_per_source(resolution.grants.iter().filter(|it| it.permissions.targets.is_everything()))
    {
        report_wildcard(grant, check);
    }
    check_secrets(role, resolution, check);
}

fn once_per_source<'r, 'a>(grants: impl Iterator<Item = &'r Grant<'a>>) -> Vec<&'r Grant<'a>> {
    let mut grants = Vec::from_iter(grants);
    grants.dedup_by(|next, kept| next.source == kept.source);
    grants
}

fn lookup_of(source: Source<'_>) -> Option<Lookup> {
    match source {
        Source::Reference { function, .. } => Some(Lookup::named(Kind::FunctionResource, function.name())),
        Source::CustomRule(_) => None,
        Source::Selector { role, .. } => Some(Lookup::named(Kind::ClusterRole, role.name())),
    }
}

fn report_wildcard(grant: &Grant<'_>, check: &mut Check<'_>) {
    const EVERYTHING: &str = "grants every resource of every API group";
    let source = grant.source;
    let reported = match source {
        // That is `forbidden-reference`.
        Source::Reference { function, .. } if check.settings.forbids(function.name()) => return,
        Source::Reference { function, .. } => {
            let message = format_args!(
                "{} {EVERYTHING}, which a custom role may not; remove this entry",
                Quoted(function.name())
            );
            check.report(Rule::WildcardGrant, format_args!("{source}.functionResourceRef"), message)
        }
        Source::CustomRule(_) => {
            let message = format_args!(
                "{EVERYTHING}, which a custom role may not; list the groups or resources that it needs"
            );
            check.report(Rule::WildcardGrant, source, message)
        }
        Source::Selector { role, .. } => {
            let is_offered = role.metadata.labels().any(|(key, _)| key.starts_with(labels::AGGREGATE_PREFIX));
            let (rule, fix) = if is_offered {
                (Rule::DangerousPermission, "keep it only if that is meant")
            } else {
                (Rule::WildcardGrant, "narrow the selector")
            };
            check.report(
                rule,
                source,
                format_args!("picks up ClusterRole {}, which {EVERYTHING}; {fix}", Quoted(role.name())),
            )
        }
    };
    let scope = if let Place::Scope(scope) = grant.place { scope.as_str() } else { "" };
    reported
        .identified_by(format_args!("{}/{}", Quoted(scope), source.through().unwrap_or_default()))
        .granting(grant.permissions.verbs, || [Entries::of_resource_names(&grant.permissions.targets.names)])
        .resting_on(lookup_of(source));
}

fn check_secrets(role: &RoleSpec, resolution: &Resolution<'_>, check: &mut Check<'_>) {
    let written = role.references.iter().map(|reference| &*reference.verbs);
    let granted = resolution.grants.iter().map(|grant| grant.permissions.verbs);
    let is_read_only = written.chain(granted).flatten().all(|verb| Verb::only_reads(verb));
    let is_known = role.aggregation_rules.is_empty() || check.catalog.cluster_roles().is_some();
    if !is_read_only || !is_known {
        return;
    }
    let reads_secrets = |grant: &&Grant<'_>| {
        !grant.permissions.verbs.is_empty() && grant.permissions.targets.reaches("", "secrets")
    };
    let culprits = once_per_source(resolution.grants.iter().filter(reads_secrets));
    let Some(first) = culprits.first() else { return };
    let entries = Listed::first(25, culprits.iter().map(|grant| entry(grant.source)));
    let message = format_args!(
        "the role only reads, but it reads Secrets through {entries}; take those out if it should not"
    );
    check
        .report(Rule::ReadOnlySecrets, first.source, message)
        .identified_by("")
        .granting(&[], || {
            [Entries::literal(culprits.iter().map(|it| it.source.through().unwrap_or_default()))]
        })
        .resting_on(lookup_of(first.source));
}

fn entry(source: Source<'_>) -> impl Display {
    fmt::from_fn(move |out| match source.through() {
        Some(name) => write!(out, "{} ({source})", Quoted(name)),
        None => source.fmt(out),
    })
}
