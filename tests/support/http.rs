//! A keep-alive HTTP client for one server.

use std::sync::Arc;

use serde_json::Value;
use ureq::Agent;
use ureq::http::Request;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use super::wait::PATIENCE;

/// Clones share their connections.
#[derive(Clone)]
pub struct Http {
    pub base_url: String,
    agent: Agent,
    headers: Vec<(String, String)>,
}

/// A response of any status.
#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub text: String,
    /// The values of the `Warning` headers.
    pub warnings: Vec<String>,
}

impl Http {
    pub fn plain(base_url: String) -> Self {
        Self::new(base_url, TlsConfig::default())
    }

    /// Trusts only `ca_pem`; with `None`, whatever is served.
    pub fn tls(base_url: String, ca_pem: Option<&str>) -> Self {
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(Arc::new(rolegate::tls::crypto_provider()));
        let tls = match ca_pem.map(|pem| Certificate::from_pem(pem.as_bytes()).unwrap()) {
            Some(ca) => tls.root_certs(RootCerts::new_with_certs(&[ca])),
            None => tls.disable_verification(true),
        };
        Self::new(base_url, tls.build())
    }

    fn new(base_url: String, tls: TlsConfig) -> Self {
        let config = Agent::config_builder()
            .tls_config(tls)
            .proxy(None)
            .http_status_as_error(false)
            .max_idle_connections(32)
            .max_idle_connections_per_host(32)
            // A global timeout would cost a resolver thread for every request.
            .timeout_recv_response(Some(PATIENCE))
            .timeout_recv_body(Some(PATIENCE));
        Self { base_url, agent: config.build().new_agent(), headers: Vec::new() }
    }

    /// A client that also sends this header.
    pub fn with_header(&self, name: &str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.push((name.into(), value.into()));
        client
    }

    /// An `Err` means that no response came.
    pub fn send(
        &self,
        method: &str,
        path: &str,
        content_type: &str,
        body: &[u8],
    ) -> Result<Reply, ureq::Error> {
        let mut request = Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.base_url))
            .header("content-type", content_type);
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        let mut response = match method {
            "GET" | "DELETE" => self.agent.run(request.body(())?),
            _ => self.agent.run(request.body(body)?),
        }?;
        let warnings = response.headers().get_all("warning").iter();
        Ok(Reply {
            status: response.status().as_u16(),
            warnings: warnings.map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned()).collect(),
            text: response.body_mut().with_config().limit(u64::MAX).read_to_string()?,
        })
    }

    pub fn get(&self, path: &str) -> Result<Reply, ureq::Error> {
        self.send("GET", path, "application/json", &[])
    }

    pub fn post(&self, path: &str, body: impl AsRef<[u8]>) -> Result<Reply, ureq::Error> {
        self.send("POST", path, "application/json", body.as_ref())
    }

    /// Whether a GET of `path` succeeds.
    pub fn is_ok(&self, path: &str) -> bool {
        self.get(path).is_ok_and(|reply| reply.succeeded())
    }
}

impl Reply {
    pub fn succeeded(&self) -> bool {
        (200..300).contains(&self.status)
    }

    #[track_caller]
    pub fn success(self) -> Self {
        assert!(self.succeeded(), "HTTP {}: {}", self.status, self.text);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    /// The message of the API server's `Status`.
    pub fn message(&self) -> String {
        self.json()["message"].as_str().unwrap_or_default().into()
    }

    /// The rules that denied a write to the API server: none if it passed or failed for another reason.
    pub fn denials(&self) -> Vec<String> {
        if self.status == 403 { super::rules_in(&self.message()) } else { Vec::new() }
    }

    /// The rules that warned about a write to the API server.
    pub fn warned(&self) -> Vec<String> {
        super::rules_in(&self.warnings.join("\n"))
    }

    /// Asserts that the API server refused the write because of `rule`.
    #[track_caller]
    pub fn denied_by(self, rule: &str) -> Self {
        assert!(self.denials().iter().any(|id| id == rule), "expected a denial by {rule}: {self:?}");
        self
    }
}
