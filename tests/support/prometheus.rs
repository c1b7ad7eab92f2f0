//! A real Prometheus.

use std::net::SocketAddr;

use serde_json::{Value, json};

use super::{Http, Port, Process, Scratch, tool, wait_for};

/// A running Prometheus.
pub struct Prometheus {
    _process: Process,
    pub http: Http,
    _port: Port,
    _scratch: Scratch,
}

impl Prometheus {
    /// Scrapes `targets` five times a second as the job `rolegate`.
    pub fn scraping(targets: &[SocketAddr]) -> Self {
        Self::with_config(&json!({
            "global": {"scrape_interval": "200ms", "evaluation_interval": "200ms"},
            "scrape_configs": [{"job_name": "rolegate", "static_configs": [{"targets": targets}]}],
        }))
    }

    pub fn with_config(config: &Value) -> Self {
        let (scratch, port) = (Scratch::new(), Port::reserve());
        let mut process = Process::spawn(
            tool("prometheus")
                .arg("--config.file")
                .arg(scratch.write("prometheus.yaml", config.to_string()))
                .arg("--storage.tsdb.path")
                .arg(scratch.join("data"))
                .arg(format!("--web.listen-address={port}")),
        );
        let http = Http::plain(format!("http://{port}"));
        process.wait_for("Prometheus is ready", |_| http.is_ok("/-/ready").then_some(()));
        Self { _process: process, http, _port: port, _scratch: scratch }
    }

    /// The samples of an instant query, each `{"metric": {..}, "value": [time, "1"]}`.
    #[track_caller]
    pub fn query(&self, expression: &str) -> Vec<Value> {
        let encoded: String = expression.bytes().map(|byte| format!("%{byte:02X}")).collect();
        let reply = self.http.get(&format!("/api/v1/query?query={encoded}")).unwrap().success();
        reply.json()["data"]["result"].as_array().unwrap().clone()
    }

    /// Repeats a query until it has samples.
    #[track_caller]
    pub fn wait_for_samples(&self, expression: &str) -> Vec<Value> {
        wait_for(expression, || {
            Some(self.query(expression)).filter(|all| !all.is_empty()).ok_or("no samples")
        })
    }
}
