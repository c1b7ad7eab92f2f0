//! Tests that share one real API server.

mod authority;
mod connect;
mod forwarder;
mod secret;

use std::sync::LazyLock;

use rcgen::KeyPair;
use serde_json::json;

use self::authority::Authority;
use crate::support::{ControlPlane, Scratch};

/// A user with no rights.
const NOBODY: &str = "nobody";
/// A user who may read everything, and write nothing.
const READER: &str = "reader";
/// A client that asks for this name gets a self-signed CA certificate from the API server.
const SELF_SIGNED_NAME: &str = "self-signed.test";

struct Shared {
    plane: ControlPlane,
    /// The API server accepts client certificates from this CA.
    clients: Authority,
    self_signed_pem: String,
    _folder: Scratch,
}

static SHARED: LazyLock<Shared> = LazyLock::new(|| {
    let (folder, clients) = (Scratch::new(), Authority::new(|_| {}));
    let own = Authority::new(|it| it.subject_alt_names = authority::names(SELF_SIGNED_NAME));
    let [certificate, key] = [("own.crt", own.pem()), ("own.key", KeyPair::serialize_pem(own.key()))]
        .map(|(name, pem)| folder.write(name, pem).display().to_string());
    let plane = ControlPlane::builder()
        .user(NOBODY, &[])
        .user(READER, &[])
        .api_server_arg(format!("--client-ca-file={}", folder.write("clients.crt", clients.pem()).display()))
        .api_server_arg(format!("--tls-sni-cert-key={certificate},{key}:{SELF_SIGNED_NAME}"))
        .start();
    plane.install_crds();
    let version = "rbac.authorization.k8s.io/v1";
    let rules = json!([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list", "watch"]}]);
    let role =
        json!({"apiVersion": version, "kind": "ClusterRole", "metadata": {"name": READER}, "rules": rules});
    let binding = json!({
        "apiVersion": version, "kind": "ClusterRoleBinding", "metadata": {"name": READER},
        "roleRef": {"kind": "ClusterRole", "name": READER},
        "subjects": [{"kind": "User", "name": READER}, {"kind": "Group", "name": "system:serviceaccounts"}],
    });
    for object in [role, binding] {
        plane.api().create(&object).success();
    }
    crate::support::eventually("RBAC", || plane.api_as(READER).http.is_ok("/api/v1/secrets"));
    Shared { plane, clients, self_signed_pem: own.pem(), _folder: folder }
});

fn plane() -> &'static ControlPlane {
    &SHARED.plane
}
