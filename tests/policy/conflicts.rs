//! A policy beside the other policies of its subjects.

use serde_json::{Value, json};

use super::fixtures::*;
use crate::engine::world::*;

const CONFLICT: &str = "warn policy-conflict";

fn at(priority: i64, object: Value) -> Value {
    with(object, &format!("identity: {{priority: {priority}}}"))
}

/// Asserts the outcome of creating either policy beside the other.
#[track_caller]
fn assert_pair(left: Value, right: Value, expected: &str) {
    let (left, right) = (named(left, "left"), named(right, "right"));
    for (stored, created) in [(&left, &right), (&right, &left)] {
        let verdict = world().storing(std::slice::from_ref(stored)).create(created);
        assert_outcome(&verdict, expected, &format!("{} beside {}", created["spec"], stored["spec"]));
    }
}

#[test]
fn an_allow_that_outranks_or_ties_with_a_deny() {
    for (priority, expected) in [(600, CONFLICT), (500, CONFLICT), (400, "")] {
        assert_pair(at(priority, policy("")), at(500, denying(policy(""))), expected);
    }
    for (allow, deny, expected) in [
        ("^prod-", "[prod-eu]", CONFLICT),
        ("^prod-", "-eu$", CONFLICT),
        ("^prod-", "[dev-eu]", ""),
        ("-us$", "-eu$", ""),
        (r"^prod-\d+$", "^prod-[a-z]", ""),
    ] {
        assert_pair(with_rules(allow), denying(with_rules(deny)), expected);
    }
    for apart in [
        "identity: {subjects: {groups: [others]}}",
        "identity: {subjects: {groups: [], users: [team]}}",
        "access: {enabled: false}",
    ] {
        assert_pair(policy(""), denying(policy(apart)), "");
    }
    let window = |bound: &str| policy(&format!("lifecycle: {{validity: {{{bound}}}}}"));
    assert_pair(
        window("notAfter: '2030-01-01T00:00:00Z'"),
        denying(window("notBefore: '2031-01-01T00:00:00Z'")),
        "",
    );
    assert_outcome(&world().storing(&[denying(policy(""))]).create(&policy("")), "", "its own older version");
}

#[test]
fn two_allows_that_tie_and_show_different_things() {
    let nodes = |names: &str| filtering("nodes", &format!("names: {{allowed: [{names}]}}"));
    for (left, right, expected) in [
        (format!(".* {}", nodes("a")), ".*".to_owned(), CONFLICT),
        (format!(".* {}", nodes("a, b")), format!(".* {}", nodes("b, a")), ""),
        (format!("[dev] {}", nodes("a")), "[prod]".to_owned(), ""),
        (format!("[dev] {}; .*", nodes("a")), "[prod]".to_owned(), ""),
        (".* {type: disk}".to_owned(), format!(".* {}", filtering("disk", "names: {denied: [a]}")), CONFLICT),
        // Each custom type is looked up by itself, so the order does not matter.
        (".* {type: disk}".to_owned(), ".* {type: volume}".to_owned(), ""),
    ] {
        assert_pair(with_rules(&left), with_rules(&right), expected);
        assert_pair(at(200, with_rules(&left)), with_rules(&right), "");
    }
}

#[test]
fn default_allow_that_lifts_the_filters_of_a_lower_policy() {
    let lifting =
        |priority, rules| at(priority, with(with_rules(rules), "scope: {clusters: {default: allow}}"));
    let few_nodes = || with_rules("[prod] {type: nodes, visibility: none}");
    assert_pair(lifting(200, "[dev]"), few_nodes(), CONFLICT);
    assert_pair(lifting(100, "[dev]"), few_nodes(), CONFLICT);
    assert_pair(lifting(50, "[dev]"), few_nodes(), "");
    assert_pair(lifting(200, "[dev,prod]"), few_nodes(), "");
    assert_pair(
        lifting(200, "[dev]"),
        with_rules("[prod] {type: disk, aggregations: {include: [count]}}"),
        "",
    );
}

#[test]
fn visibility_none_that_falls_through_to_a_lower_allow() {
    let hiding = |priority| at(priority, with_rules("[prod] {type: disk, visibility: none}"));
    assert_pair(hiding(200), with_rules(".* {type: disk}"), CONFLICT);
    assert_pair(hiding(50), with_rules(".* {type: disk}"), "");
    assert_pair(hiding(200), with_rules("[dev] {type: disk}"), "");
    assert_pair(at(200, with_rules("[prod] {type: nodes, visibility: none}")), with_rules(".*"), "");
}

#[test]
fn a_conflict_is_found_among_many_policies_of_one_group() {
    let stored = Vec::from_iter(
        (0..300).map(|number| named(with_rules(&format!("^team-{number}-")), &format!("allow-{number}"))),
    );
    let world = world().storing(&stored);
    let found = lines(&world.create(&denying(with_rules("[team-217-eu]"))));
    assert!(found.lines().count() == 1 && found.contains("\"allow-217\""), "{found}");
    assert_outcome(&world.create(&denying(with_rules("^other-"))), "", "no shared cluster");
    let mut elsewhere = denying(with_rules("[team-217-eu]"));
    elsewhere["metadata"]["namespace"] = json!("other");
    assert_outcome(&world.create(&elsewhere), "", "another namespace");
}

#[test]
fn the_one_allow_that_shows_something_else_is_found_among_many_that_are_alike() {
    let alike = || with_rules("^prod- {type: nodes, visibility: none}");
    let stored = Vec::from_iter((0..100).map(|number| named(alike(), &format!("alike-{number}"))));
    assert_outcome(&world().storing(&stored).create(&alike()), "", "all alike");
    let by_default = at(
        200,
        with(with_rules("[dev] {type: nodes, visibility: none}"), "scope: {clusters: {default: allow}}"),
    );
    for odd in [with_rules("[prod-eu]"), by_default] {
        let found = lines(&world().storing(&stored).storing(&[named(odd, "odd")]).create(&alike()));
        assert!(found.lines().count() == 1 && found.contains("\"odd\""), "{found}");
    }
}

#[test]
fn costly_neighbours_cut_the_search_short_and_deny_nothing() {
    let costly = |number| named(with_rules(&format!("a.{{40}}b{number}$")), &format!("costly-{number}"));
    let verdict = world().storing(&Vec::from_iter((0..3).map(costly))).create(&denying(with_rules("c.{3}$")));
    assert_outcome(&verdict, CONFLICT, "");
    assert!(lines(&verdict).contains("cut short"), "{verdict:#?}");
}

#[test]
fn a_stored_pattern_is_compiled_once() {
    let world = world().storing(&[named(with_rules("^prod-[a-z]+$"), "stored")]);
    // This text has the unique id of each pattern, and the automata that were built for it.
    let state = || {
        let stored = world.catalog.policies().unwrap().iter().next().unwrap();
        format!("{:?}", stored.spec.rules()[0].selector.clusters())
    };
    let review = |pattern| assert_outcome(&world.create(&denying(with_rules(pattern))), CONFLICT, pattern);
    let parsed = state();
    review("^prod-e.$");
    let compiled = state();
    assert_ne!(parsed, compiled, "the first review leaves the automaton with the stored policy");
    review("^prod-u.$");
    assert_eq!(compiled, state());
}
