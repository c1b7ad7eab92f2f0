//! The policies that the manual and the vendor's guide show.

use std::fs;

use rolegate::budget::Budget;
use rolegate::model::{Document, Effect, Policy};
use rolegate::pattern::{Solver, Universe};
use rolegate::preview::access::{FilterOutcome, Seen, answer};
use rolegate::rules::{Action, Rule, Version};
use serde_json::{Value, json};
use strum::VariantArray;

use crate::engine::world::World;
use crate::support::{corpus, objects_in, project_path};
use crate::visibility::recorded::{catalog_of, question};

#[test]
fn every_fixed_policy_in_the_rule_reference_does_what_it_says() {
    let (stored, mut restrictions) = (objects_in(project_path("examples/catalog/metricsources.yaml")), 0);
    for rule in Rule::VARIANTS {
        let manifests = rule.example().unwrap().manifests(Version::Fixed);
        let objects: Vec<Value> = serde_saphyr::from_str_multiple(&manifests).unwrap();
        if objects[0]["kind"] != "MonitorAccessPolicy" {
            continue;
        }
        let sources = stored.iter().chain(&objects).filter(|it| it["kind"] == "MetricSource");
        let catalog = catalog_of(sources.chain(&objects[..1]));
        let policy: Policy = Document::parse(&objects[0].to_string()).decode();
        let budget = Budget::of(Budget::REVIEW);
        let cluster = Solver::new(&budget).example(Universe::Subdomain, &policy.spec.clusters()).unwrap();
        let ask = |type_name: Option<&str>| {
            let (user, query) =
                question(&json!({"groups": ["team-dev"], "cluster": cluster, "type": type_name}));
            answer(&user, &[], &query, &catalog).unwrap()
        };
        let overview = ask(None);
        assert_eq!(overview.cluster.policy.as_deref(), Some(policy.name()), "{rule}");
        assert_eq!(overview.cluster.verdict == Seen::Visible, policy.spec.is(Effect::Allow), "{rule}");
        assert_eq!(overview.notes, [], "{rule}");
        for entry in policy.spec.rules()[0].resources.types.iter().filter(|entry| entry.restricts()) {
            let shown = ask(Some(&entry.name)).types.remove(0);
            let hides_something =
                shown.explanation.verdict != Seen::Visible || shown.aggregations.iter().any(|it| !it.visible);
            assert!(
                hides_something && shown.filters.iter().all(|it| it.outcome == FilterOutcome::Undecided),
                "{rule}: {shown:#?}"
            );
            restrictions += 1;
        }
    }
    assert!(restrictions >= 5, "only {restrictions} restrictions were tried");
}

#[test]
fn both_whole_examples_of_the_guide_in_the_corpus_are_admitted() {
    let world = World::new();
    for name in ["pvc-full-access", "team-storage-access"] {
        let written = &objects_in(corpus(format!("guides/monitoraccesspolicy-{name}.yaml")))[0];
        let verdict = world.create(&world.mutate(None, written).0);
        assert!(verdict.findings.iter().all(|finding| finding.action == Action::Warn), "{verdict:#?}");
    }
}

/// `docs::written` runs the commands of the walkthrough.
#[test]
fn the_walkthrough_shows_the_files_that_its_commands_read() {
    let [page, draft, fixed] = [
        "docs/clusterpulse.md",
        "examples/clusterpulse/draft/support.yaml",
        "examples/clusterpulse/fixed/support.yaml",
    ]
    .map(|path| fs::read_to_string(project_path(path)).unwrap());
    assert!(page.contains(&format!("```yaml\n{draft}```")));
    assert_eq!(draft.replace("kube-.*", "kube-*"), fixed);
}
