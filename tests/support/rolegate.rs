//! The `rolegate` binary under test.

use std::ffi::OsStr;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use super::tools::without_cluster;
use super::{Answer, Certificate, Connection, Http, Metrics, Process, Review};

/// The binary, with no access to the developer's own cluster. Set `KUBECONFIG` to give it a cluster.
pub fn rolegate_command() -> Command {
    without_cluster(Command::new(env!("CARGO_BIN_EXE_rolegate")))
}

/// The flags of `rolegate serve`. By default it gets free ports and a certificate from files.
pub struct RolegateBuilder(Command);

/// A running `rolegate serve`.
pub struct Rolegate {
    pub process: Process,
    pub webhook: SocketAddr,
    pub metrics_address: SocketAddr,
    /// A client of the webhook port.
    pub https: Http,
    /// A client of the metrics port.
    pub http: Http,
    certificate: Option<Certificate>,
}

impl RolegateBuilder {
    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.0.arg(argument);
        self
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.0.args(arguments);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.0.env(name, value);
        self
    }

    pub fn config(self, path: impl AsRef<Path>) -> Self {
        self.arg("--config").arg(path.as_ref())
    }

    pub fn catalog(self, path: impl AsRef<Path>) -> Self {
        self.arg("--catalog").arg(path.as_ref())
    }

    pub fn cluster(self, kubeconfig: impl AsRef<Path>) -> Self {
        self.arg("--cluster").env("KUBECONFIG", kubeconfig.as_ref())
    }

    /// Starts it and waits until it is ready.
    pub fn start(self) -> Rolegate {
        let mut rolegate = self.spawn();
        rolegate.wait_until_ready();
        rolegate
    }

    /// Starts it and waits only until it listens.
    pub fn spawn(mut self) -> Rolegate {
        for flag in ["--listen", "--metrics-listen"] {
            if !self.has(flag) {
                self.0.args([flag, "127.0.0.1:0"]);
            }
        }
        let certificate = (!self.has("--tls-")).then(Certificate::generate);
        if let Some(certificate) = &certificate {
            self.0.arg("--tls-cert").arg(&certificate.cert_file).arg("--tls-key").arg(&certificate.key_file);
        }
        Rolegate::attach(Process::spawn(&mut self.0), certificate)
    }

    fn has(&self, flag: &str) -> bool {
        self.0.get_args().any(|argument| argument.to_string_lossy().starts_with(flag))
    }
}

impl Rolegate {
    pub fn builder() -> RolegateBuilder {
        Self::builder_from(rolegate_command())
    }

    /// For a command that ends in the binary's path, such as `taskset -c 0 rolegate`.
    pub fn builder_from(mut command: Command) -> RolegateBuilder {
        command.arg("serve");
        RolegateBuilder(command)
    }

    /// Takes over a `rolegate serve` started by hand, once it listens. Without `certificate`, its
    /// client trusts whatever is served.
    pub fn attach(mut process: Process, certificate: Option<Certificate>) -> Self {
        let listening = process.wait_for("rolegate listens", |process| {
            log_lines(process).into_iter().find(|line| line["message"] == "listening")
        });
        let address = |field: &str| {
            let mut address: SocketAddr = listening[field].as_str().unwrap().parse().unwrap();
            if address.ip().is_unspecified() {
                address.set_ip(Ipv4Addr::LOCALHOST.into());
            }
            address
        };
        let (webhook, metrics_address) = (address("webhook"), address("metrics"));
        let ca_pem = certificate.as_ref().map(|certificate| certificate.ca_pem.as_str());
        let https = Http::tls(format!("https://{webhook}"), ca_pem);
        let http = Http::plain(format!("http://{metrics_address}"));
        Self { process, webhook, metrics_address, https, http, certificate }
    }

    /// The CA of the certificate that the builder gave it.
    pub fn ca_pem(&self) -> &str {
        &self.certificate.as_ref().expect("no --tls flag of the test's own").ca_pem
    }

    pub fn connect(&self) -> std::io::Result<Connection> {
        Connection::open(self.webhook, self.ca_pem(), None)
    }

    pub fn is_ready(&self) -> bool {
        self.http.is_ok("/readyz")
    }

    pub fn wait_until_ready(&mut self) {
        self.process.wait_for("rolegate is ready", |_| self.http.is_ok("/readyz").then_some(()));
    }

    pub fn metrics(&self) -> Metrics {
        Metrics::parse(self.http.get("/metrics").unwrap().success().text)
    }

    /// The JSON log lines so far.
    pub fn logs(&self) -> Vec<Value> {
        log_lines(&self.process)
    }

    #[track_caller]
    pub fn validate(&self, review: &Review) -> Answer {
        review.send(&self.https, "/validate?timeout=10s")
    }

    #[track_caller]
    pub fn mutate(&self, review: &Review) -> Answer {
        review.send(&self.https, "/mutate?timeout=10s")
    }
}

fn log_lines(process: &Process) -> Vec<Value> {
    process.log().lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}
