//! Default labels and rewritten spellings.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Map, Value, json};

use super::world::*;
use crate::support::objects::{LEVEL, OFFICIAL, labelled};
use crate::support::yaml;

fn with_metadata(mut object: Value, metadata: &str) -> Value {
    object["metadata"] = yaml(&format!("{{{metadata}}}"));
    object
}

fn labels_after(world: &World, old: Option<&Value>, new: &Value) -> Value {
    world.mutate(old, new).0["metadata"]["labels"].take()
}

#[test]
fn adds_only_absent_labels() {
    let world = World::new();
    let unlabelled = with_metadata(role(""), "generateName: team-");
    assert_eq!(labels_after(&world, None, &unlabelled), json!({LEVEL: "namespace", OFFICIAL: "false"}));
    let odd = labelled(role(""), LEVEL, "");
    assert_eq!(labels_after(&world, None, &odd), json!({LEVEL: "", OFFICIAL: "false"}));
    assert_eq!(labels_after(&world, None, &policy("")), json!({"app.kubernetes.io/part-of": "clusterpulse"}));
}

#[test]
fn labels_a_function_resource_from_its_name() {
    let too_long = format!("name: acp-{}", "a".repeat(64));
    for (metadata, expected) in [
        ("name: acp-user-secret", json!(["acp", "user-secret", "console-acp"])),
        ("name: devops-secret", json!(["devops", "secret", "console-devops"])),
        ("name: team-jobs", json!(["team", "jobs", null])),
        ("name: a--b", json!(["a", null, null])),
        (&too_long, json!(["acp", null, "console-acp"])),
        ("name: jobs", json!([null, null, null])),
        ("generateName: acp-jobs-", json!([null, null, null])),
    ] {
        let labels = labels_after(&World::new(), None, &with_metadata(function(""), metadata));
        let keys = ["functionresource.module", "functionresource.function", "product"];
        assert_eq!(json!(keys.map(|key| &labels[format!("auth.cpaas.io/{key}")])), expected, "{metadata}");
    }
}

#[test]
fn brings_a_dropped_label_back_with_its_old_value_but_never_official() {
    let old = labelled(labelled(role(""), LEVEL, "platform"), OFFICIAL, "true");
    let replaced = with_metadata(role(""), "name: team");
    assert_eq!(
        labels_after(&World::new(), Some(&old), &replaced),
        json!({LEVEL: "platform", OFFICIAL: "false"})
    );
}

#[test]
fn adds_and_overrides_with_configured_labels() {
    let world = World::new()
        .configured(&format!("defaultLabels: {{RoleTemplate: {{a.b/c: 'false', {LEVEL}: project}}}}"));
    let labels = labels_after(&world, None, &with_metadata(role(""), "name: team"));
    assert_eq!(labels, json!({"a.b/c": "false", LEVEL: "project", OFFICIAL: "false"}));
}

#[test]
fn leaves_a_malformed_object_for_validation() {
    for object in [role("rules: all"), function("resources: 7"), policy("access: null")] {
        assert_eq!(World::new().mutate(None, &object).1, Default::default(), "{object}");
    }
}

#[test]
fn rewrites_the_guides_spellings_unless_the_spec_is_left_alone() {
    let clusters = |default, selector| {
        policy(&format!("scope: {{clusters: {{default: {default}, rules: [{{selector: {selector}}}]}}}}"))
    };
    let world = World::new();
    for (written, meant) in [("all", "allow"), ("filtered", "deny")] {
        let old = clusters(written, "{a/b~c: d}");
        let (new, mutation) = world.mutate(None, &old);
        assert_eq!(new["spec"], clusters(meant, "{matchLabels: {a/b~c: d}}")["spec"]);
        assert_outcome(&mutation.verdict, "warn legacy-spelling", written);
        assert!(lines(&mutation.verdict).contains(&format!("write default: {meant}")));
        assert_eq!(world.mutate(Some(&old), &old).0["spec"], old["spec"]);
    }
    let mixed = clusters("none", "{a: b, matchNames: [c]}");
    assert_eq!(world.mutate(None, &mixed).0["spec"], mixed["spec"]);
}

fn any_json() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        any::<bool>().prop_map(Value::from),
        any::<i32>().prop_map(Value::from),
        ".{0,6}".prop_map(Value::from)
    ];
    scalar.prop_recursive(2, 8, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::btree_map("[a-c~/]{0,3}", inner, 0..3).prop_map(Value::from_iter),
        ]
    })
}

fn any_labels() -> impl Strategy<Value = Value> {
    let keys = select(vec![
        LEVEL,
        OFFICIAL,
        "auth.cpaas.io/functionresource.module",
        "app.kubernetes.io/part-of",
        "a",
    ]);
    let labels = prop::collection::btree_map(keys, select(vec!["", "true", "asm", "project"]), 0..4);
    prop::option::of(labels).prop_map(|labels| json!(labels))
}

/// An object of any judged kind, with an unknown field in some of its maps.
fn any_object() -> impl Strategy<Value = Value> {
    let legacy =
        "scope: {clusters: {default: all, rules: [{selector: {tier: gold}}, {selector: {matchNames: [a]}}]}}";
    let base = select(vec![referring("apps-workloads get"), function(""), policy(""), policy(legacy)]);
    let places = vec![
        "",
        "/metadata",
        "/spec",
        "/spec/rules/0",
        "/spec/scope/clusters",
        "/spec/scope/clusters/rules/0",
    ];
    let extras = prop::collection::vec((select(places), "x[a-z~/]{0,4}", any_json()), 0..4);
    (base, "(acp|asm|x)?[-a.]{0,3}[a-z]{0,70}", any_labels(), extras).prop_map(
        |(mut object, name, labels, extras)| {
            object["metadata"]["name"] = name.into();
            object["metadata"]["labels"] = labels;
            for (place, key, value) in extras {
                if let Some(map) = object.pointer_mut(place) {
                    map[key] = value;
                }
            }
            object
        },
    )
}

/// `object` without what mutation may change in its `spec`, and without its labels, which are returned.
fn take_apart(mut object: Value) -> (Value, Map<String, Value>) {
    for place in ["/spec/scope/clusters/default", "/spec/scope/clusters/rules/0/selector"] {
        object.pointer_mut(place).map(Value::take);
    }
    let labels = object["metadata"]["labels"].take().as_object().cloned().unwrap_or_default();
    (object, labels)
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(1000) })]

    #[test]
    fn is_idempotent_and_keeps_everything_else(object in any_object(), old_labels in prop::option::of(any_labels())) {
        let old = old_labels.map(|labels| {
            let mut old = object.clone();
            old["metadata"]["labels"] = labels;
            old
        });
        let world = World::without_catalog();
        let (once, mutation) = world.mutate(old.as_ref(), &object);
        prop_assert!(mutation.verdict.is_allowed());
        prop_assert_eq!(world.mutate(old.as_ref(), &once).1, Default::default());

        let ((rest_before, labels_before), (rest_after, labels_after)) = (take_apart(object), take_apart(once));
        prop_assert_eq!(rest_before, rest_after);
        prop_assert_eq!(labels_after.len(), labels_before.len() + mutation.labels.len());
        prop_assert!(labels_before.iter().all(|(key, value)| labels_after[key] == *value));
        prop_assert!(labels_after.values().all(|value| rolegate::model::labels::is_value(value.as_str().unwrap())));
    }
}
