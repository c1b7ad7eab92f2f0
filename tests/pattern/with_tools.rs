//! Differential tests. OPA is written in Go, so its `regex` functions give Go's own answers.

use fastrand::Rng;
use rolegate::pattern::{Filter, Regex};
use serde_json::json;

use super::limits::nested;
use crate::support::tool;

/// For each case: null if the pattern is invalid, else whether it matches each text.
const ORACLE: &str = r#"
package oracle

answer(source, _) := null if not regex.is_valid(source)
answer(source, texts) := [regex.match(source, text) | some text in texts] if regex.is_valid(source)

wildcard(entry) := concat("", ["^", replace(replace(replace(entry, ".", `\.`), "*", ".*"), "?", "."), "$"])

regexes := [answer(source, input.texts) | some source in input.patterns]
filters := [answer(wildcard(entry), input.texts) | some entry in input.patterns]
"#;

/// Pieces of syntax that are put in random places, where most of them are invalid.
const FRAGMENTS: &str = r"a b é 0 1 7 8 - , : < > = ! P i U _ & ( ( ) ) ) [ [ ] ] ^ $ . | * + ? { } \ \\ (? (?: (?i) (?- (?s-m:
    (?P< (?< (?P<n> (?P= [^ [: :] [:alpha:] [:^word:] [:nope:] {0} {2} {2,} {0,} {1,3} {3,1} {,3} {01} {40} {1000} {1001}
    {99999999999} \Q \E \A \z \Z \b \B \C \d \W \p \P \pL \pX \p{ \p{^ Greek} Lu} \x \x4 \x41 \x{ \x{e9} \x{d800}
    \x{110000} \0 \1 \12 \777 \n \e \- \_ \é";

const ATOMS: &str = r"a a b b A k s é É σ - 1 . . ^ $ \A \z \b \B \n \d \D \s \S \w \W \pL \PL \p{Lu} \P{^Ll} \p{Greek}
    \PN [ab] [^a] [a-c] [^\n] []a] [a-] [\d-a] [^\W] [K-k] [[:upper:]] [[:^lower:]] [^\PL1] [à-ÿ] [\x{d800}-\x{e000}]
    [^\x00-\x{d7ff}\x{e000}-\x{10ffff}] \x{d800}b \101 \x61 \Qa.\E \. { (?i) (?-i) (?m) (?s) (?U)";

const TEXT_CHARACTERS: &str = "aaabbbAB1-.{_ \n\u{b}kK\u{212a}s\u{17f}éÉσς٣\u{d7ff}\u{e000}😀";

type Answer = Option<Vec<bool>>;

fn assert_agrees(
    rule: &str,
    patterns: &[String],
    texts: &[String],
    ours: fn(&str, &[String]) -> Answer,
) -> Vec<Answer> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("oracle.rego"), ORACLE).unwrap();
    std::fs::write(
        folder.path().join("input.json"),
        json!({"patterns": patterns, "texts": texts}).to_string(),
    )
    .unwrap();
    let output = tool("opa")
        .args([
            "eval",
            "--format=raw",
            "--data=oracle.rego",
            "--input=input.json",
            &format!("data.oracle.{rule}"),
        ])
        .current_dir(&folder)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    let answers: Vec<Answer> = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(answers.len(), patterns.len());

    let disagreement = |(pattern, go): (&String, &Answer)| match (go, ours(pattern, texts)) {
        (Some(go), Some(ours)) => (0..texts.len())
            .find(|&index| go[index] != ours[index])
            .map(|index| format!("{pattern:.80} on {:?}: Go says {}", texts[index], go[index])),
        (None, None) => None,
        (go, _) => Some(format!("{pattern:.80} ({} bytes): valid in Go is {}", pattern.len(), go.is_some())),
    };
    let disagreements: Vec<String> =
        patterns.iter().zip(&answers).filter_map(disagreement).take(30).collect();
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
    answers
}

fn regex(source: &str, texts: &[String]) -> Answer {
    Regex::parse(source).ok().map(|regex| texts.iter().map(|text| regex.is_match(text)).collect())
}

fn filter(entry: &str, texts: &[String]) -> Answer {
    Filter::parse(entry).ok().map(|filter| texts.iter().map(|text| filter.matches(text)).collect())
}

/// Fails if nearly all generated cases get the same answer, because such a test would prove little.
fn assert_mixed(outcomes: impl Iterator<Item = bool>) {
    let (all, yes) = outcomes.fold((0, 0), |(all, yes), outcome| (all + 1, yes + usize::from(outcome)));
    assert!((all / 20..all - all / 20).contains(&yes), "{yes} of {all}");
}

fn pick<'a>(rng: &mut Rng, words: &'a str) -> &'a str {
    rng.choice(words.split_whitespace().collect::<Vec<_>>()).unwrap()
}

fn joined(rng: &mut Rng, words: &str, most: usize) -> String {
    (0..rng.usize(1..=most)).map(|_| pick(rng, words)).collect()
}

fn texts(rng: &mut Rng, characters: &str, count: usize) -> Vec<String> {
    let characters: Vec<char> = characters.chars().collect();
    (0..count).map(|_| (0..rng.usize(0..5)).map(|_| rng.choice(&characters).unwrap()).collect()).collect()
}

fn expression(rng: &mut Rng, depth: u32) -> String {
    if depth == 0 {
        return joined(rng, ATOMS, 2);
    }
    let inner = expression(rng, depth - 1);
    match rng.u8(0..5) {
        0 => inner,
        1 => format!("{inner}{}", expression(rng, depth - 1)),
        2 => format!("{inner}|{}", expression(rng, depth - 1)),
        3 => format!("{}{inner})", pick(rng, "( (?: (?i: (?i: (?ms: (?P<n> (|")),
        _ => format!("(?:{inner}){}", pick(rng, "* + ? *? +? {0} {2} {2,} {0,2} {1,2}?")),
    }
}

#[test]
fn validity_agrees_with_go() {
    let mut rng = Rng::with_seed(1);
    let patterns: Vec<String> = (0..20_000).map(|_| joined(&mut rng, FRAGMENTS, 7)).collect();
    assert_mixed(assert_agrees("regexes", &patterns, &[], regex).iter().map(Option::is_some));
}

#[test]
fn matching_agrees_with_go() {
    let mut rng = Rng::with_seed(2);
    let mut patterns: Vec<String> = (0..600).map(|_| expression(&mut rng, 3)).collect();
    patterns.extend((0..300).map(|_| format!("^(?:{})$", expression(&mut rng, 2))));
    let texts = texts(&mut rng, TEXT_CHARACTERS, 40);
    assert_mixed(assert_agrees("regexes", &patterns, &texts, regex).into_iter().flatten().flatten());
}

#[test]
fn filters_agree_with_go() {
    let mut rng = Rng::with_seed(3);
    let mut entry = |words| {
        format!("{}{}{}", joined(&mut rng, words, 2), pick(&mut rng, "* * ?"), joined(&mut rng, words, 2))
    };
    let mut entries: Vec<String> = (0..500).map(|_| entry("a a b é . * * ? ] }")).collect();
    entries.extend((0..1000).map(|_| entry(r"a a b . * * ? | ( ) (a|b) [ab] [ + {2} \ ^ $")));
    let texts = texts(&mut rng, "aaabbé.]\n", 30);
    let answers = assert_agrees("filters", &entries, &texts, filter);
    assert_mixed(answers.iter().map(Option::is_some));
    assert_mixed(answers.into_iter().flatten().flatten());
}

#[test]
fn named_classes_agree_with_go() {
    let posix = "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit";
    let unicode = "Any ASCII Assigned C Cn Co Cs L LC Ll Lt Lu M Mn Nd P So Z Zl Letter cased_letter Combining-Mark \
                   digit punct cntrl GREEK Common Inherited Han Kawi NKo Old_Italic SignWriting Garay Grek Alphabetic L&";
    let mut classes: Vec<String> = posix.split(' ').map(|name| format!("[[:{name}:]]")).collect();
    classes.extend(unicode.split(' ').map(|name| format!(r"\p{{{name}}}")));
    let patterns: Vec<String> =
        classes.iter().flat_map(|class| [class.clone(), format!("(?i){class}")]).collect();
    // The last two were added to Unicode after the version that Go uses.
    let beyond_ascii = "µéſǅ\u{345}ισ٣\u{2028}\u{212a}漢\u{e000}😀\u{11f00}\u{378}\u{2ffc}\u{10d50}";
    let texts: Vec<String> = ('\0'..='\x7f').chain(beyond_ascii.chars()).map(String::from).collect();
    assert_mixed(assert_agrees("regexes", &patterns, &texts, regex).into_iter().flatten().flatten());
}

#[test]
fn limits_agree_with_go() {
    let mut patterns = Vec::new();
    for (open, close, last_valid) in
        [("(", ")", 999), ("(?:", ")*", 999), ("(b", ")", 500), ("(b+", ")", 499), ("(?:b+|c", ")", 500)]
    {
        patterns.extend((last_valid - 1..=last_valid + 1).map(|depth| nested(open, close, depth)));
    }
    patterns.push(nested("(?:", ")", 5000));
    patterns.extend([3355, 3356].map(|times| "a{1000}".repeat(times)));
    patterns.extend([25_000, 26_000].map(|times| r"\pL".repeat(times)));
    patterns.extend(
        ["(a{10}){100}", "(a{10}){101}", "((a{1000}){0}){1000}", "((a{1000})*){2}"].map(String::from),
    );
    assert_mixed(assert_agrees("regexes", &patterns, &[], regex).iter().map(Option::is_some));
}
