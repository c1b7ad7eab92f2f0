//! Patterns compared as languages: known cases, and what they cost.

use itertools::Itertools;
use rolegate::budget::Budget;
use rolegate::pattern::Universe::{Label, Line, Subdomain, Text};
use rolegate::pattern::{Language, PrefixIndex, Solver, Undecided, Universe};

fn regex(source: &str) -> Language {
    Language::regex(source).unwrap()
}

fn entries(entries: &[&str]) -> Language {
    Language::filter_entries(entries).unwrap()
}

fn within<T>(steps: u64, ask: impl FnOnce(&Solver<'_>) -> T) -> T {
    ask(&Solver::new(&Budget::of(steps)))
}

fn outside(universe: Universe, inner: &Language, outer: &Language) -> Option<String> {
    within(Budget::REVIEW, |solver| solver.outside(universe, inner, outer)).unwrap()
}

#[test]
fn narrowing_is_included_and_widening_has_a_short_example() {
    assert_eq!(outside(Subdomain, &regex("^dev-eu-"), &regex("^dev-")), None);
    assert_eq!(outside(Subdomain, &regex("^dev-"), &regex("^dev-eu-")).unwrap(), "dev-a");
    assert_eq!(outside(Subdomain, &regex("dev-"), &regex("^dev-")).unwrap(), "adev-a");
    assert_eq!(outside(Label, &entries(&["app-*"]), &entries(&["app-?", "app-aa"])).unwrap(), "app-ab");
}

#[test]
fn other_spellings_of_a_pattern_are_the_same_language() {
    for (left, right) in
        [("^dev-", "^(dev-.*)$"), (".*", r"^[\pL\pN.-]+$"), (r"(?i)^\x{212A}8S\b", "^k8s($|[-.])")]
    {
        assert_eq!(outside(Subdomain, &regex(left), &regex(right)), None, "{left}");
        assert_eq!(outside(Subdomain, &regex(right), &regex(left)), None, "{left}");
    }
}

#[test]
fn only_the_strings_of_the_universe_count() {
    let example = |universe, language: Language| outside(universe, &language, &Language::nothing());
    for illegal in ["^$", "^-", "-$", "[A-Z_]", r"\.\.", r"\.-", r"-\.", "^a{254}"] {
        assert_eq!(example(Subdomain, regex(illegal)), None, "{illegal}");
    }
    assert_eq!(example(Subdomain, regex("^a{253}")), Some("a".repeat(253)));
    assert_eq!(example(Label, regex("^a{63}")), Some("a".repeat(63)));
    assert_eq!(example(Label, regex(r"^a{64}|\.")), None);
    assert_eq!(example(Line, regex("^я:")).unwrap(), "я:");
    assert_eq!(example(Line, entries(&["*"]).complement()), None);
    assert_eq!(example(Text, entries(&["*"]).complement()).unwrap(), "\n");
    assert!(Subdomain.contains("a.b--c") && !Label.contains("a.b") && !Label.contains(&"a".repeat(64)));
}

#[test]
fn a_large_unicode_class_is_cheap_as_a_cluster_pattern() {
    let (wide, prod) = (regex(r"^[\pL\pN-]{1,253}$"), regex("^prod-"));
    within(300_000, |solver| {
        assert_eq!(solver.common(Subdomain, &wide, &prod).unwrap().unwrap(), "prod-a");
        assert_eq!(solver.outside(Subdomain, &prod, &wide).unwrap().unwrap(), "prod-a.a");
        assert_eq!(solver.contains(&wide, "prod-1"), Ok(true));
    });
}

#[test]
fn many_ordinary_patterns_and_names_are_cheap() {
    let teams = Vec::from_iter((0..500).map(|team| regex(&format!("^team-{team}-"))));
    let classes = within(400_000, |solver| solver.classes(Subdomain, &Language::everything(), &teams));
    assert_eq!(classes.unwrap().len(), 501);

    let names = Language::literals((0..5000).map(|number| format!("team-{}-{number}", number % 500)));
    assert_eq!(
        within(2_000_000, |solver| solver.outside(Subdomain, &names, &Language::union(teams))),
        Ok(None)
    );
}

#[test]
fn different_prefixes_need_no_automaton() {
    let (left, right) = (regex("^dev-.*a.{40}$"), regex("^(prod|prom)-[0-9]+$"));
    assert_eq!(within(1, |solver| solver.common(Subdomain, &left, &right)), Ok(None));
}

#[test]
fn a_pattern_with_too_many_states_is_undecided_but_still_matches() {
    let hard = regex("a.{40}$");
    within(Budget::REVIEW, |solver| {
        assert_eq!(solver.example(Subdomain, &hard), Err(Undecided));
        assert_eq!(solver.contains(&hard, &"a".repeat(41)), Ok(true));
        assert_eq!(solver.contains(&hard, &"b".repeat(41)), Ok(false));
    });
}

#[test]
fn a_search_past_the_limit_is_undecided_whatever_the_budget() {
    let overlapping = Vec::from_iter(('a'..='z').map(|letter| regex(&letter.to_string())));
    let classes = within(u64::MAX, |solver| solver.classes(Subdomain, &Language::everything(), &overlapping));
    assert_eq!(classes, Err(Undecided));
}

#[test]
fn the_cost_does_not_depend_on_what_was_compiled_before() {
    let pair = || (regex("^dev-[a-z]+-[0-9]{1,3}$"), regex("-[0-9]+$"));
    let decides = |steps, (inner, outer): &(Language, Language)| {
        within(steps, |solver| solver.outside(Subdomain, inner, outer)).is_ok()
    };
    let warm = pair();
    let needed = Vec::from_iter(0..100_000).partition_point(|steps| !decides(*steps, &warm)) as u64;
    assert!(decides(needed, &pair()) && !decides(needed - 1, &pair()));
}

#[test]
fn the_index_finds_every_language_that_may_meet() {
    let patterns = ["^a", "^ab", "^abc$", "^b", "b", "^(ab|ac)", "b$", "(ab|cb)$", "c$"].map(regex);
    let lists = [entries(&[]), entries(&["ab", "b*"]), entries(&["c"]), entries(&["a*b"])];
    let languages = [&patterns[..], &lists].concat();
    let index = PrefixIndex::from_iter(languages.iter().zip(0..));
    for language in &languages {
        let found = index.meeting(language).copied().collect_vec();
        assert!(languages.iter().positions(|other| other.may_meet(language)).all(|it| found.contains(&it)));
    }
}

#[test]
fn the_index_tells_languages_apart_by_either_end() {
    let of_team = |team| {
        [regex(&format!("^t{team}-")), regex(&format!("-x{team}$")), entries(&[&format!("t{team}-x{team}")])]
    };
    let languages = (0..100).flat_map(of_team).collect_vec();
    let index = PrefixIndex::from_iter(languages.iter().zip(0..));
    assert_eq!(index.meeting(&languages[53]).copied().sorted().collect_vec(), [51, 52, 53]);
    // A pattern for an ending can meet every pattern for a start, but only one of the names.
    assert_eq!(index.meeting(&languages[52]).count(), 102);
}
