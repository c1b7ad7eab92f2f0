//! What a role grants, worked out by trying every request of a small universe. It shares no code with rolegate.

use std::collections::BTreeSet;

use itertools::iproduct;
use serde_json::Value;

/// Stands for every name that no object of the universe mentions.
pub const OTHER: &str = "other";
const VERBS: [&str; 3] = ["get", "delete", OTHER];
const GROUPS: [&str; 3] = ["", "apps", OTHER];
const RESOURCES: [&str; 4] = ["pods", "pods/log", "secrets", OTHER];
const NAMES: [&str; 2] = ["one", OTHER];
const CLUSTERS: [&str; 3] = ["global", "business", OTHER];

/// One request to the API server.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ApiCall {
    pub verb: &'static str,
    pub group: &'static str,
    pub resource: &'static str,
    pub name: &'static str,
}

impl ApiCall {
    /// Only the forbidden grant allows a request like this.
    pub fn needs_everything(self) -> bool {
        [self.group, self.resource, self.name] == [OTHER; 3]
    }
}

/// A request, with the scope and the sort of cluster where it is allowed.
pub type Allowed = (String, &'static str, ApiCall);

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// The requests that a rule allows. A FunctionResource's rule gets its verbs from elsewhere.
pub fn allowed_by(rule: &Value, verbs: &Value) -> Vec<ApiCall> {
    let has = |list: &Value, wanted: &str| items(list).iter().any(|item| item == wanted || item == "*");
    let groups = GROUPS
        .into_iter()
        .filter(|it| has(&rule["apiGroups"], it) || rule["apiGroup"] == *it || rule["apiGroup"] == "*");
    let resources = RESOURCES.into_iter().filter(|it| has(&rule["resources"], it));
    let names = NAMES
        .into_iter()
        .filter(|it| items(&rule["resourceNames"]).is_empty() || has(&rule["resourceNames"], it));
    let calls = iproduct!(VERBS.into_iter().filter(|it| has(verbs, it)), groups, resources, names);
    calls.map(|(verb, group, resource, name)| ApiCall { verb, group, resource, name }).collect()
}

pub fn selects(selector: &Value, labels: &Value) -> bool {
    let mut exact = selector["matchLabels"].as_object().into_iter().flatten();
    exact.all(|(key, value)| labels[key] == *value)
        && items(&selector["matchExpressions"]).iter().all(|term| {
            let value = &labels[term["key"].as_str().unwrap()];
            match term["operator"].as_str().unwrap() {
                "In" => items(&term["values"]).contains(value),
                "NotIn" => !items(&term["values"]).contains(value),
                "Exists" => !value.is_null(),
                _ => value.is_null(),
            }
        })
}

/// Everything that `role` grants when `stored` holds the other objects, if every entry is in force.
pub fn granted<'a>(
    role: &Value,
    stored: impl IntoIterator<Item = &'a Value, IntoIter: Clone> + Clone,
) -> BTreeSet<Allowed> {
    let of_kind =
        |kind: &'static str| stored.clone().into_iter().filter(move |object| object["kind"] == kind);
    let mut all = BTreeSet::new();
    let mut grant = |scope: &str, limit: &Value, rule: &Value, verbs: &Value| {
        let clusters = CLUSTERS.into_iter().filter(|it| limit.is_null() || limit == "unlimit" || limit == it);
        all.extend(
            iproduct!(clusters, allowed_by(rule, verbs))
                .map(|(cluster, call)| (scope.to_owned(), cluster, call)),
        );
    };
    for (reference, function) in iproduct!(items(&role["spec"]["rules"]), of_kind("FunctionResource")) {
        let name = &reference["functionResourceRef"];
        for rule in items(&function["spec"]["rules"])
            .iter()
            .filter(|_| name == "*" || *name == function["metadata"]["name"])
        {
            let scope = if rule["bindScope"] == "cluster" { "cluster" } else { "business-ns" };
            grant(scope, &rule["bindCluster"], rule, &reference["verbs"]);
        }
    }
    for rule in items(&role["spec"]["customRules"]) {
        grant("where the role is bound", &Value::Null, rule, &rule["verbs"]);
    }
    for (aggregation, other) in iproduct!(items(&role["spec"]["aggregationRules"]), of_kind("ClusterRole")) {
        if items(&aggregation["clusterRoleSelectors"])
            .iter()
            .any(|it| selects(it, &other["metadata"]["labels"]))
        {
            for rule in items(&other["rules"]) {
                grant(aggregation["scope"].as_str().unwrap(), &Value::Null, rule, &rule["verbs"]);
            }
        }
    }
    all
}
