//! A rule's cluster selector.

use std::fmt::Display;

use crate::model::{ClusterSelector, Effect, PolicySpec};
use crate::pattern::{Regex, is_wildcard};
use crate::rules::{Check, Rule};
use crate::text::{Key, Quoted};

/// ClusterPulse never matches a longer `matchPattern`.
pub const MAX_PATTERN_BYTES: usize = 256;

pub fn check(path: &dyn Display, selector: &ClusterSelector, policy: &PolicySpec, check: &mut Check<'_>) {
    for (key, _) in selector.stray_labels.iter() {
        let message = format_args!(
            "the label {} stands beside other keys, where it is ignored; move it under matchLabels",
            Quoted(key)
        );
        check.report(Rule::InvalidValue, format_args!("{path}{}", Key(key)), message);
    }
    if selector.names.is_empty() && selector.pattern.is_empty() {
        if selector.labels.is_empty() {
            let message = "has no name, pattern or label, so it never matches; use matchNames, matchPattern or matchLabels \
                           (the API server drops labels that are not under matchLabels)";
            check.report(Rule::EmptyClusterSelector, path, message);
        } else if policy.is(Effect::Deny) {
            let message = "has only labels, which ClusterPulse 1.0 never matches, so it blocks nothing; add matchNames or matchPattern";
            check.report(Rule::UnenforcedSetting, path, message);
        }
    }
    for (index, name) in selector.names.iter().enumerate() {
        let path = format_args!("{path}.matchNames[{index}]");
        if name.trim().is_empty() {
            check.report(Rule::InvalidValue, path, "is empty; give a cluster's name or remove the entry");
        } else if is_wildcard(name) {
            let rule = if policy.is(Effect::Deny) { Rule::InvalidPattern } else { Rule::MisleadingPattern };
            let message = format_args!(
                "{} is compared exactly, so it matches no cluster; use matchPattern",
                Quoted(name)
            );
            check.report(rule, path, message);
        }
    }
    if !selector.pattern.is_empty() {
        check_pattern(&format_args!("{path}.matchPattern"), &selector.pattern, check);
    }
}

fn check_pattern(path: &dyn Display, pattern: &str, check: &mut Check<'_>) {
    if pattern.len() > MAX_PATTERN_BYTES {
        let message = format_args!(
            "is over {MAX_PATTERN_BYTES} bytes, so it never matches; split it over several rules"
        );
        check.report(Rule::InvalidPattern, path, message).identified_by(pattern);
        return;
    }
    if !check.budget.spend(50 + 10 * pattern.len()) {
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
        check.report(Rule::InvalidPattern, path, message).identified_by(pattern);
    } else if is_glob {
        let message =
            format!("{quoted} is a regular expression, not a wildcard; write {}", Quoted(&as_regex()));
        check.report(Rule::MisleadingPattern, path, message);
    } else if is_made_of("-_.") && pattern.contains(char::is_alphanumeric) {
        let message = format_args!(
            "{quoted} matches every name that contains it; use matchNames, or anchor it with ^ and $"
        );
        check.report(Rule::MisleadingPattern, path, message);
    }
}
