//! The chart's webhook rules and match conditions, compared with what the code says of each judged kind.

use std::collections::BTreeSet;

use itertools::iproduct;
use rolegate::model::{JudgedKind, ReadLabels};
use serde_json::{Value, json};
use strum::VariantArray;

use super::outage::install_over;
use super::stand_in::role;
use crate::support::objects::permission;
use crate::support::{Api, ControlPlane, Reply, eventually, objects_in, project_path};

fn texts(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|text| text.as_str().unwrap()).collect()
}

#[test]
fn the_webhook_rules_are_those_of_the_judged_kinds() {
    let mut expected = BTreeSet::new();
    for judged in JudgedKind::VARIANTS {
        let (kind, registration) = (judged.kind(), judged.registration());
        let policy = if registration.fails_open { "Ignore" } else { "Fail" };
        let calls = [
            ("/mutate", "CREATE", registration.is_mutated),
            ("/mutate", "UPDATE", registration.is_mutated),
            ("/validate", "CREATE", true),
            ("/validate", "UPDATE", true),
            ("/validate", "DELETE", registration.judges_deletes),
        ];
        for (path, operation, _) in calls.into_iter().filter(|(.., is_called)| *is_called) {
            expected.insert([path, policy, kind.group(), kind.version(), kind.plural(), operation]);
        }
    }

    let configurations = objects_in(project_path("manifests/webhooks.yaml"));
    let mut registered = BTreeSet::new();
    for webhook in configurations.iter().flat_map(|each| each["webhooks"].as_array().unwrap()) {
        let path = webhook["clientConfig"]["service"]["path"].as_str().unwrap();
        let policy = webhook["failurePolicy"].as_str().unwrap();
        for rule in webhook["rules"].as_array().unwrap() {
            let [groups, versions, resources, operations] =
                ["apiGroups", "apiVersions", "resources", "operations"].map(|list| texts(&rule[list]));
            for (group, version, resource, operation) in iproduct!(groups, versions, resources, operations) {
                registered.insert([path, policy, group, version, resource, operation]);
            }
        }
    }
    assert_eq!(registered, expected);
}

/// Two different values for a top-level field of a kind.
fn two_values(kind: JudgedKind, field: &str) -> [Value; 2] {
    ["a", "b"].map(|text| match (kind, field) {
        (JudgedKind::RoleTemplate, "spec") => json!({"rules": [{"functionResourceRef": text}]}),
        (JudgedKind::FunctionResource, "spec") => json!({"rules": [{"apiGroup": text}]}),
        (JudgedKind::MonitorAccessPolicy, "spec") => json!({"access": {"effect": text}}),
        (JudgedKind::UserBinding, "spec") => json!({"roleRef": text}),
        (JudgedKind::MetricSource, "spec") => json!({"source": {"kind": text}}),
        (JudgedKind::ClusterRole, "rules") => json!([permission("", text, &["get"])]),
        (JudgedKind::ClusterRole, "aggregationRule") => {
            json!({"clusterRoleSelectors": [{"matchLabels": {"team": text}}]})
        }
        _ => panic!("add sample values for `{field}` of {kind}"),
    })
}

/// For each place that rules read, a patch that sets it, one that changes it, and one that removes it.
fn patches(kind: JudgedKind) -> Vec<[Value; 3]> {
    let registration = kind.registration();
    let labels = match registration.labels {
        ReadLabels::All => &["example.com/any"],
        ReadLabels::Only(keys) => keys,
    };
    let fields = registration.content.iter().map(|&field| {
        let [first, second] = two_values(kind, field);
        [first, second, Value::Null].map(|value| json!({field: value}))
    });
    let metadata = iproduct!(["labels"], labels).chain(iproduct!(["annotations"], registration.annotations));
    let metadata = metadata.map(|(map, &key)| {
        [json!("a"), json!(""), Value::Null].map(|value| json!({"metadata": {map: {key: value}}}))
    });
    fields.chain(metadata).collect()
}

/// An object that has a finalizer, and nothing that rules read.
fn bare(judged: JudgedKind, name: &str) -> Value {
    let kind = judged.kind();
    let mut metadata = json!({"name": name, "finalizers": ["example.com/hold"]});
    if kind.is_namespaced() {
        metadata["namespace"] = "default".into();
    }
    if judged == JudgedKind::ClusterRole {
        metadata["labels"] = json!({"team": "a"});
    }
    json!({"apiVersion": kind.api_version(), "kind": kind.name(), "metadata": metadata})
}

/// The same, with every place set that rules read.
fn full(kind: JudgedKind) -> Value {
    let mut object = bare(kind, "full");
    patches(kind).iter().for_each(|[set, ..]| json_patch::merge(&mut object, set));
    object
}

/// No pod runs, so a write fails exactly if the API server calls rolegate.
#[track_caller]
fn is_called(reply: Reply) -> bool {
    let is_called = reply.message().contains("failed calling webhook");
    assert!(is_called || reply.succeeded(), "{reply:?}");
    is_called
}

#[test]
fn nothing_judged_skips_validation_until_the_glass_is_broken() {
    let plane = ControlPlane::start();
    let objects = JudgedKind::VARIANTS.iter().flat_map(|&kind| [bare(kind, "bare"), full(kind)]);
    let _port = install_over(&plane, &Vec::from_iter(objects));
    let (api, kubectl) = (plane.api().dry_run(), plane.kubectl());

    // Only the validating entries are left, and all of them fail closed, so that every call shows.
    kubectl.run(&["delete", "mutatingwebhookconfiguration", "rolegate"]).success();
    let fail_closed =
        r#"--patch={"webhooks": [{"name": "clusterroles.rolegate.internal", "failurePolicy": "Fail"}]}"#;
    kubectl.run(&["patch", "validatingwebhookconfiguration", "rolegate", fail_closed]).success();
    eventually("validation alone", || {
        api.create(&role("new")).message().contains("validate.rolegate.internal")
            && is_called(api.create(&bare(JudgedKind::ClusterRole, "new")))
    });

    for &kind in JudgedKind::VARIANTS {
        calls_follow_the_registration(&api, kind);
    }
    for metadata in [json!({"labels": {"team": "a"}}), json!({"annotations": {"note": "a"}})] {
        assert!(is_called(api.patch(&full(JudgedKind::UserBinding), &json!({"metadata": metadata}))));
    }
    api.patch(&full(JudgedKind::RoleTemplate), &json!({"metadata": {"labels": {"team": "a"}}})).success();
    some_cluster_roles_are_left_out(&api);

    let both = "mutatingwebhookconfiguration,validatingwebhookconfiguration";
    kubectl.run(&["delete", both, "rolegate", "--ignore-not-found"]).success();
    eventually("writes to pass", || !is_called(api.create(&role("restored"))));
}

fn calls_follow_the_registration(api: &Api, kind: JudgedKind) {
    let (empty, full) = (bare(kind, "bare"), full(kind));
    assert!(is_called(api.create(&bare(kind, "new"))), "creating a {kind}");
    assert_eq!(is_called(api.delete(&full)), kind.registration().judges_deletes, "deleting a {kind}");
    for [set, change, remove] in patches(kind) {
        for (object, patch) in [(&empty, &set), (&empty, &change), (&full, &change), (&full, &remove)] {
            assert!(is_called(api.patch(object, patch)), "{patch} on {object}");
        }
        assert!(!is_called(api.patch(&full, &set)), "{set} changes nothing in a {kind}");
    }
    for object in [&empty, &full] {
        let release = json!({"metadata": {"finalizers": null}});
        assert!(!is_called(api.patch(object, &release)), "removing the finalizer of {object}");
    }
}

fn some_cluster_roles_are_left_out(api: &Api) {
    let mut unlabelled = bare(JudgedKind::ClusterRole, "unlabelled");
    unlabelled["metadata"]["labels"] = json!({});
    assert!(!is_called(api.create(&unlabelled)));
    assert!(!is_called(api.create(&bare(JudgedKind::ClusterRole, "system:new"))));
    let annotate = json!({"metadata": {"annotations": {"note": "a"}}});
    assert!(!is_called(api.patch(&full(JudgedKind::ClusterRole), &annotate)));

    // A name that the API server generates is no way around the webhook.
    let mut generated = bare(JudgedKind::ClusterRole, "");
    generated["metadata"]["generateName"] = "generated-".into();
    assert!(is_called(api.create(&generated)));
}
