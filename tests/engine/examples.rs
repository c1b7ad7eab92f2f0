//! The examples that `rolegate rules` and docs/rules.md show.

use rolegate::engine::Verdict;
use rolegate::rules::{Rule, RuleExample, Version};
use serde_json::Value;
use strum::VariantArray;

use super::world::{World, assert_outcome};
use crate::support::{rolegate_command, run};

pub fn verdict_on(example: &RuleExample, version: Version) -> Verdict {
    let objects: Vec<Value> = serde_saphyr::from_str_multiple(&example.manifests(version)).unwrap();
    let mut world = if example.api_server_away { World::cached() } else { World::new() };
    world = world.storing(&objects[1..]).configured(example.config.as_deref().unwrap_or_default());
    if let Some(user) = &example.user {
        world = world.by(user, &[]);
    }
    if example.updated {
        return world.update(&objects[1], &objects[0]);
    }
    if example.deleted { world.delete(&objects[0]) } else { world.create(&world.mutate(None, &objects[0]).0) }
}

#[test]
fn each_failing_example_breaks_its_rule_and_each_fixed_one_none() {
    for &rule in Rule::VARIANTS {
        let example = rule.example().unwrap_or_else(|| panic!("{rule} has no example"));
        let mut failing = verdict_on(&example, Version::Failing);
        // Only odd syntax makes a pattern this costly in a few characters.
        failing.findings.retain(|it| (rule, it.rule) != (Rule::LimitExceeded, Rule::MisleadingPattern));
        assert_outcome(&failing, &format!("{} {rule}", rule.default_action()), rule.id());
        assert_outcome(&verdict_on(&example, Version::Fixed), "", rule.id());
    }
}

#[test]
fn the_command_lists_every_rule_and_explains_one() {
    let table = run(rolegate_command().arg("rules")).success().stdout;
    let listed = table.lines().skip(1).map(|line| line.split_whitespace().next().unwrap());
    assert!(listed.eq(Rule::VARIANTS.iter().map(|rule| rule.id())), "{table}");

    let explained = run(rolegate_command().args(["rules", "invalid-verb"])).success().stdout;
    let (failing, fixed) = explained.split_once("Fixed:").unwrap();
    assert!(failing.contains("Action: deny") && failing.contains("[get, lsit]"), "{explained}");
    assert!(fixed.contains("[get, list]") && !fixed.contains("lsit"), "{explained}");

    let mistyped = run(rolegate_command().args(["rules", "invalid-verbs"]));
    assert!(mistyped.code == Some(2) && mistyped.stderr.contains("did you mean \"invalid-verb\"?"));
}
