//! The alerts and the dashboard, on a real Prometheus.

use std::fs;

use serde_json::{Value, json};

use super::stand_in::{PodSpec, Release, chart, forbidden_role, role};
use crate::support::{Prometheus, Review, eventually, project_path, run, tool, yaml};

/// The metrics that the dashboard leaves out. `rolegate_reload_failing` says the same as the second one.
const NOT_SHOWN: [&str; 2] = ["build_info", "reload_failures_total"];

#[test]
fn promtool_sees_alerts_fire_when_they_should_and_not_otherwise() {
    run(tool("promtool").args(["test", "rules"]).arg(project_path("tests/production/alerts.yaml"))).success();
}

#[test]
fn every_dashboard_query_has_data_and_every_alert_a_metric() {
    let release = Release::prepare();
    release.plane.api().create(&forbidden_role("older")).success();
    let exemption = json!({"names": ["exempt"], "reason": "shown on the dashboard"});
    release.install(&json!({"config": {"exemptions": [exemption]}}));
    let enforcing = release.spawn_pod();
    release.helm(&["upgrade"], &json!({"config": {"mode": "audit"}}));
    let mut pods = [enforcing, PodSpec::read(&release).spawn(&[])];
    let prometheus = Prometheus::scraping(&pods.each_ref().map(|pod| pod.metrics_address));
    pods.iter_mut().for_each(|pod| pod.wait_until_ready());

    let mut empty = role("empty");
    empty["spec"] = json!({});
    let make_traffic = || {
        for pod in &pods {
            for object in [&forbidden_role("new"), &forbidden_role("exempt"), &empty] {
                let labelled = pod.mutate(&Review::create(object)).patched(object);
                pod.validate(&Review::create(&labelled));
            }
            pod.https.post("/validate", "not a review").unwrap();
        }
    };
    let read = |file: &str| fs::read_to_string(chart().join("files").join(file)).unwrap();
    let dashboard = yaml(&read("dashboard.json"));
    let targets =
        dashboard["panels"].as_array().unwrap().iter().flat_map(|panel| panel["targets"].as_array().unwrap());
    let queries = targets.map(|target| target["expr"].as_str().unwrap().replace("$__rate_interval", "1m"));
    let alerts = read("alerts.yaml");
    let alerted = alerts.split([' ', '(']).filter(|word| word.starts_with("rolegate_"));
    let alerted = alerted.map(|selector| selector.split('{').next().unwrap().to_owned());
    let queries: Vec<String> = queries.chain(alerted).collect();
    assert!(queries.len() > 20);
    for query in queries {
        eventually(&query, || {
            make_traffic();
            prometheus.query(&query).iter().any(|sample: &Value| sample["value"][1] != "NaN")
        });
    }

    let manual = fs::read_to_string(project_path("docs/monitoring.md")).unwrap();
    for pod in &pods {
        let scraped = pod.metrics().text;
        for family in scraped.lines().filter_map(|line| line.strip_prefix("# TYPE rolegate_")) {
            let name = family.split(' ').next().unwrap();
            assert!(
                manual.contains(&format!("`rolegate_{name}`")),
                "rolegate_{name} is not in docs/monitoring.md"
            );
            let is_shown = dashboard.to_string().contains(&format!("rolegate_{name}"));
            assert!(is_shown || NOT_SHOWN.contains(&name), "rolegate_{name} is not on the dashboard");
        }
    }
}
