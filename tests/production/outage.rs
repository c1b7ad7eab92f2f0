//! `manifests/install.yaml` with no pod running: what must still work, and what must not.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::stand_in::{MUTATE_FAILED, NAMESPACE, OWN_WRITES, Release, VALIDATE_FAILED, forbidden_role, role};
use crate::support::objects::{LEVEL, OFFICIAL, cluster_role, permission};
use crate::support::{Certificate, ControlPlane, Metrics, Port, Reply, eventually, objects_in, project_path};

fn held(mut object: Value) -> Value {
    object["metadata"]["finalizers"] = json!(["example.com/hold"]);
    object
}

fn labelled() -> Value {
    let mut role = held(forbidden_role("labelled"));
    role["metadata"]["labels"] = json!({LEVEL: "namespace", OFFICIAL: "false"});
    role
}

fn user_binding(name: &str) -> Value {
    json!({"apiVersion": "auth.alauda.io/v1", "kind": "UserBinding", "metadata": {"name": name}})
}

fn selectable_cluster_role(name: &str) -> Value {
    let mut role = cluster_role(name, json!([permission("", "pods", &["get"])]));
    role["metadata"]["labels"] = json!({"team": "a"});
    role
}

fn policy(namespace: &str) -> Value {
    held(json!({
        "apiVersion": "clusterpulse.io/v1alpha1", "kind": "MonitorAccessPolicy",
        "metadata": {"namespace": namespace, "name": "held"}, "spec": {"access": {"effect": "Allow"}},
    }))
}

/// Stores `existing`, which starts with a RoleTemplate. Then installs with a Service on whose port nothing listens.
pub fn install_over(plane: &ControlPlane, existing: &[Value]) -> Port {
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
fn the_api_server_counts_failed_calls_as_the_alerts_expect() {
    DOWN.0.api().dry_run().create(&selectable_cluster_role("unchecked")).success();
    let metrics = Metrics::parse(DOWN.0.api().get("/metrics").success().text);
    for name in ["mutate.rolegate.internal", "validate.rolegate.internal"] {
        let labels = [("name", name), ("error_type", "calling_webhook_error")];
        assert!(metrics.sum("apiserver_admission_webhook_rejection_count", &labels) > 0.0, "{name}");
    }
    let labels = [("name", "clusterroles.rolegate.internal")];
    assert!(metrics.sum("apiserver_admission_webhook_fail_open_count", &labels) > 0.0);
}

#[test]
fn with_rolegate_down_cluster_roles_are_written_bindings_deleted_and_the_chart_upgraded() {
    let release = Release::prepare();
    let (api, binding) = (release.plane.api(), held(user_binding("revoked")));
    api.create(&binding).success();
    release.helm(&["install", "--create-namespace"], &json!({}));
    eventually("the webhook to be called", || {
        api.dry_run().create(&user_binding("new")).message().contains(VALIDATE_FAILED)
    });

    let role = selectable_cluster_role("written");
    api.create(&role).success();
    api.patch(&role, &json!({"rules": [permission("", "services", &["get"])]})).success();
    api.delete(&role).success();

    api.delete(&binding).success();
    api.patch(&binding, &json!({"metadata": {"finalizers": null}})).success();
    assert!(!api.exists(&binding));

    // This changes the chart's own ClusterRole, which has labels, and both webhook configurations.
    let (group, resource, name) = OWN_WRITES[1];
    assert!(release.may("patch", group, resource, name));
    let own = json!({"name": "own", "caBundle": Certificate::generate().ca_pem});
    release.helm(&["upgrade"], &json!({"tls": {"source": "existingSecret", "existingSecret": own}}));
    eventually("the new ClusterRole to apply", || !release.may("patch", group, resource, name));
    release.uninstall();
}
