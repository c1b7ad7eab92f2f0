//! A MetricSource, and what a change to it does to the policies that list its type.

use serde_json::{Value, json};

use super::fixtures::*;
use crate::engine::world::*;
use crate::support::objects::metric_source;

#[test]
fn extracting_the_content_of_secrets_gets_a_warning() {
    const DANGER: &str = "warn dangerous-permission";
    let source = |text: &str| {
        let (kind, path) = text.split_once(' ').unwrap();
        with(
            metric_source("key", &[]),
            &format!("source: {{kind: {kind}}}, fields: [{{name: a, path: \"{path}\"}}]"),
        )
    };
    World::new().expect(
        source,
        &[
            ("Secret data.password", DANGER),
            ("Secret .data", DANGER),
            ("secret data['tls.key']", DANGER),
            // kubectl apply keeps a copy of the whole Secret in an annotation.
            ("Secret metadata.annotations", DANGER),
            ("Secret metadata.name", ""),
            ("Secret type", ""),
            ("ConfigMap data.password", ""),
        ],
    );
}

#[test]
fn a_change_that_breaks_a_filter_is_denied_and_names_the_policy() {
    let filters = "namespaces: {denied: [vault]}, fields: {tier: {denied: ['1000000']}}";
    let world = world().storing(&[named(listing(&filtering("disk", filters)), "dependent")]);
    for (change, expected) in [
        ("fields: [{name: level, path: spec.tier}]", "deny unfilterable-field"),
        ("rbac: {filterableFields: [size]}", "deny unfilterable-field"),
        ("fields: [{name: tier, path: spec.tier, type: integer}]", "deny ineffective-filter"),
        ("source: {scope: Cluster}", "deny ineffective-filter"),
        ("rbac: {resourceTypeName: drive}", "warn unknown-resource-type"),
        ("rbac: {filterAggregations: false}", "warn unfiltered-aggregations"),
        ("fields: [{name: tier, path: spec.tier}]", ""),
    ] {
        let verdict = world.update(&disks(), &with(disks(), change));
        assert_outcome(&verdict, expected, change);
        assert!(expected.is_empty() || lines(&verdict).contains("dependent"), "{verdict:#?}");
    }
    let second = named(with(disks(), "fields: []"), "second");
    assert_outcome(&world.create(&second), "deny unfilterable-field", "ClusterPulse may use either source");
}

#[test]
fn the_order_of_writing_does_not_matter_and_other_policies_are_not_affected() {
    let filtered = || listing(&filtering("tape", "fields: {owner: {denied: [x]}}"));
    let source = metric_source("tape", &["tier"]);
    assert_outcome(
        &World::new().storing(&[filtered()]).create(&source),
        "deny unfilterable-field",
        "policy first",
    );
    let mut elsewhere = filtered();
    elsewhere["metadata"]["namespace"] = "other".into();
    assert_outcome(&World::new().storing(&[elsewhere]).create(&source), "", "another namespace");
    let already_broken = World::new().storing(&[filtered(), source.clone()]);
    assert_outcome(
        &already_broken.update(&source, &metric_source("tape", &["tier", "age"])),
        "",
        "not its doing",
    );
}

#[test]
fn a_huge_source_cuts_a_warning_short_and_denies_only_a_filter_that_may_leak() {
    let names = |count: usize| (0..count).map(|number| format!("a{number}"));
    let mut source = disks();
    source["spec"]["aggregations"] = names(20_000).map(|name| json!({"name": name})).collect();
    let world = World::new().storing(&[source]);
    let excluding = |filters: &str| {
        let mut object = listing(&filtering("disk", filters));
        object["spec"]["scope"]["clusters"]["rules"][0]["resources"][0]["aggregations"] =
            json!({"exclude": Value::from_iter(names(2_000))});
        object
    };
    for object in [excluding(""), denying(excluding(""))] {
        let verdict = world.create(&object);
        assert_outcome(&verdict, "warn unknown-aggregation", "");
        assert!(lines(&verdict).contains("cut short"), "{verdict:#?}");
    }
    assert_outcome(&world.create(&excluding("fields: {tier: {denied: [x]}}")), "deny unfilterable-field", "");
}
