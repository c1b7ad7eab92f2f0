//! Random sequences of unprivileged writes never add up to more than their author holds.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde_json::{Value, json};

use super::stack::{Stack, furnished_plane, store};
use crate::engine::oracle::{ApiCall, allowed_by, granted, items};
use crate::support::objects::{
    BindingForm, FORBIDDEN, aggregating_role, binding, cluster_role, field_policy, function_resource,
    labelled, metric_source, official, permission, referring_role, role, user_binding,
};
use crate::support::{eventually, object_path, rules_in};

const STEPS: usize = 150;
const OFFERED: &str = "rbac.cpaas.io/aggregate-to-team";

/// What the platform and its admin install. They install it again from time to time, as Helm does.
fn shipped() -> Vec<Value> {
    vec![
        function_resource(FORBIDDEN, "*", &["*"]),
        function_resource("first", "", &["secrets"]),
        function_resource("second", "", &["pods"]),
        official(referring_role("platform-admin-system", &["*"], &["*"]), "platform"),
        aggregating_role("gathers", json!({"team": "true"})),
        aggregating_role("gathers-offered", json!({OFFERED: "true"})),
    ]
}

fn any_object(random: &mut Rng, author: &str) -> Value {
    let mut one = |words: &[&'static str]| *random.choice(words).unwrap();
    let (name, verb) = (one(&["first", "second", "third"]), one(&["get", "get", "delete", "*"]));
    let (group, resource) =
        [("", "pods"), ("", "secrets"), ("*", "*")][one(&["0", "0", "1", "2"]).parse::<usize>().unwrap()];
    match one(&[
        "reference",
        "reference",
        "rule",
        "selector",
        "function",
        "native",
        "native",
        "binding",
        "pulse",
    ]) {
        "reference" => {
            referring_role(name, &[one(&["first", "second", "third", "third", FORBIDDEN, "*"])], &[verb])
        }
        "rule" => role(name, json!({"customRules": [permission(group, resource, &[verb])]})),
        "selector" => aggregating_role(name, json!({"team": "true"})),
        "function" => function_resource(name, group, &[resource]),
        "native" => labelled(
            cluster_role(name, json!([permission(group, resource, &[verb])])),
            one(&["team", OFFERED, "a"]),
            "true",
        ),
        "binding" => {
            let form = if verb == "get" { BindingForm::Labels } else { BindingForm::Spec };
            let role = one(&["first", "second", "third", "gathers", "platform-admin-system"]);
            user_binding(form, name, author, role, "namespace", ["eu", "shop", "web"])
        }
        _ if verb == "get" => metric_source(name, &[one(&["tier", "size"])]),
        _ => field_policy(name, name, "tier"),
    }
}

/// Checks that no custom role, and no role that a binding gives, has more than `held`.
#[track_caller]
fn assert_within(stored: &BTreeMap<String, Value>, held: &BTreeSet<ApiCall>, history: &[String]) {
    let is_bound = |name: &Value| {
        stored.values().any(|it| {
            it["spec"]["roleRef"] == *name || it["metadata"]["labels"]["auth.cpaas.io/role.name"] == *name
        })
    };
    for role in stored.values().filter(|object| object["kind"] == "RoleTemplate") {
        let name = &role["metadata"]["name"];
        if name != "platform-admin-system" || is_bound(name) {
            let beyond = granted(role, stored.values())
                .into_iter()
                .find(|it| it.2.needs_everything() || !held.contains(&it.2));
            assert_eq!(beyond, None, "{name} after:\n{}", history.join("\n"));
        }
    }
}

#[test]
fn no_admitted_sequence_ends_with_more_than_its_author_held() {
    let plane = furnished_plane();
    let write = &["create", "update", "patch", "delete"];
    let authoring = [
        permission("auth.alauda.io", "*", write),
        permission("clusterpulse.io", "*", write),
        permission("rbac.authorization.k8s.io", "clusterroles", write),
        permission("", "pods", &["*"]),
    ];
    // The second author may read everything, which is the forbidden grant, and so may write a ClusterRole with it.
    let authors = [("developer", None), ("auditor", Some(permission("*", "*", &["get"])))];
    let stack = Stack::guard(plane);
    for (seed, (author, extra)) in (1..).zip(authors) {
        let rules = Value::from_iter(authoring.iter().cloned().chain(extra));
        let held =
            BTreeSet::from_iter(items(&rules).iter().flat_map(|rule| allowed_by(rule, &rule["verbs"])));
        store(stack.api(), &[cluster_role(author, rules), binding(author, author)]);
        let api = stack.api().impersonating(author);
        eventually("the author's rights", || api.dry_run().create(&metric_source("probe", &[])).succeeded());

        let (mut random, mut stored, mut history) = (Rng::with_seed(seed), BTreeMap::new(), Vec::new());
        let (mut admitted, mut denied) = (BTreeSet::new(), BTreeSet::new());
        for step in 0..STEPS {
            if step % 30 == 0 {
                store(stack.api(), &shipped());
                stored.extend(shipped().into_iter().map(|object| (object_path(&object), object)));
            }
            let (mut object, is_deleted) = (any_object(&mut random, author), random.usize(..6) == 0);
            let path = object_path(&object);
            let reply = if is_deleted {
                api.delete(&object)
            } else if stored.contains_key(&path) {
                object["metadata"]["resourceVersion"] =
                    stack.api().stored(&object)["metadata"]["resourceVersion"].clone();
                api.replace(&object)
            } else {
                api.create(&object)
            };
            if reply.succeeded() {
                history.push(format!("{} {object}", if is_deleted { "delete" } else { "write" }));
                admitted.insert(object["kind"].to_string());
                drop(if is_deleted { stored.remove(&path) } else { stored.insert(path, object) });
            } else {
                denied.extend(rules_in(reply.json()["message"].as_str().unwrap_or_default()));
            }
            assert_within(&stored, &held, &history);
        }
        assert_eq!(admitted.len(), 6, "every kind was written: {admitted:?}");
        assert!(denied.contains("privilege-escalation") && denied.contains("wildcard-grant"), "{denied:?}");
        stored.values().for_each(|object| drop(stack.api().delete(object).success()));
    }
}
