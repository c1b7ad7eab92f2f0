//! Objects in few words, and the commands run over them.

use serde_json::{Value, json};

use crate::support::{Finished, Scratch, rolegate_command, run, yaml};

/// A folder with a catalog in it, in which commands run.
pub struct Folder(Scratch);

impl Folder {
    pub fn with_catalog(objects: &[Value]) -> Self {
        Self(Scratch::new()).and("catalog.json", objects)
    }

    pub fn and(self, file: &str, objects: &[Value]) -> Self {
        let list = json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string();
        // YAML takes this control character only as an escape.
        self.write(file, &list.replace('\u{9b}', r"\u009b"));
        self
    }

    pub fn path(&self) -> &std::path::Path {
        self.0.path()
    }

    pub fn write(&self, file: &str, text: &str) {
        self.0.write(file, text);
    }

    /// Runs `rolegate` with the words of `line`.
    pub fn run(&self, line: &str) -> Finished {
        self.run_with(line, &[])
    }

    pub fn run_with(&self, line: &str, more: &[&str]) -> Finished {
        let arguments =
            line.split_whitespace().chain(more.iter().copied()).chain(["--catalog", "catalog.json"]);
        run(rolegate_command().current_dir(self.0.path()).args(arguments))
    }

    pub fn json(&self, line: &str) -> Value {
        self.run_with(line, &["--output", "json"]).json()
    }

    /// What `access` says to the group `team` on the cluster `prod`.
    pub fn access(&self, question: &str) -> Value {
        self.json(&format!("access --as-group team --on prod {question}"))
    }

    #[track_caller]
    pub fn assert_verdicts(&self, cases: &[(&str, &str)]) {
        for (question, verdict) in cases {
            let answer = self.access(question);
            assert_eq!(answer["types"][0]["verdict"], *verdict, "{question}: {answer:#}");
        }
    }

    #[track_caller]
    pub fn assert_refuses(&self, line: &str, cause: &str) {
        let finished = self.run(line);
        assert_eq!((finished.code, finished.stdout.as_str()), (Some(2), ""), "{finished:?}");
        assert!(finished.stderr.contains(cause), "{finished:?}");
    }
}

/// The text under `key` in each item of a list.
pub fn each<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap()).collect()
}

/// `base` with the YAML `changes` merged in.
pub fn changed(mut base: Value, changes: &str) -> Value {
    json_patch::merge(&mut base, &yaml(changes));
    base
}

/// An Allow for the group `team`, with these cluster rules.
pub fn policy_with_rules(name: &str, priority: u32, rules: Value) -> Value {
    json!({
        "apiVersion": "clusterpulse.io/v1alpha1",
        "kind": "MonitorAccessPolicy",
        "metadata": {"name": name, "namespace": "clusterpulse"},
        "spec": {
            "identity": {"priority": priority, "subjects": {"groups": ["team"]}},
            "access": {"effect": "Allow"},
            "scope": {"clusters": {"rules": rules}},
        },
    })
}

/// An Allow for the group `team` on the cluster `prod`.
pub fn allow(name: &str, priority: u32, resources: &str) -> Value {
    policy_with_rules(
        name,
        priority,
        json!([{"selector": {"matchNames": ["prod"]}, "resources": yaml(resources)}]),
    )
}

pub fn deny(name: &str, priority: u32, resources: &str) -> Value {
    changed(allow(name, priority, resources), "spec: {access: {effect: Deny}}")
}

const FIELDS: [&str; 3] = ["storageClass", "phase", "schedule"];
pub const AGGREGATIONS: [&str; 4] = ["total_pvcs", "total_capacity", "by_storage_class", "cost_estimate"];

pub fn source(type_name: &str) -> Value {
    json!({
        "apiVersion": "clusterpulse.io/v1alpha1",
        "kind": "MetricSource",
        "metadata": {"name": type_name, "namespace": "clusterpulse"},
        "spec": {
            "fields": FIELDS.map(|name| json!({"name": name, "path": name})),
            "rbac": {"resourceTypeName": type_name, "filterableFields": FIELDS},
            "aggregations": AGGREGATIONS.map(|name| json!({"name": name, "function": "count"})),
        },
    })
}

/// These policies, and the three custom types of the ClusterPulse guide.
pub fn monitored(policies: &[Value]) -> Folder {
    Folder::with_catalog(&[policies, &["pvc", "certificate", "cronjob"].map(source)].concat())
}

/// The names of the aggregations that an answer shows.
pub fn shown_aggregations(answer: &Value) -> Vec<&str> {
    let all = answer["types"][0]["aggregations"].as_array().unwrap();
    all.iter().filter(|it| it["visible"] == true).map(|it| it["name"].as_str().unwrap()).collect()
}

pub fn role(name: &str, spec: &str) -> Value {
    json!({
        "apiVersion": "auth.alauda.io/v1beta1",
        "kind": "RoleTemplate",
        "metadata": {"name": name, "labels": {"auth.cpaas.io/roletemplate.level": "namespace"}},
        "spec": yaml(spec),
    })
}

/// A FunctionResource of one rule, bound in the workload namespaces of every cluster.
pub fn function(name: &str, group: &str, resources: &[&str]) -> Value {
    json!({
        "apiVersion": "auth.alauda.io/v1beta1",
        "kind": "FunctionResource",
        "metadata": {"name": name},
        "spec": {"rules": [{
            "apiGroup": group, "resources": resources,
            "bindScope": "namespace", "bindCluster": "unlimit", "bindNamespacePart": "common",
        }]},
    })
}

pub fn cluster_role(name: &str, labels: &str, rules: &str) -> Value {
    json!({
        "apiVersion": "rbac.authorization.k8s.io/v1",
        "kind": "ClusterRole",
        "metadata": {"name": name, "labels": yaml(labels)},
        "rules": yaml(rules),
    })
}

/// What the roles of these tests refer to and select.
pub fn platform_objects() -> Vec<Value> {
    vec![
        function("apps-workloads", "apps", &["deployments", "deployments/scale"]),
        function("apps-settings", "", &["configmaps", "secrets"]),
        function("ops-shell", "", &["pods/exec"]),
        function("acp-namespace-resource-manage", "*", &["*"]),
        function("look-alike", "*", &["*"]),
        cluster_role(
            "job-editor",
            "{to-developer: 'true'}",
            "[{apiGroups: [batch], resources: [jobs], verbs: ['*']}]",
        ),
        cluster_role(
            "job-viewer",
            "{to-auditor: 'true'}",
            "[{apiGroups: [batch], resources: [jobs], verbs: [get]}]",
        ),
        cluster_role(
            "key-keeper",
            "{to-keeper: 'true'}",
            "[{apiGroups: [''], resources: [secrets], verbs: [get]}]",
        ),
    ]
}

pub fn platform(roles: &[Value]) -> Folder {
    Folder::with_catalog(&[roles, &platform_objects()].concat())
}

/// The `spec` of a role that selects ClusterRoles by one label.
pub fn selecting(label: &str) -> String {
    format!(
        "aggregationRules: [{{scope: business-ns, clusterRoleSelectors: [matchLabels: {{{label}: 'true'}}]}}]"
    )
}

/// Each row of some sections, as `resource verb,verb entry`.
pub fn rows(sections: &Value) -> Vec<String> {
    let rows =
        sections.as_array().unwrap().iter().flat_map(|section| section["permissions"].as_array().unwrap());
    rows.map(|row| {
        let verbs: Vec<String> = serde_json::from_value(row["verbs"].clone()).unwrap();
        let target = row["resource"].as_str().or(row["url"].as_str()).unwrap();
        format!("{target} {} {}", verbs.join(","), row["entry"].as_str().unwrap())
    })
    .collect()
}

/// A UserBinding in the form of the vendor's how-to, for a group. `place` holds its location labels.
pub fn user_binding(name: &str, role: &str, group: &str, place: &str) -> Value {
    let labels = json!({"auth.cpaas.io/role.name": role, "auth.cpaas.io/group.name": group});
    json!({
        "apiVersion": "auth.alauda.io/v1",
        "kind": "UserBinding",
        "metadata": {"name": name, "labels": changed(labels, place)},
    })
}

/// The location labels of the namespace `name`, in the project `shop` on the cluster `prod`.
pub fn in_namespace(name: &str) -> String {
    format!("{{cpaas.io/cluster: prod, cpaas.io/project: shop, cpaas.io/namespace: {name}}}")
}

pub fn cluster_role_binding(name: &str, role: &str, groups: &[&str]) -> Value {
    json!({
        "apiVersion": "rbac.authorization.k8s.io/v1",
        "kind": "ClusterRoleBinding",
        "metadata": {"name": name},
        "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": role},
        "subjects": Vec::from_iter(groups.iter().map(|name| json!({"kind": "Group", "name": name}))),
    })
}
