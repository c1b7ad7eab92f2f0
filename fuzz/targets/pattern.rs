//! The input is a pattern, then optionally a NUL and a text to match. The text is also read as a second pattern.

#![no_main]

use rolegate::budget::Budget;
use rolegate::pattern::{Filter, Language, Regex, Solver, Undecided, Universe};

/// Costlier patterns are parsed but not matched, which would leave time for few others.
const STEPS: u64 = 500_000;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (source, text) = input.split_once('\0').unwrap_or((input, ""));
    check_regex(source, text);
    check_filter(source, text);
    // Past the work limit there is no answer to check.
    let _ = check_languages(source, text);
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

/// A language, and the plain matcher for the same pattern.
struct Pattern {
    language: Language,
    matches: Box<dyn Fn(&str) -> bool>,
}

fn as_regex(source: &str) -> Option<Pattern> {
    let (regex, language) = (Regex::parse(source).ok(), Language::regex(source).ok());
    assert_eq!(regex.is_some(), language.is_some());
    let regex = regex.filter(|regex| regex.setup_cost() <= STEPS)?;
    Some(Pattern { language: language?, matches: Box::new(move |text| regex.is_match(text)) })
}

fn as_filter(entry: &str) -> Option<Pattern> {
    let (filter, language) = (Filter::parse(entry).ok(), Language::filter_entries([entry]).ok());
    assert_eq!(filter.is_some(), language.is_some());
    let filter = filter.filter(|filter| filter.setup_cost() <= STEPS)?;
    Some(Pattern { language: language?, matches: Box::new(move |text| filter.matches(text)) })
}

/// Every example must be real, and every known string must fall into one of the classes that were found.
fn check_languages(source: &str, text: &str) -> Result<(), Undecided> {
    let budget = Budget::of(STEPS);
    let solver = Solver::new(&budget);
    let patterns = Vec::from_iter(
        [as_regex(source), as_filter(source), as_regex(text), as_filter(text)].into_iter().flatten(),
    );
    let languages = Vec::from_iter(patterns.iter().map(|pattern| pattern.language.clone()));
    let members =
        |text: &str| Vec::from_iter((0..patterns.len()).filter(|index| (patterns[*index].matches)(text)));
    for pattern in &patterns {
        assert_eq!(solver.contains(&pattern.language, text)?, (pattern.matches)(text));
    }
    for universe in [Universe::Label, Universe::Subdomain, Universe::Line, Universe::Text] {
        let classes = solver.classes(universe, &Language::everything(), &languages)?;
        for class in &classes {
            assert!(universe.contains(&class.example) && members(&class.example) == class.members);
        }
        for known in [source, text].into_iter().filter(|known| universe.contains(known)) {
            let members = members(known);
            assert!(
                classes.iter().any(|class| class.members == members && class.example.len() <= known.len())
            );
        }
        let [first, .., last] = &languages[..] else { continue };
        let exists = |in_last| {
            let mut members = classes.iter().map(|class| &class.members);
            members.any(|members| members.contains(&0) && members.contains(&(languages.len() - 1)) == in_last)
        };
        assert_eq!(solver.common(universe, first, last)?.is_some(), exists(true));
        assert_eq!(solver.outside(universe, first, last)?.is_some(), exists(false));
    }
    Ok(())
}
