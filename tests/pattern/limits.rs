//! Huge and deep patterns. They run on a test thread's 2 MiB of stack, as they would in the server.

use rolegate::pattern::{Filter, Regex, SyntaxError};

const MEGABYTE: usize = 1 << 20;

pub fn nested(open: &str, close: &str, depth: usize) -> String {
    format!("{}a{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn judges_a_megabyte_of_any_one_construct() {
    for (piece, cause) in [
        ("(", SyntaxError::UnclosedGroup),
        ("(?:a", SyntaxError::UnclosedGroup),
        ("[[:", SyntaxError::UnclosedClass),
        (r"\pL", SyntaxError::TooLarge),
        ("a{1000}", SyntaxError::TooLarge),
    ] {
        assert_eq!(Regex::parse(&piece.repeat(MEGABYTE / piece.len())).err(), Some(cause), "{piece}");
    }
}

#[test]
fn matches_the_deepest_patterns_it_offers_to_match() {
    for (open, close) in [("(?:", ")*"), ("(?:b", "){1,}"), ("(?:bc|b", ")?"), ("(?:b+|c", ")")] {
        let affordable = |regex: &Regex| regex.setup_cost() < u64::MAX;
        let deepest = (1..).map(|depth| Regex::parse(&nested(open, close, depth)).unwrap());
        let deepest = deepest.take_while(affordable).last().unwrap();
        assert!(deepest.is_match(&format!("{}a", "b".repeat(300))), "{open}");
    }
}

#[test]
fn prices_what_it_cannot_build_beyond_any_budget() {
    for source in [nested("(?:", ")*", 999), r"\pL{1000}".repeat(28)] {
        let regex = Regex::parse(&source).unwrap();
        assert_eq!((regex.setup_cost(), regex.cost(0)), (u64::MAX, u64::MAX));
    }
}

#[test]
fn plain_wildcards_need_no_setup_and_cost_less() {
    let (plain, compiled) = (Filter::parse("app-*-v?").unwrap(), Filter::parse("(app)-*-v?").unwrap());
    assert_eq!(plain.setup_cost(), 0);
    assert!(compiled.setup_cost() > 0);
    assert!(plain.cost(63) < compiled.cost(63));
    assert!(plain.cost(63) < plain.cost(6300));
}

#[test]
fn matches_the_deepest_pattern_of_256_bytes() {
    let regex = Regex::parse(&nested("(|a", ")*", 51)).unwrap();
    assert!(regex.is_match("aaa"));
}
