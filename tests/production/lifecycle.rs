//! Install, upgrade and uninstall.

use serde_json::json;

use super::stand_in::{CONFIGURATIONS, OWN_WRITES, Release, forbidden_role, role};
use crate::support::{eventually, eventually_eq};

#[test]
fn helm_installs_upgrades_and_uninstalls_leaving_no_webhook() {
    let release = Release::prepare();
    let api = release.plane.api();
    let proxy = release.install(&json!({"networkPolicy": {"enabled": true}}));
    let pod = release.start_pod();
    proxy.route_to([&pod]);
    release.wait_until_enforced();
    writes_only_its_own_secret_and_configurations(&release);
    let bundles = release.bundles();

    // Both configurations change, and keep the caBundle that the chart does not own.
    let values = json!({"config": {"mode": "audit"}, "webhook": {"timeoutSeconds": 20}});
    release.helm(&["upgrade"], &values);
    assert_eq!(release.bundles(), bundles);
    let manifests = release.helm(&["template"], &values).stdout;
    release.plane.kubectl().run_on(&["apply", "--server-side"], &manifests).success();
    assert_eq!(release.bundles(), bundles);

    let upgraded = release.start_pod();
    proxy.route_to([&upgraded]);
    drop(pod);
    eventually("audit mode", || {
        api.dry_run().create(&forbidden_role("a")).warned().contains(&"forbidden-reference".into())
    });

    // Turn the webhook off with the break-glass step, and then on again.
    for path in CONFIGURATIONS {
        api.http.send("DELETE", path, "application/json", &[]).unwrap().success();
    }
    eventually("the loss to be noticed", || {
        upgraded.process.log().contains("no webhook configuration is named")
    });
    assert!(upgraded.is_ready());
    release.helm(&["upgrade"], &values);
    eventually_eq("the caBundles", bundles, || release.bundles());

    release.uninstall();
    assert_eq!(CONFIGURATIONS.map(|path| api.get(path).status), [404, 404]);
    drop(upgraded);
    eventually("writes to pass without the webhook", || api.create(&role("after")).succeeded());
    assert_eq!(CONFIGURATIONS.map(|path| api.get(path).status), [404, 404]);
}

fn writes_only_its_own_secret_and_configurations(release: &Release) {
    const GROUP: &str = "admissionregistration.k8s.io";
    for (group, resource, own) in OWN_WRITES {
        assert!(release.may("patch", group, resource, own));
        for (verb, name) in
            [("patch", "other"), ("get", "other"), ("list", ""), ("create", ""), ("delete", own)]
        {
            assert!(!release.may(verb, group, resource, name), "{verb} {resource} {name}");
        }
    }
    for resource in ["mutatingwebhookconfigurations", "validatingwebhookconfigurations"] {
        assert!(!release.may("create", GROUP, resource, "rolegate"));
    }
    assert!(!release.may("create", "auth.alauda.io", "roletemplates", ""));
    assert!(!release.may("patch", "rbac.authorization.k8s.io", "clusterroles", "rolegate"));
}
