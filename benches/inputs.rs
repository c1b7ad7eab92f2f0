//! What is measured on: the vendors' objects where the corpus is present, else stand-ins of their shape.

use std::collections::BTreeMap;
use std::env;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::objects::{
    FORBIDDEN, OFFICIAL, READ, binding, cluster_role, function_resource, labelled, list, permission,
    referring_role, restorable,
};
use crate::support::{Review, Scratch, corpus, objects_in};

/// A cluster admin by binding, so that the rules about the requester have work to do.
pub const OPERATOR: &str = "operator";

pub struct Inputs {
    /// The guide's role of nine rules.
    pub small: Value,
    /// A copy of the developer role without its forbidden and dead references.
    pub large: Value,
    /// A FunctionResource that `large` does not refer to.
    spare: String,
    pub function_resources: Vec<Value>,
    /// Holds `catalog.json` for rolegate and `data.json` for OPA.
    pub folder: Scratch,
}

impl Inputs {
    pub fn load() -> Self {
        let (function_resources, small, mut large) =
            if env::var_os("ROLEGATE_CORPUS").is_some() { from_corpus() } else { stand_ins() };
        let name = |object: &Value| object["metadata"]["name"].as_str().unwrap().to_owned();
        let known: BTreeMap<String, bool> =
            function_resources.iter().map(|each| (name(each), true)).collect();
        let rules = large["spec"]["rules"].as_array_mut().unwrap();
        rules.retain(|rule| {
            rule["functionResourceRef"].as_str().is_some_and(|to| to != FORBIDDEN && known.contains_key(to))
        });
        let is_spare = |name: &&String| {
            *name != FORBIDDEN && rules.iter().all(|rule| rule["functionResourceRef"] != **name)
        };
        let spare = known.keys().find(is_spare).unwrap().clone();

        let folder = Scratch::new();
        folder.write("data.json", json!({"functionresources": known}).to_string());
        folder
            .write("catalog.json", list(&[&function_resources[..], &operator_rights()].concat()).to_string());
        Self { small, large, spare, function_resources, folder }
    }

    pub fn catalog(&self) -> PathBuf {
        self.folder.join("catalog.json")
    }

    pub fn small_review(&self) -> Review {
        Review::create(&applied(&self.small)).by(OPERATOR, &[])
    }

    pub fn large_review(&self) -> Review {
        Review::update(&applied(&self.large), &applied(&self.grown())).by(OPERATOR, &[])
    }

    /// `large` with one more rule.
    pub fn grown(&self) -> Value {
        let mut role = self.large.clone();
        role["spec"]["rules"]
            .as_array_mut()
            .unwrap()
            .push(json!({"functionResourceRef": self.spare, "verbs": READ}));
        role
    }
}

fn from_corpus() -> (Vec<Value>, Value, Value) {
    let small = objects_in(corpus("guides/roletemplate-namespace-developer-system-copy.yaml")).remove(0);
    let roles = objects_in(corpus("acp/roletemplates.yaml"));
    let developer =
        roles.iter().find(|role| role["metadata"]["name"] == "namespace-developer-system").unwrap();
    let mut large = small.clone();
    large["metadata"]["name"] = "developer-copy".into();
    large["spec"] = developer["spec"].clone();
    (objects_in(corpus("acp/functionresources.yaml")).into_iter().map(restorable).collect(), small, large)
}

fn stand_ins() -> (Vec<Value>, Value, Value) {
    let mut large = referring_role("developer-copy", &feature_names(203), READ);
    for rule in large["spec"]["rules"].as_array_mut().unwrap().iter_mut().step_by(2) {
        rule["verbs"] = json!(["*"]);
    }
    (features(260), referring_role("auditor-copy", &feature_names(9), READ), large)
}

pub fn feature_names(count: usize) -> Vec<String> {
    (0..count).map(|number| format!("module{}-generated-feature{number}", number % 7)).collect()
}

/// FunctionResources of three resources each, in the group `example.com`.
pub fn features(count: usize) -> Vec<Value> {
    let resources = |name| ["", "/status", "/scale"].map(|suffix| format!("{name}s{suffix}"));
    feature_names(count).iter().map(|name| function_resource(name, "example.com", &resources(name))).collect()
}

pub fn operator_rights() -> [Value; 2] {
    [cluster_role("everything", json!([permission("*", "*", &["*"])])), binding("everything", OPERATOR)]
}

/// `object` as validation sees it after `kubectl apply` and mutation.
pub fn applied(object: &Value) -> Value {
    let mut stored = labelled(object.clone(), OFFICIAL, "false");
    let metadata = &mut stored["metadata"];
    metadata["annotations"]["kubectl.kubernetes.io/last-applied-configuration"] =
        format!("{object}\n").into();
    metadata["uid"] = "0b9f6c1e-52d4-4a0b-8c37-9d1e5f7a2b64".into();
    metadata["creationTimestamp"] = "2026-01-01T00:00:00Z".into();
    metadata["generation"] = 1.into();
    let owned = |field: &str| -> Value {
        let keys = metadata[field].as_object().unwrap().keys().map(|key| format!("f:{key}"));
        keys.chain([".".into()]).map(|key| (key, json!({}))).collect()
    };
    metadata["managedFields"] = json!([{
        "manager": "kubectl-client-side-apply",
        "operation": "Update",
        "apiVersion": object["apiVersion"],
        "time": "2026-01-01T00:00:00Z",
        "fieldsType": "FieldsV1",
        "fieldsV1": {
            "f:metadata": {"f:annotations": owned("annotations"), "f:labels": owned("labels")},
            "f:spec": {".": {}, "f:rules": {}},
        },
    }]);
    stored
}

/// `role` with the forbidden reference added, to show that a server really judges.
pub fn spoiled(role: &Value) -> Value {
    let mut role = role.clone();
    role["spec"]["rules"]
        .as_array_mut()
        .unwrap()
        .push(json!({"functionResourceRef": FORBIDDEN, "verbs": READ}));
    role
}

/// A policy for one team with `rules` cluster rules, each filtering a built-in and a custom type.
pub fn wide_policy(name: &str, rules: usize) -> Value {
    let rule = |number| {
        let names = json!({"allowed": [format!("team{number}-*"), "shared"], "denied": [format!("team{number}-vault")]});
        let fields = json!({"tier": {"allowed": ["fast", "standard-?"]}});
        json!({
            "selector": {"matchPattern": format!("^prod-{number}-(east|west)$")},
            "resources": [
                {"type": "namespaces", "visibility": "filtered", "filters": {"names": names}},
                {"type": "disk", "visibility": "filtered", "filters": {"namespaces": names, "fields": fields}},
            ],
        })
    };
    let mut policy = crate::support::objects::policy(name, Value::Null);
    policy["spec"]["scope"]["clusters"]["rules"] = (0..rules).map(rule).collect();
    policy
}
