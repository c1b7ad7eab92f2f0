//! Mutation, as the API server stores it.

use serde_json::{Value, json};

use super::stack::{SHARED, assert_mentions};
use crate::support::objects::{
    LEVEL, OFFICIAL, READ, function_resource, labelled, list, policy, referring_role,
};

fn unlabelled(mut object: Value) -> Value {
    object["metadata"].as_object_mut().unwrap().remove("labels");
    object
}

/// Applies one unlabelled object of each kind, with lists in no sorted order, and then the same again.
fn labels_without_drift(name: &str, mode: &[&str]) {
    let role =
        unlabelled(referring_role(name, &["apps-workloads", "apps-settings"], &["watch", "create", "get"]));
    let function = function_resource(&format!("acp-{name}"), "apps", &["statefulsets", "deployments"]);
    let policy = policy(
        name,
        json!([{"type": "alerts", "visibility": "all"}, {"type": "nodes", "visibility": "all"}]),
    );
    let manifest = list(&[role.clone(), function.clone(), policy.clone()]);
    let kubectl = |verb| SHARED.kubectl().run_on(&[&[verb], mode].concat(), &manifest).success();

    kubectl("apply");
    let labels = |object| SHARED.api().stored(object)["metadata"]["labels"].take();
    assert_eq!(labels(&role), json!({LEVEL: "namespace", OFFICIAL: "false"}));
    let expected = json!({
        "auth.cpaas.io/functionresource.module": "acp",
        "auth.cpaas.io/functionresource.function": name,
        "auth.cpaas.io/product": "console-acp",
    });
    assert_eq!(labels(&function), expected);
    assert_eq!(labels(&policy), json!({"app.kubernetes.io/part-of": "clusterpulse"}));
    assert_eq!(SHARED.api().stored(&role)["spec"], role["spec"]);

    assert_eq!(kubectl("diff").stdout, "");
    let stored = || [&role, &function, &policy].map(|object| SHARED.api().stored(object));
    let before = stored();
    kubectl("apply");
    assert_eq!(stored(), before);
}

#[test]
fn labels_each_kind_without_drift_client_side() {
    labels_without_drift("client-side", &[]);
}

#[test]
fn labels_each_kind_without_drift_server_side() {
    labels_without_drift("server-side", &["--server-side"]);
}

#[test]
fn rewrites_the_guides_spellings_without_drift() {
    for (name, mode) in [("spelled-client", &[][..]), ("spelled-server", &["--server-side"])] {
        let mut policy = policy(name, json!([{"type": "pods"}]));
        let clusters = &mut policy["spec"]["scope"]["clusters"];
        clusters["default"] = "filtered".into();
        clusters["rules"][0]["selector"] = json!({"environment": "production"});
        let kubectl = |verb| SHARED.kubectl().run_on(&[&[verb], mode].concat(), &policy).success();

        assert_mentions(&kubectl("apply").stderr, &["[legacy-spelling]"]);
        let clusters = &SHARED.api().stored(&policy)["spec"]["scope"]["clusters"];
        assert_eq!(clusters["default"], "deny");
        assert_eq!(clusters["rules"][0]["selector"], json!({"matchLabels": {"environment": "production"}}));
        assert_eq!(kubectl("diff").stdout, "");
    }
}

#[test]
fn a_replace_that_drops_the_level_gets_the_old_one_back() {
    let role = labelled(referring_role("replaced", &["apps-workloads"], READ), LEVEL, "project");
    SHARED.api().create(&role).success();
    SHARED.kubectl().run_on(&["replace"], &unlabelled(role.clone())).success();
    assert_eq!(SHARED.api().stored(&role)["metadata"]["labels"][LEVEL], "project");
}

#[test]
fn keeps_fields_that_it_does_not_know() {
    let mut function = function_resource("future-fields", "apps", &["deployments"]);
    function["spec"]["tiers"] = json!({"gold": [1, 2.5, {"on": true}]});
    function["spec"]["rules"][0]["bindZone"] = "east".into();

    let reply = SHARED.api().create(&function).success();
    assert_eq!(reply.warned(), ["unknown-field"]);
    assert_eq!(reply.json()["spec"], function["spec"]);
    assert_eq!(reply.json()["metadata"]["labels"]["auth.cpaas.io/functionresource.module"], "future");
}

#[test]
fn accepts_a_generated_name() {
    let mut function = function_resource("", "apps", &["deployments"]);
    function["metadata"] = json!({"generateName": "generated-"});
    let created = SHARED.api().create(&function).success().json();
    assert_eq!(created["metadata"]["labels"], Value::Null, "there was no name to take labels from");
}
