//! What the chart renders. No cluster is needed.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use super::stand_in::chart;
use crate::support::{Finished, Scratch, objects_in, project_path, run, run_with_input, tool};

pub fn template(values: &Value) -> Finished {
    let image = Scratch::new();
    let mut helm = tool("helm");
    helm.args(["template", "guard"]).arg(chart()).args(["--namespace=security", "--values"]);
    run_with_input(
        helm.arg(image.write("image.yaml", "image: {repository: a}")).arg("--values=-"),
        values.to_string(),
    )
}

pub fn objects(rendered: Finished) -> Vec<Value> {
    serde_saphyr::from_str_multiple(&rendered.success().stdout).unwrap()
}

#[track_caller]
pub fn find<'a>(objects: &'a [Value], kind: &str) -> &'a Value {
    objects.iter().find(|object| object["kind"] == kind).expect(kind)
}

#[test]
fn plain_manifests_are_fresh() {
    let fresh = Scratch::new();
    run(Command::new(project_path("scripts/render-manifests.sh")).arg(fresh.path())).success();
    for file in ["install.yaml", "webhooks.yaml", "kustomization.yaml"] {
        let committed = fs::read(project_path("manifests").join(file)).unwrap();
        assert!(fs::read(fresh.join(file)).unwrap() == committed, "{file} is stale: run `make manifests`");
    }
    assert_eq!(objects_in(chart().join("Chart.yaml"))[0]["appVersion"], env!("CARGO_PKG_VERSION"));
}

#[test]
fn renders_the_same_twice_with_no_ca_bundle_secret_or_crd() {
    for source in ["selfManaged", "certManager"] {
        let [first, second] =
            [(); 2].map(|()| template(&json!({"tls": {"source": source}})).success().stdout);
        assert_eq!(first, second);
        for absent in ["caBundle:", "kind: Secret", "CustomResourceDefinition", "objectSelector"] {
            assert!(!first.contains(absent), "{absent} under {source}");
        }
    }
}

#[test]
fn defaults_fail_closed_and_keep_a_replica_up() {
    let objects = objects(template(&json!({})));
    for kind in ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"] {
        assert_eq!(find(&objects, kind)["webhooks"][0]["failurePolicy"], "Fail");
    }
    let deployment = &find(&objects, "Deployment")["spec"];
    assert_eq!(deployment["replicas"], 2);
    assert_eq!(deployment["strategy"]["rollingUpdate"]["maxUnavailable"], 0);
    assert_eq!(find(&objects, "PodDisruptionBudget")["spec"]["selector"], deployment["selector"]);
    assert_eq!(find(&objects, "Service")["spec"]["selector"], deployment["selector"]["matchLabels"]);
}

#[test]
fn ports_and_host_network_are_values() {
    let objects = objects(template(&json!({
        "hostNetwork": true,
        "ports": {"webhook": 10260, "metrics": 10261, "service": 8443},
        "networkPolicy": {"enabled": true, "webhookFrom": [{"ipBlock": {"cidr": "192.0.2.0/24"}}]},
    })));
    let pod = &find(&objects, "Deployment")["spec"]["template"]["spec"];
    let container = &pod["containers"][0];
    assert_eq!(pod["hostNetwork"], true);
    for argument in ["--listen=:10260", "--metrics-listen=:10261"] {
        assert!(container["args"].as_array().unwrap().contains(&argument.into()), "{argument}");
    }
    assert_eq!(container["ports"][0], json!({"name": "webhook", "containerPort": 10260}));
    let service_port = json!({"name": "webhook", "port": 8443, "targetPort": "webhook"});
    assert_eq!(find(&objects, "Service")["spec"]["ports"][0], service_port);
    let client = &find(&objects, "ValidatingWebhookConfiguration")["webhooks"][0]["clientConfig"];
    assert_eq!(client["service"]["port"], 8443);
    assert_eq!(
        find(&objects, "NetworkPolicy")["spec"]["ingress"],
        json!([
            {"ports": [{"port": 10260}], "from": [{"ipBlock": {"cidr": "192.0.2.0/24"}}]},
            {"ports": [{"port": 10261}]},
        ])
    );
}

#[test]
fn cert_manager_issues_the_mounted_secret_and_pods_write_nothing() {
    let objects = objects(template(&json!({"tls": {"source": "certManager"}, "events": false})));
    let certificate = find(&objects, "Certificate");
    let volume = &find(&objects, "Deployment")["spec"]["template"]["spec"]["volumes"][1];
    assert_eq!(volume["secret"]["secretName"], certificate["spec"]["secretName"]);
    assert_eq!(certificate["spec"]["dnsNames"], json!(["guard-rolegate.security.svc"]));
    assert_eq!(certificate["metadata"]["name"], "guard-rolegate");
    let annotations = &find(&objects, "MutatingWebhookConfiguration")["metadata"]["annotations"];
    assert_eq!(annotations["cert-manager.io/inject-ca-from"], "security/guard-rolegate");
    assert!(!find(&objects, "ClusterRole").to_string().contains("patch"));
    assert!(objects.iter().all(|object| object["kind"] != "Role"));
}

#[test]
fn events_are_written_and_permitted_unless_turned_off() {
    // `helm upgrade --reuse-values` from a chart without this value gives null.
    for (events, is_on) in [(json!(true), true), (Value::Null, true), (json!(false), false)] {
        let objects = objects(template(&json!({"events": events})));
        assert_eq!(find(&objects, "ClusterRole").to_string().contains("\"events\""), is_on, "{events}");
        assert_eq!(find(&objects, "Deployment").to_string().contains("--no-events"), !is_on, "{events}");
    }
}

#[test]
fn leaves_the_user_and_group_ids_to_the_image_or_to_openshift() {
    let rendered = template(&json!({})).success().stdout;
    assert!(rendered.contains("runAsNonRoot: true"));
    for fixed in ["runAsUser", "runAsGroup", "fsGroup"] {
        assert!(!rendered.contains(fixed), "{fixed}");
    }
}

#[test]
fn monitoring_objects_hold_the_tested_files() {
    let monitoring =
        json!({"serviceMonitor": true, "alerts": true, "dashboard": true, "labels": {"release": "a"}});
    let objects = objects(template(&json!({"monitoring": monitoring})));
    assert_eq!(find(&objects, "PrometheusRule")["spec"], objects_in(chart().join("files/alerts.yaml"))[0]);
    let dashboard = objects.iter().find_map(|object| object["data"]["rolegate.json"].as_str());
    assert_eq!(dashboard.unwrap(), fs::read_to_string(chart().join("files/dashboard.json")).unwrap());
    let (monitor, service) = (find(&objects, "ServiceMonitor"), find(&objects, "Service"));
    assert_eq!(monitor["metadata"]["labels"]["release"], "a");
    assert_eq!(service["metadata"]["labels"][monitor["spec"]["jobLabel"].as_str().unwrap()], "rolegate");
    assert_eq!(monitor["spec"]["endpoints"][0]["port"], service["spec"]["ports"][1]["name"]);
}

#[test]
fn rejects_bad_values_naming_them() {
    for (values, named) in [
        (json!({"replica": 3}), "replica"),
        (json!({"image": {"repository": ""}}), "image.repository"),
        (json!({"config": {"mode": "warn"}}), "mode"),
        (json!({"config": {"rules": {"empty-role": false}}}), "empty-role"),
        (json!({"config": {"rules": {"wildcard-grnt": "deny"}}}), "wildcard-grnt"),
        (json!({"config": {"exemptions": [{"names": ["a"]}]}}), "reason"),
        (json!({"config": {"exemptions": [{"kind": "Pod", "reason": "a"}]}}), "kind"),
        (json!({"config": {"defaultLabels": {"UserBinding": {"a": "b"}}}}), "UserBinding"),
        (json!({"config": {"forbiddenPermissions": [{"resource": ["a"], "reason": "a"}]}}), "resource"),
        (json!({"config": {"forbiddenAccess": [{"groups": ["a"], "clusters": ["a"]}]}}), "reason"),
        (json!({"ports": {"metrics": 9443}}), "ports.metrics"),
        (json!({"tls": {"source": "existingSecret", "existingSecret": {"name": "own"}}}), "caBundle"),
    ] {
        let refused = template(&values).failure();
        assert!(refused.stderr.contains(named), "{refused:?}");
    }
}

#[test]
fn an_overlay_can_change_namespace_and_image() {
    let folder = Scratch::new();
    for file in ["install.yaml", "kustomization.yaml"] {
        folder.write(format!("base/{file}"), fs::read(project_path("manifests").join(file)).unwrap());
    }
    let overlay =
        "{resources: [base], namespace: security, images: [{name: rolegate, newName: own/rolegate}]}";
    folder.write("kustomization.yaml", overlay);
    let built = run(tool("kubectl").arg("kustomize").arg(folder.path())).success().stdout;
    assert!(built.contains("image: own/rolegate:") && !built.contains("rolegate-system"), "{built}");
}
