//! A small random estate of roles and bindings, and what it grants, worked out without rolegate's resolver.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use itertools::iproduct;
use serde_json::{Value, json};

use crate::preview::fixtures::{cluster_role, cluster_role_binding, function, role};

/// Objects are written with the first two words of each list, or with `*`. The third stands for all others.
pub const VERBS: [&str; 3] = ["get", "delete", "other"];
pub const RESOURCES: [&str; 3] = ["pods", "secrets", "other"];
/// rolegate does not assume that `global` and `business` together are all clusters, so there is a third kind.
pub const CLUSTERS: [&str; 3] = ["global", "business", "other"];
const PROJECTS: [&str; 3] = ["p0", "p1", "other"];
const NAMESPACES: [&str; 3] = ["n0", "n1", "other"];
const SCOPES: [&str; 2] = ["cluster", "business-ns"];
const GROUPS: [&str; 2] = ["g0", "g1"];
const LABELS: [&str; 3] = ["a", "b", "c"];
pub const NAMES: [&str; 3] = ["x", "y", "z"];
pub const KINDS: [&str; 5] =
    ["RoleTemplate", "FunctionResource", "ClusterRole", "UserBinding", "ClusterRoleBinding"];

/// A level, a scope, a kind of cluster, a verb and a resource.
pub type Right = [String; 5];
/// A role's kind and name, a group, a project and a namespace.
pub type Seat = [String; 5];

#[derive(Clone, Default)]
pub struct Estate(pub BTreeMap<(&'static str, &'static str), Value>);

fn some(rng: &mut Rng, words: &[&str]) -> Vec<String> {
    let pick = |_| if rng.u8(0..6) == 0 { "*".into() } else { words[rng.usize(0..2)].to_owned() };
    BTreeSet::from_iter((0..2).map(pick)).into_iter().collect()
}

fn few(rng: &mut Rng, most: usize, mut make: impl FnMut(&mut Rng) -> Value) -> Value {
    (0..rng.usize(0..=most)).map(|_| make(rng)).collect()
}

fn rbac_rule(rng: &mut Rng) -> Value {
    json!({"apiGroups": [""], "resources": some(rng, &RESOURCES), "verbs": some(rng, &VERBS)})
}

fn selectors(rng: &mut Rng) -> Value {
    let operator = if rng.u8(0..5) == 0 { "NotIn" } else { "In" };
    json!([{"matchExpressions": [{"key": "team", "operator": operator, "values": [rng.choice(LABELS), rng.choice(LABELS)]}]}])
}

fn generate(rng: &mut Rng, kind: &str, name: &str) -> Value {
    let mut object;
    match kind {
        "RoleTemplate" => {
            object = role(name, "{}");
            object["metadata"]["labels"]["auth.cpaas.io/roletemplate.level"] =
                json!(rng.choice(["namespace", "namespace", "project"]));
            object["spec"]["customRules"] = few(rng, 1, rbac_rule);
            if rng.bool() {
                let reference = |rng: &mut Rng| json!({"functionResourceRef": rng.choice(["x", "y", "z", "x", "*"]), "verbs": some(rng, &VERBS)});
                object["spec"]["rules"] = few(rng, 3, reference);
            } else {
                object["spec"]["aggregationRules"] = few(
                    rng,
                    2,
                    |rng| json!({"scope": rng.choice(SCOPES), "clusterRoleSelectors": selectors(rng)}),
                );
            }
        }
        "FunctionResource" => {
            object = function(name, "", &[]);
            object["spec"]["rules"] = few(rng, 2, |rng| {
                let (scope, part) = if rng.bool() { ("cluster", "") } else { ("namespace", "common") };
                let cluster = rng.choice(["unlimit", "unlimit", "global", "business"]);
                json!({"resources": some(rng, &RESOURCES), "bindScope": scope, "bindNamespacePart": part, "bindCluster": cluster})
            });
        }
        "ClusterRole" => {
            object = cluster_role(name, &format!("{{team: {}}}", rng.choice(LABELS).unwrap()), "[]");
            if rng.u8(0..4) == 0 {
                object["aggregationRule"] = json!({"clusterRoleSelectors": selectors(rng)});
            } else {
                object["rules"] = few(rng, 2, rbac_rule);
            }
        }
        "UserBinding" => {
            let (role, group) = (rng.choice(NAMES), rng.choice(GROUPS));
            let (project, namespace) = (rng.choice(["p0", "p0", "p1", ""]), rng.choice(["n0", "n1", ""]));
            object = json!({"apiVersion": "auth.alauda.io/v1", "kind": kind, "metadata": {"name": name}});
            if rng.bool() {
                object["metadata"]["labels"] = json!({
                    "auth.cpaas.io/role.name": role, "auth.cpaas.io/group.name": group,
                    "cpaas.io/project": project, "cpaas.io/namespace": namespace,
                });
            } else {
                object["spec"] = json!({
                    "roleRef": role, "subjects": [{"kind": "Group", "name": group}],
                    "constraint": [{"project": project, "namespace": namespace}],
                });
            }
        }
        _ => object = cluster_role_binding(name, rng.choice(NAMES).unwrap(), &GROUPS[..rng.usize(0..=2)]),
    }
    object
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// The words of `all` that a list with wildcards stands for.
pub fn spelt_out(written: &Value, all: [&'static str; 3]) -> Vec<&'static str> {
    all.into_iter().filter(|word| list(written).any(|it| it == word || it == "*")).collect()
}

pub fn rights(level: &str, scope: &str, cluster: &str, verbs: &Value, resources: &Value) -> Vec<Right> {
    let clusters = CLUSTERS.into_iter().filter(|it| cluster == "unlimit" || cluster == *it);
    let all = iproduct!(clusters, spelt_out(verbs, VERBS), spelt_out(resources, RESOURCES));
    all.map(|(cluster, verb, resource)| [level, scope, cluster, verb, resource].map(String::from)).collect()
}

/// An empty project or namespace limits nothing.
pub fn seats([kind, role, group, project, namespace]: [&str; 5]) -> Vec<Seat> {
    let fits = |limit: &str, name: &str| limit.is_empty() || limit == name;
    let places = iproduct!(PROJECTS, NAMESPACES).filter(|it| fits(project, it.0) && fits(namespace, it.1));
    places.map(|(project, namespace)| [kind, role, group, project, namespace].map(String::from)).collect()
}

impl Estate {
    pub fn random(rng: &mut Rng) -> Self {
        let mut estate = Self::default();
        iproduct!(KINDS, NAMES).for_each(|key| estate.replace(rng, key));
        estate
    }

    /// Writes a new object under `key`, or deletes it.
    pub fn replace(&mut self, rng: &mut Rng, key: (&'static str, &'static str)) {
        self.0.remove(&key);
        self.0.extend((rng.u8(0..6) > 0).then(|| (key, generate(rng, key.0, key.1))));
    }

    fn all(&self, kind: &'static str) -> impl Iterator<Item = (&'static str, &Value)> {
        self.0.iter().filter(move |(key, _)| key.0 == kind).map(|(key, object)| (key.1, object))
    }

    /// The rules of the ClusterRoles that `selectors` match, with all that those aggregate.
    fn selected<'a>(&'a self, selectors: &Value, seen: &mut Vec<&'static str>) -> Vec<&'a Value> {
        let mut rules = Vec::new();
        for (term, (name, role)) in
            iproduct!(Vec::from_iter(list(selectors)), Vec::from_iter(self.all("ClusterRole")))
        {
            let term = &term["matchExpressions"][0];
            let is_listed = list(&term["values"]).any(|it| *it == role["metadata"]["labels"]["team"]);
            if is_listed == (term["operator"] == "In") && !seen.contains(&name) {
                seen.push(name);
                rules.extend(list(&role["rules"]));
                rules.extend(self.selected(&role["aggregationRule"]["clusterRoleSelectors"], seen));
            }
        }
        rules
    }

    pub fn level(&self, role: &str) -> &str {
        let role = self.all("RoleTemplate").find(|(name, _)| *name == role);
        role.map_or("", |(_, it)| {
            it["metadata"]["labels"]["auth.cpaas.io/roletemplate.level"].as_str().unwrap()
        })
    }

    /// What the RoleTemplate or ClusterRole `name` grants.
    pub fn granted(&self, kind: &'static str, name: &'static str) -> BTreeSet<Right> {
        let Some(role) = self.0.get(&(kind, name)) else { return BTreeSet::new() };
        let level = if kind == "ClusterRole" { "" } else { self.level(name) };
        let of_rule =
            |scope: &str, rule: &Value| rights(level, scope, "unlimit", &rule["verbs"], &rule["resources"]);
        let aggregated = self.selected(&role["aggregationRule"]["clusterRoleSelectors"], &mut Vec::new());
        let direct = list(&role["rules"]).chain(list(&role["spec"]["customRules"])).chain(aggregated);
        let mut granted = BTreeSet::from_iter(direct.flat_map(|rule| of_rule("", rule)));
        for aggregation in list(&role["spec"]["aggregationRules"]) {
            let rules = self.selected(&aggregation["clusterRoleSelectors"], &mut Vec::new());
            granted.extend(
                rules.into_iter().flat_map(|rule| of_rule(aggregation["scope"].as_str().unwrap(), rule)),
            );
        }
        for reference in list(&role["spec"]["rules"]) {
            let wanted = &reference["functionResourceRef"];
            let functions = self.all("FunctionResource").filter(|(name, _)| wanted == name || wanted == "*");
            for rule in functions.flat_map(|(_, function)| list(&function["spec"]["rules"])) {
                let scope = if rule["bindScope"] == "cluster" { "cluster" } else { "business-ns" };
                let cluster = rule["bindCluster"].as_str().unwrap();
                granted.extend(rights(level, scope, cluster, &reference["verbs"], &rule["resources"]));
            }
        }
        granted
    }

    /// Who holds which role where.
    pub fn seats(&self) -> BTreeSet<Seat> {
        let mut all = BTreeSet::new();
        for (_, binding) in self.all("UserBinding") {
            let (labels, spec) = (&binding["metadata"]["labels"], &binding["spec"]);
            let either =
                |label: &str, field: &Value| labels[label].as_str().or(field.as_str()).unwrap().to_owned();
            let role = either("auth.cpaas.io/role.name", &spec["roleRef"]);
            let group = either("auth.cpaas.io/group.name", &spec["subjects"][0]["name"]);
            let project = either("cpaas.io/project", &spec["constraint"][0]["project"]);
            let namespace = either("cpaas.io/namespace", &spec["constraint"][0]["namespace"]);
            let namespace = if self.level(&role) == "project" { "" } else { &namespace };
            all.extend(seats(["RoleTemplate", &role, &group, &project, namespace]));
        }
        for (_, binding) in self.all("ClusterRoleBinding") {
            for subject in list(&binding["subjects"]) {
                let [role, group] = [&binding["roleRef"], subject].map(|it| it["name"].as_str().unwrap());
                all.extend(seats(["ClusterRole", role, group, "", ""]));
            }
        }
        all
    }
}
