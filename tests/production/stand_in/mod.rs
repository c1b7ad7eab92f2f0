//! What a cluster has and a bare control plane lacks: a kubelet and a service proxy.

mod pod;
mod proxy;
mod release;

use serde_json::{Value, json};

pub use pod::PodSpec;
pub use release::{CONFIGURATIONS, NAMESPACE, Release, chart};

pub const MUTATE_FAILED: &str = r#"failed calling webhook "mutate.rolegate.internal""#;
pub const VALIDATE_FAILED: &str = r#"failed calling webhook "validate.rolegate.internal""#;

/// A role with no labels that breaks no rule.
pub fn role(name: &str) -> Value {
    role_with(name, json!({"customRules": [{"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}]}))
}

/// A role that breaks `forbidden-reference`.
pub fn forbidden_role(name: &str) -> Value {
    role_with(
        name,
        json!({"rules": [{"functionResourceRef": "acp-namespace-resource-manage", "verbs": ["get"]}]}),
    )
}

fn role_with(name: &str, spec: Value) -> Value {
    json!({"apiVersion": "auth.alauda.io/v1beta1", "kind": "RoleTemplate", "metadata": {"name": name}, "spec": spec})
}
