//! The allowed and denied lists of a type's filters.

use std::fmt::Display;

use foldhash::HashSet;

use super::severity_of_filters;
use crate::model::{FilterLists, PolicySpec, TypeAccess, Visibility};
use crate::pattern::{Filter, is_wildcard};
use crate::rules::{Check, Lookup, Rule};
use crate::text::{Key, Quoted, Text};

/// What ClusterPulse passes on to the regular expression unescaped.
const LIVE_SYNTAX: [char; 11] = ['[', ']', '(', ')', '{', '}', '+', '^', '$', '\\', '|'];

pub fn check(path: &dyn Display, access: &TypeAccess, policy: &PolicySpec, check: &mut Check<'_>) {
    let filters = &access.filters;
    let mut check_filter = |step: &dyn Display, lists: &FilterLists| {
        let (path, name) = (format_args!("{path}{step}"), Quoted(&access.name));
        let identity = format_args!("{name}{step}");
        if lists.allowed.is_empty() && lists.denied.is_empty() && !access.visibility.is(Visibility::None) {
            let message = format_args!(
                "lists nothing, which lets every {name} through; list what is allowed or denied, or write visibility: none"
            );
            let reported = check.report(Rule::IneffectiveFilter, path, message);
            reported.identified_by(identity).severity(severity_of_filters(policy));
        }
        check_entries(&path, &identity, Side::Allowed, &lists.allowed, check);
        let denied = check_entries(&path, &identity, Side::Denied, &lists.denied, check);
        check_overlap(&path, lists, &denied, check);
    };
    for (step, lists) in [(".namespaces", &filters.namespaces), (".names", &filters.names)] {
        lists.iter().for_each(|lists| check_filter(&step, lists));
    }
    for (field, lists) in filters.fields.iter() {
        check_filter(&format_args!(".fields{}", Key(field)), lists);
    }
}

/// Reports a `namespaces` filter on a type whose objects have no namespace, as `source` says if given.
pub fn check_without_namespaces(
    path: &dyn Display,
    access: &TypeAccess,
    policy: &PolicySpec,
    source: Option<Lookup>,
    check: &mut Check<'_>,
) {
    if access.filters.namespaces.is_some() {
        let message = format_args!(
            "is skipped for {}, whose objects are in no namespace; filter by names",
            Quoted(&access.name)
        );
        let reported =
            check.report(Rule::IneffectiveFilter, format_args!("{path}.filters.namespaces"), message);
        reported.severity(severity_of_filters(policy)).resting_on(source);
    }
}

#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Side {
    Allowed,
    Denied,
}

/// Reports the wildcards that are broken or misleading, and returns those that compile.
fn check_entries<'a>(
    path: &dyn Display,
    identity: &dyn Display,
    side: Side,
    entries: &'a [Text],
    check: &mut Check<'_>,
) -> Vec<(&'a str, Filter)> {
    let mut wildcards = Vec::new();
    for (index, entry) in entries.iter().enumerate().filter(|(_, entry)| is_wildcard(entry)) {
        let (path, quoted) = (format_args!("{path}.{side}[{index}]"), Quoted(entry));
        let syntax = entry.chars().find(|next| LIVE_SYNTAX.contains(next));
        if !check.budget.spend(20 + if syntax.is_some() { 10 * entry.len() } else { entry.len() }) {
            break;
        }
        match (Filter::parse(entry), syntax) {
            (Err(cause), _) => {
                let message = format_args!(
                    "{quoted} does not compile ({cause}), which crashes ClusterPulse; use only * and ? as special characters"
                );
                check
                    .report(Rule::InvalidPattern, path, message)
                    .identified_by(format_args!("{identity} {side} {entry}"));
            }
            (Ok(_), _) if side == Side::Allowed && entry.contains('|') => {
                let message = format_args!(
                    "the bar in {quoted} undoes the anchors, so it allows far more than it says; list the alternatives one by one"
                );
                check
                    .report(Rule::InvalidPattern, path, message)
                    .identified_by(format_args!("{identity} {side} {entry}"));
            }
            (Ok(filter), syntax) => {
                if let Some(syntax) = syntax {
                    let message = format_args!(
                        "ClusterPulse reads the {syntax} in {quoted} as part of a regular expression; use only * and ?"
                    );
                    check.report(Rule::MisleadingPattern, path, message);
                }
                wildcards.push((entry.as_str(), filter));
            }
        }
    }
    wildcards
}

fn check_overlap(
    path: &dyn Display,
    lists: &FilterLists,
    wildcards: &[(&str, Filter)],
    check: &mut Check<'_>,
) {
    let budget = check.budget;
    let setup: u64 = wildcards.iter().fold(0, |sum, (_, filter)| filter.setup_cost().saturating_add(sum));
    if lists.allowed.is_empty() || !check.runs(Rule::ContradictorySetting) || !budget.spend(setup) {
        return;
    }
    let literals: HashSet<&str> =
        lists.denied.iter().map(Text::as_str).filter(|entry| !is_wildcard(entry)).collect();
    for (index, entry) in lists.allowed.iter().enumerate() {
        let mut affordable =
            wildcards.iter().take_while(|(_, filter)| budget.spend(filter.cost(entry.len())));
        let by_wildcard = || affordable.find(|(_, filter)| filter.matches(entry)).map(|(text, _)| text);
        if let Some(denied) = literals.get(entry.as_str()).or_else(by_wildcard) {
            let message = format_args!(
                "{} is also denied, by {}, and denied wins; remove one of the two",
                Quoted(entry),
                Quoted(denied)
            );
            check.report(Rule::ContradictorySetting, format_args!("{path}.allowed[{index}]"), message);
        }
    }
}
