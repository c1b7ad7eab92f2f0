//! The cluster selectors of a policy's rules.

use std::cell::LazyCell;

use super::{Context, RULES};
use crate::model::{ClusterSelector, Path};
use crate::pattern::{Language, Regex, Undecided, Universe, is_wildcard};
use crate::rules::{Check, Rule, Severity};
use crate::text::Quoted;

/// The steps that it takes to parse a pattern: some for each one, and some for each of its bytes.
const PARSE_COST: usize = 50;
const PARSE_COST_PER_BYTE: usize = 10;

pub(super) fn check(context: &Context<'_>, check: &mut Check<'_>) {
    let spec = &context.policy.spec;
    let selects_every_cluster = LazyCell::new(|| {
        let selected = spec.rules().iter().map(|rule| rule.selector.clusters());
        context.solver.outside_all(Universe::Subdomain, &Language::everything(), selected) == Ok(None)
    });
    for (index, rule) in spec.rules().iter().enumerate() {
        let (rule_path, selector) = (RULES.item(index), &rule.selector);
        let path = rule_path.field("selector");
        for (key, _) in selector.stray_labels.iter() {
            let message = format_args!(
                "the label {} stands beside other keys, where it is ignored; remove it, and select by matchNames or matchPattern",
                Quoted(key)
            );
            check.report(Rule::InvalidValue, path.field(key), message);
        }
        if !selector.labels.is_empty() {
            if !(context.is_deny() && *selects_every_cluster) {
                report_labels(path, selector, context, check);
            }
        } else if selector.names.is_empty() && selector.pattern.is_empty() {
            let message = "has no name, pattern or label, so it never matches; use matchNames or matchPattern \
                           (the API server drops labels that are not under matchLabels)";
            check.report(Rule::EmptyClusterSelector, path, message);
        }
        for (index, name) in selector.names.iter().enumerate() {
            check_name(path.entry("matchNames", index), name, context, check);
        }
        if !selector.pattern.is_empty() {
            check_pattern(path.field("matchPattern"), selector, context, check);
        }
    }
}

fn report_labels(path: Path<'_>, selector: &ClusterSelector, context: &Context<'_>, check: &mut Check<'_>) {
    let (rule, verb) =
        if context.is_deny() { (Rule::IneffectiveDeny, "block") } else { (Rule::UnenforcedSetting, "open") };
    let message = format_args!(
        "ClusterPulse 1.0 never looks at a cluster's labels, so they {verb} no cluster; use matchNames or matchPattern instead"
    );
    let labels = selector.labels.iter().flat_map(|(key, value)| [key, value]);
    labels.fold(check.report(rule, path, message), |reported, text| reported.about(text));
}

fn check_name(path: Path<'_>, name: &str, context: &Context<'_>, check: &mut Check<'_>) {
    if name.trim().is_empty() {
        check.report(Rule::InvalidValue, path, "is empty; give a cluster's name or remove the entry");
    } else if !Universe::Subdomain.contains(name) {
        let rule = if context.is_deny() { Rule::IneffectiveDeny } else { Rule::MisleadingPattern };
        let advice = if is_wildcard(name) {
            "use matchPattern"
        } else {
            "write each name in lower case, as an entry of its own"
        };
        let message = format_args!(
            "names are compared exactly, and no cluster can be named {}; {advice}",
            Quoted(name)
        );
        check.report(rule, path, message).about(name);
    }
}

fn check_pattern(path: Path<'_>, selector: &ClusterSelector, context: &Context<'_>, check: &mut Check<'_>) {
    let (pattern, limit) = (selector.pattern.as_str(), ClusterSelector::MAX_PATTERN_BYTES);
    if pattern.len() > limit {
        let message =
            format_args!("is longer than {limit} bytes, so it never matches; split it over several rules");
        check.report(Rule::InvalidPattern, path, message).about(pattern);
        return;
    }
    if !check.budget.spend(PARSE_COST + PARSE_COST_PER_BYTE * pattern.len()) {
        return;
    }
    let is_made_of =
        |extra: &str| pattern.chars().all(|next| next.is_ascii_alphanumeric() || extra.contains(next));
    let is_glob = is_made_of("-_*?") && is_wildcard(pattern) || is_made_of("-_*^$") && pattern.contains('*');
    let quoted = Quoted(pattern);
    let as_regex = || format!("^{}$", pattern.trim_matches(['^', '$']).replace('*', ".*").replace('?', "."));
    if let Err(cause) = Regex::parse(pattern) {
        let fix = if is_glob { format!("write {}", Quoted(&as_regex())) } else { "correct it".into() };
        let message =
            format_args!("{quoted} is not a Go regular expression ({cause}), so it never matches; {fix}");
        check.report(Rule::InvalidPattern, path, message).about(pattern);
        return;
    }
    if is_glob {
        let message =
            format!("{quoted} is a regular expression, not a wildcard; write {}", Quoted(&as_regex()));
        check.report(Rule::MisleadingPattern, path, message).about(pattern);
    } else if !context.is_deny() && is_made_of("-_.*^$") && needs_illegal_character(pattern) {
        let message = format_args!(
            "{quoted} matches no cluster, because a cluster's name has no capital letter and no underscore; correct it"
        );
        check.report(Rule::MisleadingPattern, path, message).about(pattern);
    } else if is_made_of("-_.") && pattern.contains(char::is_alphanumeric) {
        let message = format_args!(
            "{quoted} matches every name that contains it; use matchNames, or anchor it with ^ and $"
        );
        check.report(Rule::MisleadingPattern, path, message).about(pattern);
    }
    if context.is_deny() {
        check_blocks_something(path, selector, context, check);
    }
}

/// `pattern` must have no syntax but `.`, `*`, `^` and `$`. This needs no automaton, so it costs an Allow nothing.
fn needs_illegal_character(pattern: &str) -> bool {
    let mut after_illegal = pattern.split(|next: char| next.is_ascii_uppercase() || next == '_').skip(1);
    after_illegal.any(|rest| !rest.starts_with('*'))
}

fn check_blocks_something(
    path: Path<'_>,
    selector: &ClusterSelector,
    context: &Context<'_>,
    check: &mut Check<'_>,
) {
    let Ok(clusters) = Language::regex(&selector.pattern) else { return };
    let (problem, severity) = match context.solver.example(Universe::Subdomain, &clusters) {
        Ok(Some(_)) => return,
        Ok(None) => {
            ("matches no name that a cluster can have, so it blocks nothing; correct it", Severity::Usual)
        }
        // Blocking must stay possible, so a Deny is not refused for being hard to check.
        Err(Undecided) => {
            ("is too complex to check that it matches any cluster; simplify it", Severity::Harmless)
        }
    };
    let message = format_args!("{} {problem}", Quoted(&selector.pattern));
    check.report(Rule::IneffectiveDeny, path, message).about(&selector.pattern).severity(severity);
}
