//! The vendors' own objects: a false denial here would break a platform upgrade.

use std::fs;
use std::sync::LazyLock;

use serde_json::{Value, json};

use super::stack::{OPERATOR, ROLEGATE, Stack, assert_mentions, bare_plane, store, wait_for_catalog};
use crate::support::objects::{FORBIDDEN, PULSE, READ, list, referring_role, restorable};
use crate::support::{Rolegate, Scratch, corpus, objects_in, rolegate_command, rules_in, run};

/// The vendors' CRDs, and every vendor object applied through the webhook by a cluster admin.
pub static PLATFORM: LazyLock<Stack> = LazyLock::new(|| {
    let plane = bare_plane();
    plane.install_crds_from(corpus("crds"));
    plane.create_namespace(PULSE);
    let stack = Stack::guard(plane);
    // Roles first, as a restore might: none of their references exists yet.
    let objects: Vec<Value> = objects_in(corpus("acp")).into_iter().rev().map(restorable).collect();
    stack.kubectl_as(OPERATOR).run_on(&["create"], &list(&objects)).success();
    wait_for_catalog(&stack.rolegate, "FunctionResource", 260);
    stack
});

fn developer_role() -> Value {
    PLATFORM.api().stored(&referring_role("namespace-developer-system", &["any"], READ))
}

#[test]
fn accepts_every_vendor_object_unchanged() {
    let objects = objects_in(corpus("acp"));
    assert_eq!(objects.len(), 265);
    for object in objects {
        let stored = PLATFORM.api().stored(&object);
        assert_eq!(stored["spec"], object["spec"]);
        for (key, value) in object["metadata"]["labels"].as_object().unwrap() {
            assert_eq!(&stored["metadata"]["labels"][key], value, "{key} of {}", object["metadata"]["name"]);
        }
    }
}

#[test]
fn accepts_the_guides_manifests_under_our_crds() {
    let plane = bare_plane();
    plane.install_crds();
    plane.create_namespace(PULSE);
    let stack = Stack::guard(plane);
    let applied = stack.kubectl().apply_path(corpus("guides")).success();
    assert_eq!(applied.stdout.matches(" created").count(), 9, "{}", applied.stdout);
}

#[test]
fn accepts_the_guides_manifests_under_the_vendors_crds_but_for_bare_labels() {
    let arguments = ["apply", "--server-side", "--force-conflicts", "--dry-run=server"];
    let mut refused = Vec::new();
    for file in fs::read_dir(corpus("guides")).unwrap().map(Result::unwrap) {
        let applied = PLATFORM.kubectl().run_on(&arguments, &fs::read_to_string(file.path()).unwrap());
        if !applied.succeeded() {
            // It is the vendor's schema that refuses, before any webhook is called.
            assert_mentions(&applied.stderr, &["selector.environment"]);
            refused.push(file.file_name());
        }
    }
    assert_eq!(refused, ["monitoraccesspolicy-team-storage-access.yaml"]);
}

#[test]
fn rejects_a_renamed_export_of_the_real_developer_role() {
    let mut copy = restorable(developer_role());
    copy["metadata"]["name"] = "developer-copy".into();
    let rules = copy["spec"]["rules"].as_array().unwrap();
    let index = rules.iter().position(|rule| rule["functionResourceRef"] == FORBIDDEN).unwrap();

    let refusal = PLATFORM.kubectl().apply(&copy).failure();
    let finding = format!("[forbidden-reference] spec.rules[{index}].functionResourceRef");
    assert_mentions(&refusal.stderr, &[&finding, FORBIDDEN, "remove"]);
}

#[test]
fn warns_that_the_guides_auditor_still_reads_secrets() {
    let developer = developer_role();
    let kept: Vec<&str> = (developer["spec"]["rules"].as_array().unwrap().iter())
        .map(|rule| rule["functionResourceRef"].as_str().unwrap())
        .filter(|name| ![FORBIDDEN, "acp-user-secret"].contains(name))
        .collect();

    let applied = PLATFORM.kubectl().apply(&referring_role("auditor-without-secrets", &kept, READ)).success();
    let about_secrets = applied.stderr.lines().filter(|line| rules_in(line) == ["read-only-secrets"]);
    assert_mentions(&about_secrets.collect::<String>(), &["acp-configmap", "devops-secret"]);
}

#[test]
fn a_stock_platform_passes_a_strict_audit_and_can_be_upgraded_whatever_the_site_bans() {
    let (plane, scratch) = (bare_plane(), Scratch::new());
    plane.install_crds_from(corpus("crds"));
    let shipped = Vec::from_iter(objects_in(corpus("acp")).into_iter().map(restorable));
    plane.kubectl().run_on(&["create"], &list(&shipped)).success();
    let audit = |arguments: &[&str]| {
        run(rolegate_command().args(arguments).env("KUBECONFIG", plane.kubeconfig(ROLEGATE)))
    };
    assert_mentions(&audit(&["audit", "--strict"]).success().stdout, &["Checked 265 objects"]);

    // An older release, in which these FunctionResources were harmless, and a custom role that uses them.
    let names = ["acp-user-secret", "acp-configmap", "platform-manage-userbindings"];
    for mut older in
        shipped.iter().filter(|it| names.iter().any(|name| it["metadata"]["name"] == *name)).cloned()
    {
        older["spec"]["rules"] = json!([{"apiGroup": "", "resources": ["pods"], "bindScope": "namespace", "bindCluster": "unlimit"}]);
        let current = plane.api().stored(&older);
        older["metadata"]["resourceVersion"] = current["metadata"]["resourceVersion"].clone();
        plane.api().replace(&older).success();
    }
    let config = scratch
        .write("config.yaml", "forbiddenPermissions: [{resources: [secrets], reason: no credentials}]");
    let rolegate = Rolegate::builder().cluster(plane.kubeconfig(ROLEGATE)).config(&config).start();
    plane.register(&rolegate);
    store(plane.api(), &[referring_role("custom", &names, &["get", "update"])]);
    wait_for_catalog(&rolegate, "RoleTemplate", 6);

    let arguments = ["apply", "--server-side", "--force-conflicts"];
    let upgrade = plane.kubectl_as(OPERATOR).run_on(&arguments, &list(&shipped)).success();
    assert_mentions(&upgrade.stderr, &["[forbidden-permission]", "[widens-roles]", "[dangerous-permission]"]);
    let afterwards = audit(&["audit", "--config", config.to_str().unwrap()]);
    assert!(
        afterwards.code == Some(1) && afterwards.stdout.contains("forbidden-permission"),
        "{}",
        afterwards.stdout
    );
}
