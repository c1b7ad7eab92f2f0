//! `manifests/install.yaml` with no pod running: what must still work, and what must not.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::stand_in::{MUTATE_FAILED, NAMESPACE, VALIDATE_FAILED, forbidden_role, role};
use crate::support::objects::{LEVEL, OFFICIAL};
use crate::support::{ControlPlane, Metrics, Port, Reply, eventually, objects_in, project_path};

fn held(mut object: Value) -> Value {
    object["metadata"]["finalizers"] = json!(["example.com/hold"]);
    object
}

fn labelled() -> Value {
    let mut role = held(forbidden_role("labelled"));
    role["metadata"]["labels"] = json!({LEVEL: "namespace", OFFICIAL: "false"});
    role
}

fn policy(namespace: &str) -> Value {
    held(json!({
        "apiVersion": "clusterpulse.io/v1alpha1", "kind": "MonitorAccessPolicy",
        "metadata": {"namespace": namespace, "name": "held"}, "spec": {"access": {"effect": "Allow"}},
    }))
}

/// Installs with a Service that leads to a port of our own on which nothing listens.
fn install_over(plane: &ControlPlane, existing: &[Value]) -> Port {
    plane.install_crds();
    for object in existing {
        plane.api().create(object).success();
    }
    let port = Port::reserve();
    let manifests = std::fs::read_to_string(project_path("manifests/install.yaml")).unwrap();
    let applied = plane.kubectl().apply(&manifests.replace("port: 443", &format!("port: {}", port.number)));
    assert_eq!(applied.success().stderr, "");
    let api = plane.api().dry_run();
    eventually("both webhooks to be called", || {
        api.create(&role("probe")).message().contains(MUTATE_FAILED)
            && api.delete(&existing[0]).message().contains(VALIDATE_FAILED)
    });
    port
}

static DOWN: LazyLock<(ControlPlane, Port)> = LazyLock::new(|| {
    let plane = ControlPlane::builder().controllers(&["namespace"]).start();
    plane.create_namespace("leaving");
    let mut specless = held(role("specless"));
    specless["spec"] = Value::Null;
    let port = install_over(&plane, &[held(role("bare")), labelled(), specless, policy("leaving")]);
    (plane, port)
});

#[track_caller]
fn assert_called(reply: Reply, failure: &str) {
    assert!(reply.status == 500 && reply.message().contains(failure), "{reply:?}");
}

#[test]
fn a_finalizer_comes_off_with_the_webhook_down() {
    for name in ["bare", "labelled", "specless"] {
        DOWN.0.api().dry_run().patch(&role(name), &json!({"metadata": {"finalizers": null}})).success();
    }
}

#[test]
fn a_namespace_is_deleted_with_the_webhook_down_finalizers_included() {
    let (api, policy) = (DOWN.0.api(), policy("leaving"));
    let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "leaving"}});
    api.delete(&namespace).success();
    eventually("the policy to be deleted", || {
        api.stored(&policy)["metadata"]["deletionTimestamp"].is_string()
    });
    assert_called(api.patch(&policy, &json!({"spec": {"access": {"effect": "Deny"}}})), MUTATE_FAILED);
    api.patch(&policy, &json!({"metadata": {"finalizers": null}})).success();
    eventually("the namespace to be gone", || !api.exists(&namespace));
}

#[test]
fn other_updates_still_go_for_their_default_labels() {
    for metadata in [
        json!({"annotations": {"note": "a"}}),
        json!({"finalizers": ["example.com/hold", "example.com/more"]}),
        json!({"finalizers": null, "labels": {"team": "a"}}),
    ] {
        assert_called(
            DOWN.0.api().dry_run().patch(&role("bare"), &json!({"metadata": metadata})),
            MUTATE_FAILED,
        );
    }
}

#[test]
fn pods_meet_the_restricted_pod_security_level() {
    let objects = objects_in(project_path("manifests/install.yaml"));
    let template = &objects.iter().find(|object| object["kind"] == "Deployment").unwrap()["spec"]["template"];
    let metadata = json!({"namespace": NAMESPACE, "name": "rolegate"});
    let mut pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": template["spec"]});
    let api = DOWN.0.api().dry_run();
    api.create(&pod).success();
    pod["spec"]["hostNetwork"] = true.into();
    assert!(api.create(&pod).message().contains(r#"violates PodSecurity "restricted"#));
}

#[test]
fn the_api_server_counts_failed_calls_as_the_alert_expects() {
    let metrics = Metrics::parse(DOWN.0.api().get("/metrics").success().text);
    for name in ["mutate.rolegate.internal", "validate.rolegate.internal"] {
        let labels = [("name", name), ("error_type", "calling_webhook_error")];
        assert!(metrics.sum("apiserver_admission_webhook_rejection_count", &labels) > 0.0, "{name}");
    }
}

/// The mutating configuration goes first, so that the validating one's match condition is tried alone.
#[test]
fn nothing_judged_skips_validation_until_the_glass_is_broken() {
    let plane = ControlPlane::start();
    let _port = install_over(&plane, &[held(role("bare")), labelled()]);
    let (api, kubectl) = (plane.api().dry_run(), plane.kubectl());
    kubectl.run(&["delete", "mutatingwebhookconfiguration", "rolegate"]).success();
    eventually("validation alone", || api.create(&role("new")).message().contains(VALIDATE_FAILED));

    let relabel = |labels: Value| json!({"metadata": {"finalizers": null, "labels": labels}});
    for (name, patch) in [
        ("bare", json!({"metadata": {"finalizers": null}, "spec": forbidden_role("")["spec"]})),
        ("bare", json!({"metadata": {"finalizers": null}, "spec": null})),
        ("bare", relabel(json!({OFFICIAL: "true"}))),
        ("bare", relabel(json!({LEVEL: ""}))),
        ("labelled", relabel(json!({LEVEL: "platform"}))),
        ("labelled", relabel(json!({OFFICIAL: null}))),
        ("labelled", relabel(Value::Null)),
    ] {
        assert_called(api.patch(&role(name), &patch), VALIDATE_FAILED);
    }
    api.patch(&role("labelled"), &relabel(json!({"team": "a"}))).success();

    let both = "mutatingwebhookconfiguration,validatingwebhookconfiguration";
    kubectl.run(&["delete", both, "rolegate", "--ignore-not-found"]).success();
    eventually("a restore to pass", || plane.api().create(&forbidden_role("restored")).succeeded());
}
