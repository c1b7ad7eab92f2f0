//! The chart, installed with Helm.

use std::net::SocketAddr;
use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::proxy::Proxy;
use super::{PodSpec, forbidden_role};
use crate::support::{
    ControlPlane, Finished, Port, Rolegate, SERVICE_NAMESPACE, project_path, run, run_with_input, tool,
    wait_for,
};

pub const NAMESPACE: &str = SERVICE_NAMESPACE;
pub const CONFIGURATIONS: [&str; 2] = [
    "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/rolegate",
    "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/rolegate",
];

/// The group, resource and name of each object that the service account may write.
pub const OWN_WRITES: [(&str, &str, &str); 3] = [
    ("", "secrets", "rolegate-tls"),
    ("admissionregistration.k8s.io", "mutatingwebhookconfigurations", "rolegate"),
    ("admissionregistration.k8s.io", "validatingwebhookconfigurations", "rolegate"),
];

pub fn chart() -> PathBuf {
    project_path("manifests/chart")
}

fn is_helm_3() -> bool {
    run(tool("helm").args(["version", "--short"])).success().stdout.starts_with("v3.")
}

/// A control plane with our CRDs, for one release named `rolegate`.
pub struct Release {
    pub plane: ControlPlane,
    /// The Service's port. It is not 443, because only root may listen there.
    pub port: Port,
}

impl Release {
    pub fn on(plane: ControlPlane, port: Port) -> Self {
        plane.install_crds();
        Self { plane, port }
    }

    pub fn prepare() -> Self {
        Self::on(ControlPlane::start(), Port::reserve())
    }

    /// Runs `helm install`, `upgrade` or `template` with these values.
    pub fn helm(&self, arguments: &[&str], values: &Value) -> Finished {
        let mut helm = self.plane.kubectl().tool("helm");
        // Helm 3 does not have this flag, and overwrites the fields of other writers without it.
        let is_known = |flag: &&&str| **flag != "--force-conflicts" || !is_helm_3();
        helm.args(arguments.iter().filter(is_known)).arg("rolegate").arg(chart()).args([
            "--namespace",
            NAMESPACE,
            "--values=-",
        ]);
        helm.arg(format!("--set=image.repository=rolegate,ports.service={}", self.port.number));
        run_with_input(&mut helm, values.to_string()).success()
    }

    /// Installs the chart, and listens on its Service's address.
    pub fn install(&self, values: &Value) -> Proxy {
        self.helm(&["install", "--create-namespace"], values);
        let address =
            self.object("services/rolegate")["spec"]["clusterIP"].as_str().unwrap().parse().unwrap();
        Proxy::listen(SocketAddr::new(address, self.port.number))
    }

    pub fn uninstall(&self) {
        run(self.plane.kubectl().tool("helm").args(["uninstall", "rolegate", "--namespace", NAMESPACE]))
            .success();
    }

    /// A core object of the release's namespace, such as `secrets/rolegate-tls`.
    pub fn object(&self, path: &str) -> Value {
        self.plane.api().get(&format!("/api/v1/namespaces/{NAMESPACE}/{path}")).success().json()
    }

    /// Starts one pod of the Deployment as it is now, without waiting until it is ready.
    pub fn spawn_pod(&self) -> Rolegate {
        PodSpec::read(self).spawn(&[])
    }

    pub fn start_pod(&self) -> Rolegate {
        let mut pod = self.spawn_pod();
        pod.wait_until_ready();
        pod
    }

    /// One key of the Secret that the replicas keep.
    pub fn stored(&self, key: &str) -> String {
        decode(&self.object("secrets/rolegate-tls")["data"][key])
    }

    /// The `caBundle` of the first entry of the mutating and of the validating configuration.
    pub fn bundles(&self) -> [String; 2] {
        let read = |path| self.plane.api().get(path).success().json();
        CONFIGURATIONS.map(|path| decode(&read(path)["webhooks"][0]["clientConfig"]["caBundle"]))
    }

    /// Waits until the API server calls both webhooks. Without its default label, the role would break a second rule.
    pub fn wait_until_enforced(&self) {
        wait_for("a denial through both webhooks", || {
            let reply = self.plane.api().dry_run().create(&forbidden_role("probe"));
            if reply.denials() == ["forbidden-reference"] { Ok(()) } else { Err(reply) }
        });
    }

    /// Returns true if RBAC lets the chart's service account do this.
    pub fn may(&self, verb: &str, group: &str, resource: &str, name: &str) -> bool {
        let namespace = if group.is_empty() { NAMESPACE } else { "" };
        let review = json!({
            "apiVersion": "authorization.k8s.io/v1", "kind": "SubjectAccessReview",
            "spec": {
                "user": format!("system:serviceaccount:{NAMESPACE}:rolegate"),
                "resourceAttributes":
                    {"verb": verb, "group": group, "resource": resource, "name": name, "namespace": namespace},
            },
        });
        self.plane.api().create(&review).success().json()["status"]["allowed"] == true
    }
}

pub(super) fn decode(value: &Value) -> String {
    String::from_utf8(BASE64_STANDARD.decode(value.as_str().unwrap_or_default()).unwrap()).unwrap()
}
