//! Stand-ins for the kubelet and the service proxy, for tests that must control each replica. `make e2e` has a real node.

mod pod;
mod proxy;
mod release;

use serde_json::{Value, json};

use crate::support::objects::{self, FORBIDDEN, permission, referring_role};

pub use pod::PodSpec;
pub use release::{CONFIGURATIONS, NAMESPACE, OWN_WRITES, Release, chart};

pub const MUTATE_FAILED: &str = r#"failed calling webhook "mutate.rolegate.internal""#;
pub const VALIDATE_FAILED: &str = r#"failed calling webhook "validate.rolegate.internal""#;

/// A role with no labels that breaks no rule.
pub fn role(name: &str) -> Value {
    unlabelled(objects::role(name, json!({"customRules": [permission("", "pods", &["get"])]})))
}

/// A role that breaks `forbidden-reference`.
pub fn forbidden_role(name: &str) -> Value {
    unlabelled(referring_role(name, &[FORBIDDEN], &["get"]))
}

fn unlabelled(mut role: Value) -> Value {
    role["metadata"].as_object_mut().unwrap().remove("labels");
    role
}
