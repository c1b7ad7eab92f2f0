//! The work follows what changed. It is counted in the budget's steps, which are the same on every machine.

use rolegate::budget::Budget;
use rolegate::visibility::gain::{Cause, Gains, Policies, gain};
use serde_json::{Value, json};

use super::fixtures::{NOW, allow, deny, listing, with};
use crate::visibility::recorded::catalog_of;

/// Policies on one group, half of them Denies.
pub fn estate(count: i64, pattern: impl Fn(i64) -> String) -> Vec<Value> {
    let policy = |number: i64| match number % 2 {
        0 => allow(&format!("p{number}"), number, "staff", &pattern(number)),
        _ => deny(&format!("p{number}"), number, "staff", &(pattern(number - 1) + "prod")),
    };
    (0..count).map(policy).collect()
}

fn within(steps: u64, old: &[Value], new: &[Value]) -> Gains {
    gain(&Policies::of(&catalog_of(old)), &Policies::of(&catalog_of(new)), NOW, &Budget::of(steps))
}

#[test]
fn one_change_among_two_thousand_policies_is_cheap() {
    let old = estate(2000, |number| format!("^team-{number}-"));
    let mut new = old.clone();
    new[1001] = with(new[1001].clone(), "access/enabled", false);
    let gains = within(50_000, &old, &new);
    assert_eq!((gains.unproven.len(), gains.shown[0].example.cluster.as_str()), (0, "team-1000-prod"));
}

#[test]
fn patterns_without_anchors_do_not_multiply() {
    let old = estate(60, |number| format!("team-{number}-"));
    let gains = within(Budget::REVIEW, &old, &[&old[..21], &old[22..]].concat());
    assert_eq!((gains.unproven.len(), gains.shown[0].example.cluster.as_str()), (0, "team-20-prod"));
}

#[test]
fn a_change_that_the_budget_does_not_cover_is_unproven() {
    let old = estate(4, |number| format!("^team-{number}-"));
    for steps in (0..20_000).step_by(97) {
        let gains = within(steps, &old, &old[..3]);
        assert!(gains.shown.len() == 6 || gains.unproven[0].cause == Cause::WorkLimit, "{steps}");
    }
}

#[test]
fn a_change_that_affects_every_policy_costs_the_same_for_each() {
    for count in [40, 400] {
        let (open, steps) = (estate(count, |number| format!("^team-{number}-")), 10_000 * count as u64);
        let closed = [&open[..], &[deny("all", 9000, "staff", ".*")]].concat();
        for old in [&[], &closed[..]] {
            let gains = within(steps, old, &open);
            assert_eq!((gains.unproven.len(), gains.shown.len()), (0, 3 * count as usize));
        }
    }
}

#[test]
fn removing_one_of_many_equal_allows_is_cheap() {
    let old = Vec::from_iter((0..400).map(|team| {
        let filters = json!({"names": {"allowed": [format!("team-{team}-*")]}});
        listing(allow(&format!("p{team}"), 100, "staff", ".*"), "namespaces", filters)
    }));
    assert!(within(200_000, &old, &old[1..]).is_empty());
}
