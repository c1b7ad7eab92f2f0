//! A real etcd and kube-apiserver, and kube-controller-manager if asked.

use std::ffi::OsString;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::port::ServiceRange;
use super::{
    Api, Certificate, Http, Kubectl, Port, Process, Scratch, collection_path, eventually, objects_in,
    project_path, tool,
};

/// The user that every control plane has, in `system:masters`.
pub const ADMIN: &str = "admin";

/// What to start.
pub struct ControlPlaneBuilder {
    tokens: String,
    controllers: Option<String>,
    arguments: Vec<OsString>,
}

/// A running control plane with no CRDs and no webhook. Starting one costs several CPU seconds: share it
/// through a `static LazyLock` where tests cannot disturb one another.
pub struct ControlPlane {
    _controller_manager: Option<Process>,
    api_server: Mutex<Process>,
    api_server_command: Mutex<Command>,
    etcd: Process,
    http: Http,
    admin: Api,
    certificate: Certificate,
    ports: [Port; 3],
    _services: ServiceRange,
    scratch: Scratch,
}

impl ControlPlaneBuilder {
    /// Adds a user with no rights. Their token is their name.
    pub fn user(mut self, name: &str, groups: &[&str]) -> Self {
        let groups = if groups.is_empty() { String::new() } else { format!(",\"{}\"", groups.join(",")) };
        self.tokens += &format!("{name},{name},uid-{name}{groups}\n");
        self
    }

    /// Also runs kube-controller-manager, with only these: `namespace`, `clusterrole-aggregation`...
    pub fn controllers(mut self, names: &[&str]) -> Self {
        self.controllers = Some(names.join(","));
        self
    }

    /// Adds a flag to kube-apiserver.
    pub fn api_server_arg(mut self, argument: impl Into<OsString>) -> Self {
        self.arguments.push(argument.into());
        self
    }

    pub fn start(self) -> ControlPlane {
        let (scratch, certificate) = (Scratch::new(), Certificate::generate());
        let (ports, services) = ([(); 3].map(|()| Port::reserve()), ServiceRange::reserve());
        let [secure, client, peer] = &ports;

        let mut etcd = Process::spawn(
            tool("etcd")
                .args(["--unsafe-no-fsync", "--heartbeat-interval=20", "--election-timeout=100"])
                .arg(format!("--listen-client-urls=http://{client}"))
                .arg(format!("--advertise-client-urls=http://{client}"))
                .arg(format!("--listen-peer-urls=http://{peer}"))
                .arg(flag("data-dir", &scratch.join("etcd"))),
        );
        let etcd_http = Http::plain(format!("http://{client}"));
        etcd.wait_for("etcd is healthy", |_| etcd_http.is_ok("/health").then_some(()));

        let signer = rcgen::KeyPair::generate().unwrap();
        let mut command = tool("kube-apiserver");
        command
            .args(["--bind-address=127.0.0.1", "--advertise-address=127.0.0.1"])
            .args(["--endpoint-reconciler-type=none", "--authorization-mode=RBAC"])
            .arg("--service-account-issuer=https://localhost")
            .arg(format!("--etcd-servers=http://{client}"))
            .arg(format!("--secure-port={}", secure.number))
            .arg(format!("--service-cluster-ip-range={}", services.cidr))
            .arg(flag("tls-cert-file", &certificate.cert_file))
            .arg(flag("tls-private-key-file", &certificate.key_file))
            .arg(flag("token-auth-file", &scratch.write("tokens.csv", &self.tokens)))
            .arg(flag("service-account-key-file", &scratch.write("signer.pub", signer.public_key_pem())))
            .arg(flag("service-account-signing-key-file", &scratch.write("signer", signer.serialize_pem())))
            .args(&self.arguments);

        let http = Http::tls(format!("https://{secure}"), Some(&certificate.ca_pem));
        let mut plane = ControlPlane {
            _controller_manager: None,
            api_server: Mutex::new(Process::spawn(&mut command)),
            api_server_command: Mutex::new(command),
            etcd,
            admin: Api::new(http.with_header("authorization", &format!("Bearer {ADMIN}"))),
            http,
            certificate,
            ports,
            _services: services,
            scratch,
        };
        plane.wait_until_ready();
        plane._controller_manager = self.controllers.map(|controllers| {
            Process::spawn(
                tool("kube-controller-manager")
                    .args(["--leader-elect=false", "--secure-port=0", "--use-service-account-credentials"])
                    .arg(format!("--controllers={controllers}"))
                    .arg(flag("kubeconfig", &plane.kubeconfig(ADMIN))),
            )
        });
        plane
    }
}

fn flag(name: &str, path: &Path) -> String {
    format!("--{name}={}", path.display())
}

impl ControlPlane {
    pub fn builder() -> ControlPlaneBuilder {
        ControlPlaneBuilder { tokens: String::new(), controllers: None, arguments: Vec::new() }
            .user(ADMIN, &["system:masters"])
    }

    pub fn start() -> Self {
        Self::builder().start()
    }

    /// The REST client of [`ADMIN`].
    pub fn api(&self) -> &Api {
        &self.admin
    }

    /// A REST client for a user's name or a service account's token.
    pub fn api_as(&self, token: &str) -> Api {
        Api::new(self.http.with_header("authorization", &format!("Bearer {token}")))
    }

    pub fn kubectl(&self) -> Kubectl {
        self.kubectl_as(ADMIN)
    }

    pub fn kubectl_as(&self, token: &str) -> Kubectl {
        Kubectl { kubeconfig: self.kubeconfig(token), cache: self.scratch.join("kubectl-cache") }
    }

    /// Writes a kubeconfig for a user's name or a service account's token.
    pub fn kubeconfig(&self, token: &str) -> PathBuf {
        self.kubeconfig_at(self.url(), token)
    }

    /// Writes a kubeconfig that reaches this API server through another address.
    pub fn kubeconfig_at(&self, url: &str, token: &str) -> PathBuf {
        let ca = BASE64_STANDARD.encode(&self.certificate.ca_pem);
        let config = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "test", "cluster": {"server": url, "certificate-authority-data": ca}}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        });
        self.scratch.write(format!("kubeconfig-{}", fastrand::u64(..)), config.to_string())
    }

    pub fn url(&self) -> &str {
        &self.http.base_url
    }

    pub fn address(&self) -> SocketAddr {
        self.ports[0].address()
    }

    pub fn ca_pem(&self) -> &str {
        &self.certificate.ca_pem
    }

    /// A token of a service account that exists.
    pub fn service_account_token(&self, namespace: &str, name: &str) -> String {
        let path = format!("/api/v1/namespaces/{namespace}/serviceaccounts/{name}/token");
        let request = json!({"apiVersion": "authentication.k8s.io/v1", "kind": "TokenRequest", "spec": {}});
        let reply = self.admin.http.post(&path, request.to_string()).unwrap().success();
        reply.json()["status"]["token"].as_str().unwrap().into()
    }

    pub fn create_namespace(&self, name: &str) {
        self.admin
            .apply(&json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}))
            .success();
    }

    /// Installs `manifests/crds`.
    pub fn install_crds(&self) {
        self.install_crds_from(project_path("manifests/crds"));
    }

    /// Installs the CRDs in a file or folder.
    pub fn install_crds_from(&self, path: impl AsRef<Path>) {
        let mut definitions = objects_in(path);
        definitions.retain(|object| object["kind"] == "CustomResourceDefinition");
        self.install(&definitions);
    }

    /// Installs or updates CRDs, and waits until they are served and kubectl can discover them.
    pub fn install(&self, definitions: &[Value]) {
        for definition in definitions {
            self.admin.apply(definition).success();
        }
        for spec in definitions.iter().map(|definition| &definition["spec"]) {
            let text = |value: &Value| value.as_str().unwrap().to_owned();
            let version = format!("{}/{}", text(&spec["group"]), text(&spec["versions"][0]["name"]));
            let path = collection_path(&json!({"apiVersion": version, "kind": spec["names"]["kind"]}));
            eventually(&format!("{path} to be served"), || {
                self.admin.get(&format!("/apis/{version}")).text.contains(&text(&spec["names"]["plural"]))
                    && self.admin.http.is_ok(&path)
            });
        }
    }

    /// Kills kube-apiserver with SIGKILL. etcd keeps running.
    pub fn kill_api_server(&self) {
        self.api_server.lock().unwrap().kill();
    }

    /// Kills kube-apiserver if it runs, starts it on the same port, and waits until it is ready.
    pub fn restart_api_server(&self) {
        self.kill_api_server();
        *self.api_server.lock().unwrap() = Process::spawn(&mut self.api_server_command.lock().unwrap());
        self.wait_until_ready();
    }

    /// `STOP` makes it hang without closing a connection; `CONT` ends that.
    pub fn signal_api_server(&self, name: &str) {
        self.api_server.lock().unwrap().signal(name);
    }

    fn wait_until_ready(&self) {
        let ready =
            || self.admin.http.is_ok("/readyz") && self.admin.http.is_ok("/api/v1/namespaces/default");
        self.api_server.lock().unwrap().wait_for("kube-apiserver is ready", |_| ready().then_some(()));
    }
}
