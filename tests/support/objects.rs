//! Small, valid objects of each kind.

use serde_json::{Value, json};

pub const LEVEL: &str = "auth.cpaas.io/roletemplate.level";
pub const OFFICIAL: &str = "auth.cpaas.io/roletemplate.official";
/// The FunctionResource that custom roles may not refer to.
pub const FORBIDDEN: &str = "acp-namespace-resource-manage";
/// The namespace of policies and MetricSources.
pub const PULSE: &str = "clusterpulse";
pub const READ: &[&str] = &["get", "list", "watch"];

pub fn role(name: &str, spec: Value) -> Value {
    json!({
        "apiVersion": "auth.alauda.io/v1beta1",
        "kind": "RoleTemplate",
        "metadata": {"name": name, "labels": {LEVEL: "namespace"}},
        "spec": spec,
    })
}

/// A role with the same verbs on each FunctionResource.
pub fn referring_role(name: &str, references: &[impl AsRef<str>], verbs: &[&str]) -> Value {
    let rules = references.iter().map(|each| json!({"functionResourceRef": each.as_ref(), "verbs": verbs}));
    role(name, json!({"rules": rules.collect::<Value>()}))
}

/// A role of one aggregation rule with one selector.
pub fn aggregating_role(name: &str, match_labels: Value) -> Value {
    let rule = json!({"scope": "business-ns", "clusterRoleSelectors": [{"matchLabels": match_labels}]});
    role(name, json!({"aggregationRules": [rule]}))
}

pub fn labelled(mut object: Value, key: &str, value: &str) -> Value {
    object["metadata"]["labels"][key] = value.into();
    object
}

/// A rule of a ClusterRole, or of a role's `customRules`.
pub fn permission(group: &str, resource: &str, verbs: &[&str]) -> Value {
    json!({"apiGroups": [group], "resources": [resource], "verbs": verbs})
}

pub fn function_resource(name: &str, group: &str, resources: &[impl AsRef<str>]) -> Value {
    let resources: Vec<&str> = resources.iter().map(AsRef::as_ref).collect();
    let rule = json!({"apiGroup": group, "resources": resources, "bindScope": "namespace", "bindCluster": "unlimit", "bindNamespacePart": "common"});
    json!({
        "apiVersion": "auth.alauda.io/v1beta1",
        "kind": "FunctionResource",
        "metadata": {"name": name},
        "spec": {"rules": [rule]},
    })
}

/// An Allow for the group of the same name, on production clusters.
pub fn policy(name: &str, resources: Value) -> Value {
    json!({
        "apiVersion": "clusterpulse.io/v1alpha1",
        "kind": "MonitorAccessPolicy",
        "metadata": {"name": name, "namespace": PULSE},
        "spec": {
            "identity": {"subjects": {"groups": [name]}},
            "access": {"effect": "Allow"},
            "scope": {"clusters": {"rules": [{"selector": {"matchPattern": "^prod-"}, "resources": resources}]}},
        },
    })
}

/// A policy that filters one custom type by one field.
pub fn field_policy(name: &str, resource_type: &str, field: &str) -> Value {
    let filters = json!({"fields": {field: {"allowed": ["fast"]}}});
    policy(name, json!([{"type": resource_type, "visibility": "filtered", "filters": filters}]))
}

/// Defines the type of the same name, with every field filterable.
pub fn metric_source(name: &str, fields: &[&str]) -> Value {
    let paths: Value =
        fields.iter().map(|field| json!({"name": field, "path": format!("spec.{field}")})).collect();
    json!({
        "apiVersion": "clusterpulse.io/v1alpha1",
        "kind": "MetricSource",
        "metadata": {"name": name, "namespace": PULSE},
        "spec": {
            "source": {"apiVersion": "v1", "kind": "PersistentVolumeClaim"},
            "fields": paths,
            "rbac": {"resourceTypeName": name, "filterableFields": fields},
        },
    })
}

pub fn cluster_role(name: &str, rules: Value) -> Value {
    json!({
        "apiVersion": "rbac.authorization.k8s.io/v1",
        "kind": "ClusterRole",
        "metadata": {"name": name},
        "rules": rules,
    })
}

/// Binds a ClusterRole to a user.
pub fn binding(cluster_role: &str, user: &str) -> Value {
    json!({
        "apiVersion": "rbac.authorization.k8s.io/v1",
        "kind": "ClusterRoleBinding",
        "metadata": {"name": format!("{cluster_role}:{user}")},
        "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": cluster_role},
        "subjects": [{"apiGroup": "rbac.authorization.k8s.io", "kind": "User", "name": user}],
    })
}

/// An export without what the server set, ready to be created elsewhere.
pub fn restorable(mut object: Value) -> Value {
    for field in ["resourceVersion", "uid", "creationTimestamp", "generation", "managedFields"] {
        object["metadata"].as_object_mut().unwrap().remove(field);
    }
    object
}

pub fn list(items: &[Value]) -> Value {
    json!({"apiVersion": "v1", "kind": "List", "items": items})
}

/// A built-in role, if `name` is that of one.
pub fn official(role: Value, level: &str) -> Value {
    labelled(labelled(role, OFFICIAL, "true"), LEVEL, level)
}

/// The two ways to write a UserBinding.
#[derive(Clone, Copy, Debug)]
pub enum BindingForm {
    Labels,
    Spec,
}

/// Gives `role` to `user`. `place` is the cluster, the project and the namespace, each of which may be empty.
pub fn user_binding(
    form: BindingForm,
    name: &str,
    user: &str,
    role: &str,
    level: &str,
    place: [&str; 3],
) -> Value {
    let [cluster, project, namespace] = place;
    let mut binding =
        json!({"apiVersion": "auth.alauda.io/v1", "kind": "UserBinding", "metadata": {"name": name}});
    match form {
        BindingForm::Labels => {
            binding["metadata"]["annotations"] = json!({"auth.cpaas.io/user.email": user});
            binding["metadata"]["labels"] = json!({
                "auth.cpaas.io/role.name": role,
                "auth.cpaas.io/role.level": level,
                "auth.cpaas.io/user.email": rolegate::model::user_hash(user),
                "cpaas.io/cluster": cluster,
                "cpaas.io/project": project,
                "cpaas.io/namespace": namespace,
            });
        }
        BindingForm::Spec => {
            binding["spec"] = json!({
                "roleRef": role,
                "scope": level,
                "subjects": [{"kind": "User", "name": user}],
                "constraint": [{"cluster": cluster, "project": project, "namespace": namespace}],
            });
        }
    }
    binding
}
