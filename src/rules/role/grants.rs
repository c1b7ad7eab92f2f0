//! What a custom role ends up granting, however it is spelt.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use itertools::Itertools;

use super::dangers::{Danger, find_dangers, is_sensitive};
use super::references::NAME_FIELD;
use crate::model::{ClusterRoleBody, FieldPath, Kind, RoleSpec, RoleTemplate, Verb};
use crate::rbac::{Grant, Permissions, Resolution, Term, Through, spell_target, terms};
use crate::rules::requester::lookup_of;
use crate::rules::{Check, DEFAULT_FORBIDDEN, Lookup, PermissionBan, Rule, Settings};
use crate::text::{Listed, Quoted};

/// The rules that judge a role by what it grants.
pub(super) fn rules_on_grants(settings: &Settings) -> impl Iterator<Item = Rule> + use<> {
    let bans = (!settings.forbidden_permissions.is_empty()).then_some(Rule::ForbiddenPermission);
    [Rule::WildcardGrant, Rule::DangerousPermission, Rule::ReadOnlySecrets].into_iter().chain(bans)
}

pub(super) fn check(role: &RoleTemplate, resolution: &Resolution<'_>, check: &mut Check<'_>) {
    note_reliance(&role.spec, check);
    let sensitive = Vec::from_iter(resolution.grants.iter().filter(|grant| is_sensitive(grant)));
    let everything = sensitive.iter().copied().filter(|grant| grant.permissions.targets.is_everything());
    once_per_source(everything).for_each(|grant| report_wildcard(grant, check));
    for ban in check.settings.forbidden_permissions.iter().filter(|ban| ban.applies_to(role.name())) {
        check_ban(ban, resolution, check);
    }
    check_dangers(resolution, &sensitive, check);
    check_secrets(&role.spec, resolution, &sensitive, check);
}

fn note_reliance(role: &RoleSpec, check: &mut Check<'_>) {
    for rule in rules_on_grants(check.settings) {
        match (role.references.is_empty(), rule) {
            (true, _) => {}
            // A FunctionResource with the forbidden grant is refused without any catalog, so none can appear unseen.
            (false, Rule::WildcardGrant) => check.prefers_fresh(rule, Lookup::all(Kind::FunctionResource)),
            (false, _) => check.relies_on(rule, Lookup::all(Kind::FunctionResource)),
        }
        if !role.aggregation_rules.is_empty() {
            check.relies_on(rule, Lookup::all(Kind::ClusterRole));
        }
    }
}

/// Keeps the first grant of each entry and each object that the entry brings in.
fn once_per_source<'r, 'a: 'r>(
    grants: impl Iterator<Item = &'r Grant<'a>>,
) -> impl Iterator<Item = &'r Grant<'a>> {
    grants.dedup_by(|kept, next| kept.entry == next.entry && kept.through.name() == next.through.name())
}

/// The field to report a grant at.
fn path_of(grant: &Grant<'_>) -> FieldPath {
    let entry = FieldPath::from(grant.entry);
    if let Through::Function(_) = grant.through { entry.field(NAME_FIELD) } else { entry }
}

/// Starts a sentence about what a grant holds.
fn subject_of(grant: &Grant<'_>) -> impl Display {
    fmt::from_fn(|out| match grant.through {
        Through::Nothing => Ok(()),
        Through::Function(function) => write!(out, "{} ", Quoted(function.name())),
        Through::ClusterRole(role) => write!(out, "picks up ClusterRole {}, which ", Quoted(role.name())),
    })
}

/// Names where a grant comes from, for a list.
fn source_of(grant: &Grant<'_>) -> impl Display {
    fmt::from_fn(|out| match grant.through.name() {
        Some(name) => write!(out, "{} ({})", Quoted(name), grant.entry),
        None => grant.entry.fmt(out),
    })
}

/// The platform's own roles select ClusterRoles that grant everything, so a copy of such a role only earns a warning.
/// An unprivileged requester cannot get that leniency by adding the platform's label.
fn is_offered_by_platform(grant: &Grant<'_>, check: &Check<'_>) -> bool {
    matches!(grant.through, Through::ClusterRole(role)
        if ClusterRoleBody::is_offered(&role.metadata) && check.untrusted.binary_search(&role.metadata.name).is_err())
}

fn report_wildcard(grant: &Grant<'_>, check: &mut Check<'_>) {
    let fix = match grant.through {
        // That is `forbidden-reference`.
        Through::Function(function) if function.name() == DEFAULT_FORBIDDEN => return,
        _ if is_offered_by_platform(grant, check) => return,
        Through::Function(_) => "remove this entry",
        Through::Nothing => "list the groups or resources that it needs",
        Through::ClusterRole(_) => "narrow the selector or the ClusterRole",
    };
    let message = format_args!(
        "{}grants every resource of every API group; a custom role may not, so {fix}",
        subject_of(grant)
    );
    check
        .report(Rule::WildcardGrant, path_of(grant), message)
        .may_repeat()
        .resting_on(lookup_of(grant.through));
}

fn check_ban(ban: &PermissionBan, resolution: &Resolution<'_>, check: &mut Check<'_>) {
    let budget = check.budget;
    let affordable = resolution
        .grants
        .iter()
        .take_while(|it| budget.spend(ban.targets().len() * it.permissions.targets.size()));
    for grant in once_per_source(affordable.filter(|grant| ban.first_granted(grant.permissions).is_some())) {
        let Some((verb, target)) = ban.first_granted(grant.permissions) else { continue };
        let message = format!(
            "{}grants {} on {}; this site forbids that (reason: {}), so take it out of the role",
            subject_of(grant),
            Quoted(verb),
            Quoted(&spell_target(target)),
            Quoted(&ban.reason)
        );
        let reported = check.report(Rule::ForbiddenPermission, path_of(grant), message);
        reported.may_repeat().resting_on(lookup_of(grant.through));
    }
}

fn check_dangers(resolution: &Resolution<'_>, sensitive: &[&Grant<'_>], check: &mut Check<'_>) {
    let mut first_of = BTreeMap::new();
    // A selector that requires no label is a fault of its own, and it picks up every danger there is.
    let unbounded =
        resolution.selectors().filter(|(.., selector)| !terms(selector).any(Term::requires_label));
    let unbounded = Vec::from_iter(unbounded.map(|(entry, ..)| entry));
    for &grant in sensitive.iter().filter(|grant| unbounded.binary_search(&grant.entry).is_err()) {
        find_dangers(grant.permissions, grant.entry, |danger| {
            // Other rules deny the forbidden grant, and saying it twice would not help.
            if danger != Danger::Everything || is_offered_by_platform(grant, check) {
                first_of.entry(danger).or_insert(grant);
            }
        });
    }
    let Some(first) = first_of.values().min_by_key(|grant| grant.entry) else { return };
    let causes = first_of.iter().map(|(danger, grant)| format!("{danger} through {}", source_of(grant)));
    let message = format_args!(
        "lets its holders gain more rights: they can {}; keep this only if it is meant",
        Listed::first(usize::MAX, causes)
    );
    let basis = first_of.values().filter_map(|grant| lookup_of(grant.through));
    check.report(Rule::DangerousPermission, first.entry, message).anywhere().resting_on(basis);
}

pub(super) fn reads_secrets(rule: Permissions<'_>) -> bool {
    !rule.verbs.is_empty() && rule.targets.reaches("", "secrets")
}

fn check_secrets(
    role: &RoleSpec,
    resolution: &Resolution<'_>,
    sensitive: &[&Grant<'_>],
    check: &mut Check<'_>,
) {
    let written = role.references.iter().map(|reference| &*reference.verbs);
    let granted = resolution.grants.iter().map(|grant| grant.permissions.verbs);
    let is_read_only = || written.chain(granted).flatten().all(|verb| Verb::only_reads(verb));
    let is_known = role.aggregation_rules.is_empty() || check.catalog.cluster_roles().is_some();
    let culprits =
        Vec::from_iter(once_per_source(sensitive.iter().copied().filter(|it| reads_secrets(it.permissions))));
    let Some(first) = culprits.first().filter(|_| is_known && is_read_only()) else { return };
    let entries = Listed::first(25, culprits.iter().map(|grant| source_of(grant)));
    let message = format_args!(
        "the role only reads, but it reads Secrets through {entries}; take those out if it should not"
    );
    check.report(Rule::ReadOnlySecrets, first.entry, message).anywhere().resting_on(lookup_of(first.through));
}
