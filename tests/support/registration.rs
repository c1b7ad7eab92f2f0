//! Registers the webhooks with the API server by Service reference, as in production.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{ControlPlane, Rolegate, eventually, objects_in, project_path, yaml};

pub const SERVICE_NAME: &str = "rolegate";
pub const SERVICE_NAMESPACE: &str = "rolegate-system";
/// The name that the API server expects in the certificate.
pub const SERVICE_HOST: &str = "rolegate.rolegate-system.svc";

fn configurations() -> Vec<Value> {
    objects_in(project_path("manifests/webhooks.yaml"))
}

/// A role that gets a label if the mutating webhook is called.
fn probe() -> Value {
    yaml("{apiVersion: auth.alauda.io/v1beta1, kind: RoleTemplate, metadata: {name: probe}, spec: {}}")
}

impl ControlPlane {
    /// Registers both webhooks and waits until they are in effect. Needs the RoleTemplate CRD.
    pub fn register(&self, rolegate: &Rolegate) {
        for configuration in self.webhook_configurations(rolegate.webhook.port(), rolegate.ca_pem()) {
            self.api().apply(&configuration).success();
        }
        let calls = |webhook| rolegate.metrics().sum("rolegate_reviews_total", &[("webhook", webhook)]);
        let before = calls("validate");
        eventually("both webhooks to be in effect", || {
            let reply = self.api().dry_run().create(&probe());
            reply.text.contains("auth.cpaas.io/roletemplate.official") && calls("validate") > before
        });
    }

    /// Deletes both configurations and waits until writes pass without them.
    pub fn unregister(&self) {
        for configuration in configurations() {
            self.api().delete(&configuration);
        }
        eventually("the webhooks to be out of effect", || {
            let reply = self.api().dry_run().create(&probe());
            reply.succeeded() && reply.json()["metadata"]["labels"].is_null()
        });
    }

    /// Creates a Service that leads to this host, and returns the mutating and the validating
    /// configuration, not yet applied, for a server on `port`.
    pub fn webhook_configurations(&self, port: u16, ca_pem: &str) -> Vec<Value> {
        self.create_namespace(SERVICE_NAMESPACE);
        let service = json!({
            "apiVersion": "v1",
            "kind": "Service",
            "metadata": {"name": SERVICE_NAME, "namespace": SERVICE_NAMESPACE},
            "spec": {"type": "ExternalName", "externalName": "localhost"},
        });
        self.api().apply(&service).success();

        let mut configurations = configurations();
        for webhook in configurations.iter_mut().flat_map(|each| each["webhooks"].as_array_mut().unwrap()) {
            let client = &mut webhook["clientConfig"];
            client["caBundle"] = BASE64_STANDARD.encode(ca_pem).into();
            client["service"]["port"] = port.into();
        }
        configurations
    }
}
