//! The places where Go differs from Rust, and ClusterPulse from a shell.

use rolegate::pattern::{Filter, Regex, SyntaxError};

#[test]
fn accepts_what_only_go_accepts() {
    for (source, text) in [
        ("a{", "a{"),
        ("a{,3}", "a{,3}"),
        (r"\Qa.b\E", "a.b"),
        ("[[a]", "["),
        (r"\101", "A"),
        ("a{01}", "a{01}"),
    ] {
        let regex = Regex::parse(source).unwrap();
        assert!(regex.is_match(text), "{source}");
        assert!(!regex.is_match("x-b"), "{source}");
    }
}

#[test]
fn rejects_with_the_cause() {
    for (source, cause) in [
        ("a{1001}", SyntaxError::InvalidRepeatCount),
        ("a{2,1}", SyntaxError::InvalidRepeatCount),
        ("(a{2,}){501}", SyntaxError::InvalidRepeatCount),
        ("a**", SyntaxError::DoubleRepeat),
        ("a++", SyntaxError::DoubleRepeat),
        ("*-prod", SyntaxError::NothingToRepeat),
        ("(?x)a b", SyntaxError::UnknownGroup),
        ("(?<!non)prod", SyntaxError::UnknownGroup),
        ("(?P<a-b>c)", SyntaxError::InvalidGroupName),
        (r"\u0041", SyntaxError::UnknownEscape),
        (r"(a)\1", SyntaxError::UnknownEscape),
        ("a\\", SyntaxError::TrailingBackslash),
        (r"\p{Alphabetic}", SyntaxError::UnknownClass),
        ("[[:letter:]]", SyntaxError::UnknownClass),
        ("[z-a]", SyntaxError::BackwardRange),
        ("[]", SyntaxError::UnclosedClass),
        ("(a", SyntaxError::UnclosedGroup),
        ("a)", SyntaxError::UnopenedGroup),
    ] {
        assert_eq!(Regex::parse(source).err(), Some(cause), "{source}");
    }
}

#[test]
fn gives_shared_syntax_the_meaning_it_has_in_go() {
    for (source, text, matches) in [
        (r"\d", "٣", false),
        (r"\w", "é", false),
        (r"a\b", "aé", true),
        (r"\B", "aéa", false),
        ("[a&&b]", "&", true),
        (r"\<", "<", true),
        ("a$", "a\n", false),
        ("prod", "nonprod", true),
    ] {
        assert_eq!(Regex::parse(source).unwrap().is_match(text), matches, "{source} on {text:?}");
    }
}

#[test]
fn filters_keep_the_quirks_of_clusterpulse() {
    for (entry, text, matches) in [
        ("app-(", "app-(", true),
        ("app-*", "my-app-a", false),
        ("a.?", "a.é", true),
        ("a.?", "axb", false),
        ("*", "two\nlines", false),
        ("a|*", "anything", true),
        ("prod-[ab]*", "prod-a1", true),
        ("* * * * *", "0 3 * * 1", true),
    ] {
        assert_eq!(Filter::parse(entry).unwrap().matches(text), matches, "{entry} on {text:?}");
    }
    assert_eq!(Filter::parse("app-(*").err(), Some(SyntaxError::UnclosedGroup));
}
