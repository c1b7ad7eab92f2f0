//! The input is a pattern, then optionally a NUL and a text to match.

#![no_main]

use rolegate::pattern::{Filter, Regex};

/// Costlier patterns are parsed but not matched, which would leave time for few others.
const STEPS: u64 = 500_000;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (source, text) = input.split_once('\0').unwrap_or((input, ""));
    check_regex(source, text);
    check_filter(source, text);
});

fn check_regex(source: &str, text: &str) {
    let Ok(regex) = Regex::parse(source) else { return };
    if regex.setup_cost().saturating_add(regex.cost(text.len())) > STEPS {
        return;
    }
    // An automaton that failed to build would match nothing, even with an empty branch added.
    if !regex.is_match(text) && !source.contains(r"\Q") {
        let with_empty_branch =
            Regex::parse(&format!("{source}|")).ok().filter(|it| it.setup_cost() < u64::MAX);
        assert!(with_empty_branch.is_none_or(|regex| regex.is_match(text)));
    }
}

fn check_filter(entry: &str, text: &str) {
    let is_cheap = |filter: &Filter| filter.setup_cost().saturating_add(filter.cost(text.len())) <= STEPS;
    let Some(filter) = Filter::parse(entry).ok().filter(is_cheap) else { return };
    let matches = filter.matches(text);
    // An empty group changes nothing, but takes a plain wildcard off its short cut.
    if rolegate::pattern::is_wildcard(entry) && filter.setup_cost() == 0 {
        let compiled = Filter::parse(&format!("(){entry}")).expect("a plain wildcard is always valid");
        assert!(!is_cheap(&compiled) || compiled.matches(text) == matches);
    }
}
