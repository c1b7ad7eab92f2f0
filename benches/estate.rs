//! A large estate of generated teams.

use serde_json::{Value, json};

use crate::inputs::{feature_names, wide_policy};
use crate::support::objects::{
    BindingForm, READ, aggregating_role, cluster_role, labelled, permission, referring_role, user_binding,
};

/// How the estate's roles grant. One role cannot use both methods.
#[derive(Clone, Copy, Debug)]
pub enum Method {
    /// Each refers to nine FunctionResources, the first of which they all share.
    References,
    /// Each selects its team's ClusterRole, and [`shared_cluster_role`].
    Aggregation,
}

/// A ClusterRole and a UserBinding. Every fifth team also has a role and a policy.
pub fn team(number: usize, method: Method) -> Vec<Value> {
    let (name, role_name) = (format!("team-{number}"), format!("team-{}", number - number % 5));
    let rules = json!([
        {"apiGroups": [""], "resources": ["pods", "services", "configmaps"], "verbs": READ},
        {"apiGroups": ["apps"], "resources": ["deployments", "statefulsets"], "verbs": ["get", "update", "patch"]},
        permission(&format!("{name}.example.com"), "widgets", &["*"]),
    ]);
    let mut objects =
        vec![labelled(cluster_role(&name, rules), "team", &name), member_binding(number, &role_name)];
    if number.is_multiple_of(5) {
        objects.extend([role(&name, number, method), wide_policy(&name, 2)]);
    }
    objects
}

pub fn member_binding(number: usize, role: &str) -> Value {
    let (name, user) = (format!("{:032x}", number * 7919), format!("member-{number}@example.com"));
    user_binding(
        BindingForm::Labels,
        &name,
        &user,
        role,
        "namespace",
        ["eu", role, &format!("apps-{number}")],
    )
}

fn role(name: &str, number: usize, method: Method) -> Value {
    match method {
        Method::References => {
            let features = feature_names(260);
            referring_role(name, &[&features[..1], &features[1 + number % 250..][..8]].concat(), READ)
        }
        Method::Aggregation => {
            let mut role = aggregating_role(name, json!({"team": name}));
            let selectors =
                role["spec"]["aggregationRules"][0]["clusterRoleSelectors"].as_array_mut().unwrap();
            selectors.push(json!({"matchLabels": {"shared": "true"}}));
            role
        }
    }
}

/// The ClusterRole that every aggregating role selects.
pub fn shared_cluster_role(resource: &str) -> Value {
    labelled(cluster_role("shared", json!([permission("example.com", resource, READ)])), "shared", "true")
}
