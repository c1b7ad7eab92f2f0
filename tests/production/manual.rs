//! The YAML examples of docs/install.md and docs/operations.md, used as they are printed.

use std::fs;

use serde_json::{Value, json};

use super::chart::{find, objects, template};
use super::stand_in::{CONFIGURATIONS, NAMESPACE, Release, role};
use crate::support::objects::{OFFICIAL, labelled};
use crate::support::{
    ControlPlane, Scratch, eventually, project_path, rolegate_command, run, run_with_input, tool,
};

/// Every YAML document of the two pages for which `is_wanted` holds. There must be at least one.
fn examples(is_wanted: impl Fn(&Value) -> bool) -> Vec<Value> {
    let pages =
        ["docs/install.md", "docs/operations.md"].map(|page| fs::read_to_string(project_path(page)).unwrap());
    let blocks = pages.iter().flat_map(|page| page.split("```yaml\n").skip(1));
    let documents = blocks.flat_map(|block| {
        serde_saphyr::from_str_multiple::<Value, Vec<_>>(block.split_once("```").unwrap().0).unwrap()
    });
    let wanted = Vec::from_iter(documents.filter(is_wanted));
    assert!(!wanted.is_empty());
    wanted
}

#[test]
fn the_chart_and_rolegate_accept_each_config() {
    for values in examples(|example| example["config"].is_object()) {
        let (objects, folder) = (objects(template(&values)), Scratch::new());
        let config = find(&objects, "ConfigMap")["data"]["config.yaml"].as_str().unwrap();
        let mut check = rolegate_command();
        check.args(["check", "-", "--config"]).arg(folder.write("config.yaml", config));
        run_with_input(&mut check, role("fine").to_string()).success();
    }
}

#[test]
fn the_values_for_acp_give_the_label_that_its_prometheus_selects() {
    let objects = objects(template(&examples(|example| example["monitoring"].is_object())[0]));
    for kind in ["ServiceMonitor", "PrometheusRule"] {
        assert_eq!(find(&objects, kind)["metadata"]["labels"]["prometheus"], "kube-prometheus", "{kind}");
    }
}

/// Argo CD is not run. This does what it does: it renders the chart, applies it, and compares.
#[test]
fn the_argo_cd_application_ignores_exactly_what_the_pods_write() {
    let application = &examples(|example| example["kind"] == "Application")[0]["spec"];
    let source = &application["source"];
    assert_eq!(application["destination"]["namespace"], NAMESPACE);
    let mut helm = tool("helm");
    helm.args(["template", source["helm"]["releaseName"].as_str().unwrap()]);
    helm.arg(project_path(source["path"].as_str().unwrap())).args(["--namespace", NAMESPACE, "--values=-"]);
    let rendered = run_with_input(&mut helm, source["helm"]["valuesObject"].to_string()).success().stdout;

    let release = Release::prepare();
    release.plane.create_namespace(NAMESPACE);
    let kubectl = release.plane.kubectl();
    kubectl.apply(&rendered).success();
    let live = || CONFIGURATIONS.map(|path| release.plane.api().get(path).success().json());
    let applied = live();
    let _pod = release.start_pod();
    let with_bundles = live();

    for (applied, live) in applied.iter().zip(&with_bundles) {
        let ignored = application["ignoreDifferences"].as_array().unwrap();
        let ignored = ignored.iter().find(|ignored| ignored["kind"] == live["kind"]).unwrap();
        assert_eq!(ignored["name"], live["metadata"]["name"]);
        let filter = format!("del({}) | .webhooks", ignored["jqPathExpressions"][0].as_str().unwrap());
        assert_ne!(live["webhooks"], applied["webhooks"]);
        assert_eq!(run_with_input(tool("jq").arg(filter), live.to_string()).json(), applied["webhooks"]);
    }
    // Another sync changes nothing, and keeps the bundles.
    kubectl.apply(&rendered).success();
    assert_eq!(live(), with_bundles);
}

#[test]
fn the_admission_policy_demands_a_prefix_and_an_owner() {
    const OWNER: &str = "example.com/owner";
    let mut policy = examples(|example| {
        example["kind"].as_str().is_some_and(|kind| kind.starts_with("ValidatingAdmissionPolicy"))
    });
    let mut plane = ControlPlane::builder();
    if run(tool("kube-apiserver").arg("--version")).success().stdout.contains("v1.29.") {
        const BETA: &str = "admissionregistration.k8s.io/v1beta1";
        plane = plane.api_server_arg("--feature-gates=ValidatingAdmissionPolicy=true");
        plane = plane.api_server_arg(format!("--runtime-config={BETA}=true"));
        policy.iter_mut().for_each(|object| object["apiVersion"] = BETA.into());
    }
    let plane = plane.start();
    plane.install_crds();
    let (api, owned) = (plane.api(), |name| labelled(role(name), OWNER, "payments"));
    api.create(&role("older")).success();
    for object in &policy {
        api.create(object).success();
    }

    eventually("the policy to be in effect", || {
        api.dry_run().create(&owned("unprefixed")).message().contains("must start with team-")
    });
    assert!(api.create(&role("team-a")).message().contains("needs the label example.com/owner"));
    api.create(&owned("team-a")).success();
    let disown = json!({"metadata": {"labels": {OWNER: null}}});
    assert!(api.patch(&role("team-a"), &disown).message().contains("needs the label example.com/owner"));
    api.patch(&role("older"), &json!({"spec": {"customRules": []}})).success();
    api.create(&labelled(role("built-in"), OFFICIAL, "true")).success();
}
