//! The indexed cover against trying every permission on every rule, which is what Kubernetes does.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use fastrand::Rng;
use rolegate::budget::Budget;
use rolegate::model::{List, PolicyRule, Targets};
use rolegate::rbac::{Cover, Permission, Permissions, Target};
use rolegate::text::Text;

fn any_rule(rng: &mut Rng) -> PolicyRule {
    let mut some =
        |words: &[&str]| (0..rng.usize(..4)).map(|_| Text::from(*rng.choice(words).unwrap())).collect();
    let targets = Targets {
        groups: some(&["", "apps", "*"]),
        resources: some(&["pods", "pods/log", "pods/*", "*/log", "*/*", "*"]),
        names: some(&["a", "", "*"]),
        urls: some(&["/a", "/a*", "/a/b", "/a/*", "*"]),
    };
    PolicyRule { targets, verbs: some(&["get", "list", "*"]) }
}

fn every_permission(PolicyRule { targets, verbs }: &PolicyRule) -> Vec<Permission> {
    let mut names = Vec::from_iter(targets.names.iter().cloned().map(Some));
    names.extend(names.is_empty().then_some(None));
    let mut all = Vec::from_iter(targets.urls.iter().cloned().map(Target::Url));
    for group in &targets.groups {
        for resource in &targets.resources {
            let target = |name| Target::Resource { group: group.clone(), resource: resource.clone(), name };
            all.extend(names.iter().cloned().map(target));
        }
    }
    let on_all = |verb: &Text| {
        Vec::from_iter(all.iter().map(|it| Permission { target: it.clone(), verb: verb.clone() }))
    };
    verbs.iter().flat_map(on_all).collect()
}

fn uncovered(held: &[PolicyRule], wanted: &PolicyRule, budget: &Budget) -> BTreeSet<Permission> {
    let (cover, mut found) = (Cover::from_iter(held.iter().map(Permissions::from)), BTreeSet::new());
    let _ = cover.uncovered(wanted.into(), &cover.select(|_| true), budget, |permission| {
        found.insert(permission);
        ControlFlow::Continue(())
    });
    found
}

#[test]
fn finds_exactly_the_permissions_that_no_rule_allows() {
    let (mut rng, mut partly_covered) = (Rng::with_seed(1), 0);
    for round in 0..3000 {
        // Entries that many rules share are indexed in another way.
        let count = if round % 10 == 0 { 30 } else { rng.usize(..8) };
        let (wanted, held) = (any_rule(&mut rng), Vec::from_iter((0..count).map(|_| any_rule(&mut rng))));
        let all = BTreeSet::from_iter(every_permission(&wanted));
        let is_held =
            |permission: &Permission| held.iter().any(|rule| Permissions::from(rule).allows(permission));
        let expected = BTreeSet::from_iter(all.iter().filter(|it| !is_held(it)).cloned());
        assert_eq!(
            uncovered(&held, &wanted, &Budget::of(Budget::REVIEW)),
            expected,
            "{wanted:?} under {held:?}"
        );
        partly_covered += usize::from((1..all.len()).contains(&expected.len()));
    }
    assert!(partly_covered > 300, "only {partly_covered} cases were telling");
}

#[test]
fn costs_the_sum_of_the_lists_and_not_their_product() {
    let list = || -> List<Text> { (0..1000).map(|number| number.to_string().into()).collect() };
    let targets = Targets { groups: list(), resources: list(), names: list(), urls: List::default() };
    let (rule, budget) = (PolicyRule { targets, verbs: list() }, Budget::of(200_000));
    assert!(uncovered(std::slice::from_ref(&rule), &rule, &budget).is_empty() && !budget.is_exhausted());
}
