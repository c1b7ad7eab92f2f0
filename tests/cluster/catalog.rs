//! The catalog stays up to date without a restart, whatever happens to the cluster.

use serde_json::{Value, json};

use super::stack::{ROLEGATE, bare_plane, furnished_plane, rolegate_rights, wait_for_catalog};
use crate::support::objects::{READ, cluster_role, function_resource, permission, referring_role};
use crate::support::{
    Review, Rolegate, collection_path, eventually, eventually_eq, objects_in, project_path,
};

fn function_resource_crd() -> Value {
    objects_in(project_path("manifests/crds/functionresources.yaml")).remove(0)
}

/// The rules that warn about a role with this one reference.
fn warned_about(rolegate: &Rolegate, reference: &str) -> Vec<String> {
    rolegate
        .validate(&Review::create(&referring_role("asking", &[reference], &["create"])))
        .allowed()
        .warned()
}

#[test]
fn follows_a_crd_that_is_missing_then_installed_then_removed() {
    let plane = bare_plane();
    let rolegate = Rolegate::builder().cluster(plane.kubeconfig(ROLEGATE)).start();
    assert!(warned_about(&rolegate, "absent").is_empty(), "with no CRD, references are not looked up");

    plane.install(&[function_resource_crd()]);
    plane.api().create(&function_resource("present", "apps", &["deployments"])).success();
    wait_for_catalog(&rolegate, "FunctionResource", 1);
    assert_eq!(warned_about(&rolegate, "absent"), ["unknown-reference"]);
    assert!(warned_about(&rolegate, "present").is_empty());

    plane.api().delete(&function_resource_crd()).success();
    wait_for_catalog(&rolegate, "FunctionResource", 0);
    eventually_eq("warnings without the CRD", Vec::new(), || warned_about(&rolegate, "absent"));
    assert!(rolegate.is_ready());
}

#[test]
fn an_undecodable_object_affects_neither_readiness_nor_other_objects() {
    let plane = bare_plane();
    let mut anything_goes = function_resource_crd();
    anything_goes["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"] =
        json!({"x-kubernetes-preserve-unknown-fields": true});
    plane.install(&[anything_goes]);
    let store_some = |batch: &str| {
        let deep = format!("{}{}", "[".repeat(500), "]".repeat(500));
        let reserved_key = r#"{"rules": {"$serde_json::private::RawValue": 1}}"#;
        for (number, spec) in
            [r#"{"rules": "all"}"#, "7", &format!(r#"{{"rules": {deep}}}"#), reserved_key].iter().enumerate()
        {
            let mut broken = function_resource(&format!("{batch}-broken-{number}"), "", &["pods"]);
            broken["spec"] = "SPEC".into();
            let body = broken.to_string().replace("\"SPEC\"", spec);
            plane.api().http.post(&collection_path(&broken), body).unwrap().success();
        }
        plane.api().create(&function_resource(&format!("{batch}-sound"), "", &["pods"])).success();
    };

    store_some("listed");
    let rolegate = Rolegate::builder().cluster(plane.kubeconfig(ROLEGATE)).start();
    assert!(warned_about(&rolegate, "listed-sound").is_empty());
    assert_eq!(warned_about(&rolegate, "watched-sound"), ["unknown-reference"]);

    store_some("watched");
    eventually_eq("warnings about the later object", Vec::new(), || warned_about(&rolegate, "watched-sound"));
    eventually_eq("malformed objects", 8.0, || {
        rolegate.metrics().sum("rolegate_violations", &[("rule", "malformed-object")])
    });
    assert!(rolegate.is_ready());
}

#[test]
fn a_refused_watch_keeps_it_unready_and_names_the_permission() {
    let plane = furnished_plane();
    let mut rights = rolegate_rights();
    rights["rules"][0]["resources"] = json!(["roletemplates", "userbindings"]);
    rights["rules"].as_array_mut().unwrap().push(permission(
        "auth.alauda.io",
        "functionresources",
        &["get", "list"],
    ));
    plane.api().apply(&rights).success();
    let watch = "/apis/auth.alauda.io/v1beta1/functionresources?watch=true&timeoutSeconds=1";
    eventually("the watch to be refused", || plane.api_as(ROLEGATE).get(watch).status == 403);

    let mut rolegate = Rolegate::builder().cluster(plane.kubeconfig(ROLEGATE)).spawn();
    eventually("a log line that names the permission", || {
        let names =
            |line: &str| ["functionresources", "watch", "forbidden"].iter().all(|part| line.contains(part));
        rolegate.process.log().to_lowercase().lines().any(names)
    });
    eventually_eq("the other kinds' sync", Some(1.0), || {
        rolegate.metrics().get("rolegate_catalog_synced", &[("kind", "ClusterRole")])
    });
    assert!(!rolegate.is_ready());
    assert!(rolegate.http.is_ok("/healthz"));

    plane.api().apply(&rolegate_rights()).success();
    rolegate.wait_until_ready();
    wait_for_catalog(&rolegate, "FunctionResource", 3);
}

#[test]
fn is_unready_and_admits_nothing_unchecked_before_the_first_sync() {
    let plane = furnished_plane();
    plane.api().create(&function_resource("older-look-alike", "*", &["*"])).success();
    plane.kill_api_server();
    let mut rolegate = Rolegate::builder().cluster(plane.kubeconfig(ROLEGATE)).spawn();
    let review = Review::create(&referring_role("early", &["older-look-alike"], READ));
    assert!(!rolegate.is_ready());
    rolegate.validate(&review).denied_by("check-unavailable");

    plane.restart_api_server();
    rolegate.wait_until_ready();
    rolegate.validate(&review).denied_by("wildcard-grant");
}

#[test]
#[cfg(target_os = "linux")]
fn keeps_only_the_fields_that_rules_use() {
    const BULK: usize = 40_000;
    const ROLES: usize = 1000;
    let plane = furnished_plane();
    let start = || Rolegate::builder().cluster(plane.kubeconfig(ROLEGATE)).start();
    let gauge = |rolegate: &Rolegate, name, labels| rolegate.metrics().sum(name, labels) as usize;
    let roles = |rolegate| gauge(rolegate, "rolegate_catalog_objects", &[("kind", "ClusterRole")]);
    let memory = |rolegate| gauge(rolegate, "process_resident_memory_bytes", &[]);

    let watching = start();
    let (roles_before, memory_before) = (roles(&watching), memory(&watching));
    for number in 0..ROLES {
        let mut bulky = cluster_role(&format!("bulky-{number}"), json!([permission("", "pods", READ)]));
        bulky["metadata"]["annotations"] = json!({"notes": "x".repeat(BULK)});
        plane.api().create(&bulky).success();
    }
    let listing = start();
    for rolegate in [&watching, &listing] {
        eventually_eq("ClusterRoles", roles_before + ROLES, || roles(rolegate));
        let growth = memory(rolegate).saturating_sub(memory_before);
        assert!(memory_before > 0 && growth < ROLES * BULK / 2, "it grew by {growth} bytes");
    }
}
