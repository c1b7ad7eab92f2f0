//! Random languages against the plain matchers, on every short string of a small alphabet.

use std::collections::BTreeMap;
use std::rc::Rc;

use fastrand::Rng;
use itertools::Itertools;
use rolegate::budget::Budget;
use rolegate::pattern::{Filter, Language, Regex, Solver, Universe};

/// A language, and a test for membership that does not use it.
#[derive(Clone)]
struct Sample {
    language: Language,
    written: String,
    contains: Rc<dyn Fn(&str) -> bool>,
}

fn pieces(rng: &mut Rng, choices: &[&str], most: usize) -> String {
    (0..rng.usize(1..=most)).map(|_| *rng.choice(choices).unwrap()).collect()
}

fn expression(rng: &mut Rng, depth: u8) -> String {
    const ATOMS: &[&str] = &[
        "a", "a", "b", "-", r"\.", ".", "[^a]", r"\w", "(?i:B)", "é", r"\b", r"\B", "^", "$", "(?m:$)",
        "(?m:^)",
    ];
    match if depth == 0 { 0 } else { rng.u8(..5) } {
        0 | 1 => pieces(rng, ATOMS, 2),
        2 => format!("({}|{})", expression(rng, depth - 1), expression(rng, depth - 1)),
        3 => format!("({}){}", expression(rng, depth - 1), pieces(rng, &["*", "+", "?", "{2}"], 1)),
        _ => expression(rng, depth - 1) + &expression(rng, depth - 1),
    }
}

fn sample(rng: &mut Rng, depth: u8) -> Sample {
    match rng.u8(..if depth == 0 { 3 } else { 6 }) {
        0 | 1 => {
            let source = pieces(rng, &["", "^", "^a"], 1) + &expression(rng, 2) + &pieces(rng, &["", "$"], 1);
            let regex = Regex::parse(&source).unwrap();
            let language = Language::regex(&source).unwrap();
            Sample { language, written: source, contains: Rc::new(move |text| regex.is_match(text)) }
        }
        2 => {
            let choices = ["a", "a", "b", "b", "-", ".", "*", "?", "é", "|"];
            let entries = Vec::from_iter((0..rng.usize(..12)).map(|_| pieces(rng, &choices, 3)));
            let filters = Vec::from_iter(entries.iter().map(|entry| Filter::parse(entry).unwrap()));
            Sample {
                language: Language::filter_entries(&entries).unwrap(),
                written: format!("{entries:?}"),
                contains: Rc::new(move |text| filters.iter().any(|filter| filter.matches(text))),
            }
        }
        operator => {
            let (left, right) = (sample(rng, depth - 1), sample(rng, depth - 1));
            let both = [left.language.clone(), right.language.clone()];
            let (name, language, combine): (_, _, fn(bool, bool) -> bool) = match operator {
                3 => ("or", Language::union(both), |left, right| left || right),
                4 => ("and", Language::intersection(both), |left, right| left && right),
                _ => ("but not", left.language.minus(&right.language), |left, right| left && !right),
            };
            let written = format!("<{} {name} {}>", left.written, right.written);
            Sample {
                language,
                written,
                contains: Rc::new(move |it| combine((left.contains)(it), (right.contains)(it))),
            }
        }
    }
}

fn is_legal(universe: Universe, text: &str) -> bool {
    let is_label = |part: &str| {
        !part.is_empty()
            && !part.starts_with('-')
            && !part.ends_with('-')
            && part.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
    };
    match universe {
        Universe::Subdomain => text.split('.').all(is_label),
        Universe::Label => is_label(text),
        Universe::Line => !text.is_empty() && !text.contains('\n'),
        Universe::Text => true,
    }
}

fn short_strings(universe: Universe) -> Vec<String> {
    let (letters, longest) = match universe {
        Universe::Subdomain | Universe::Label => ("abc-.", 4),
        Universe::Line | Universe::Text => ("aB-é\n", 3),
    };
    let of_length =
        |length| (0..length).map(|_| letters.chars()).multi_cartesian_product().map(String::from_iter);
    (0..=longest).flat_map(of_length).filter(|text| is_legal(universe, text)).collect()
}

#[test]
fn comparisons_agree_with_brute_force() {
    let mut rng = Rng::with_seed(9);
    let (mut included, mut not_included) = (0, 0);
    for (universe, rounds) in
        [(Universe::Subdomain, 150), (Universe::Label, 50), (Universe::Line, 30), (Universe::Text, 50)]
    {
        let strings = short_strings(universe);
        for _ in 0..rounds {
            let budget = Budget::of(Budget::REVIEW);
            let solver = Solver::new(&budget);
            let samples = [(); 3].map(|()| sample(&mut rng, 1));
            let context = format!("{universe:?} {:?}", samples.each_ref().map(|it| &it.written));
            let members = |text: &str| Vec::from_iter(samples.iter().positions(|it| (it.contains)(text)));
            let languages = samples.each_ref().map(|it| it.language.clone());

            // The length of the shortest string of each class.
            let mut classes = BTreeMap::new();
            for class in solver.classes(universe, &Language::everything(), &languages).unwrap() {
                assert!(is_legal(universe, &class.example), "{class:?} {context}");
                assert_eq!(members(&class.example), class.members, "{class:?} {context}");
                assert_eq!(classes.insert(class.members, class.example.len()), None, "{context}");
            }
            for text in &strings {
                let expected = members(text);
                assert!(classes.get(&expected).is_some_and(|len| *len <= text.len()), "{text:?} {context}");
                let found = languages.iter().positions(|it| solver.contains(it, text).unwrap());
                assert_eq!(Vec::from_iter(found), expected, "{text:?} {context}");
            }

            let alone = solver.outside_all(universe, &languages[0], languages[1..].iter()).unwrap();
            assert_eq!(
                alone.map(|it| (members(&it), it.len())),
                classes.get(&vec![0]).map(|len| (vec![0], *len))
            );

            for (left, right) in (0..3).cartesian_product(0..3) {
                let outside = solver.outside(universe, &languages[left], &languages[right]).unwrap();
                *(if outside.is_none() { &mut included } else { &mut not_included }) +=
                    usize::from(left != right);
                let common = solver.common(universe, &languages[left], &languages[right]).unwrap();
                for (example, in_right) in [(outside, false), (common, true)] {
                    let fits = |class: &[usize]| class.contains(&left) && class.contains(&right) == in_right;
                    let shortest = classes.iter().filter(|(class, _)| fits(class)).map(|(_, len)| *len).min();
                    assert_eq!(example.as_ref().map(String::len), shortest, "{left} {right} {context}");
                    assert!(
                        example.is_none_or(|it| is_legal(universe, &it) && fits(&members(&it))),
                        "{context}"
                    );
                }
            }
        }
    }
    assert!(included > 200 && not_included > 200, "{included} and {not_included}");
}
