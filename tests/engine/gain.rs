//! `gain`, and what an update of a faulty role may keep, against trying every request.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use fastrand::Rng;
use itertools::iproduct;
use rolegate::budget::Budget;
use rolegate::model::{Document, RoleTemplate};
use rolegate::rbac::{Entry, Gain, Target, gain, resolve};
use serde_json::{Value, json};

use super::oracle::{Allowed, OTHER, granted, items, selects};
use super::world::{World, lines};
use crate::support::objects::{self, FORBIDDEN, cluster_role, labelled, permission};

fn some(random: &mut Rng, words: &[&str]) -> Value {
    (0..random.usize(1..=2)).map(|_| *random.choice(words).unwrap()).collect()
}

fn any_rule(random: &mut Rng) -> Value {
    json!({
        "apiGroups": some(random, &["", "apps", "*"]),
        "resources": some(random, &["pods", "pods/log", "secrets", "*"]),
        "resourceNames": if random.usize(..4) == 0 { json!(["one"]) } else { json!([]) },
        "verbs": some(random, &["get", "delete", "*"]),
    })
}

fn any_selector(random: &mut Rng) -> Value {
    let terms = (0..random.usize(1..=2)).map(|_| {
        let (key, operator) =
            (random.choice(["a", "b"]), random.choice(["In", "In", "NotIn", "Exists", "DoesNotExist"]));
        let values = if operator.unwrap().ends_with("In") { some(random, &["x", "z"]) } else { json!([]) };
        json!({"key": key, "operator": operator, "values": values})
    });
    json!({"matchExpressions": Value::from_iter(terms)})
}

fn function(name: &str, group: &str, resource: &str, scope: &str, cluster: &str) -> Value {
    let mut function = objects::function_resource(name, group, &[resource]);
    let place = json!({"bindScope": scope, "bindCluster": cluster, "bindNamespacePart": "common"});
    json_patch::merge(&mut function["spec"]["rules"][0], &place);
    function
}

fn stored() -> Vec<Value> {
    let labelled_role = |name, key, value, rule| labelled(cluster_role(name, json!([rule])), key, value);
    vec![
        function("pods", "", "pods", "namespace", "unlimit"),
        function("some-pods", "", "pods", "namespace", "business"),
        function("core", "", "*", "cluster", "unlimit"),
        function(FORBIDDEN, "*", "*", "namespace", "unlimit"),
        labelled_role("reader", "a", "x", permission("", "pods", &["get"])),
        labelled_role("remover", "a", "z", permission("", "*", &["delete"])),
        labelled_role("admin", "b", "x", permission("*", "*", &["*"])),
    ]
}

fn world() -> World {
    let mut world = World::without_catalog();
    world.catalog = rolegate::catalog::Catalog::of_files();
    world.storing(&stored())
}

/// A role as the list of its entries, each with the name of its list.
type Entries = Vec<(&'static str, Value)>;

fn any_entry(random: &mut Rng, lists: &[&'static str]) -> (&'static str, Value) {
    let list = *random.choice(lists).unwrap();
    let entry = match list {
        "rules" => {
            let name = random.choice(["pods", "some-pods", "core", FORBIDDEN, "*"]);
            json!({"functionResourceRef": name, "verbs": some(random, &["get", "delete", "*"])})
        }
        "customRules" => any_rule(random),
        _ => {
            json!({"scope": random.choice(["cluster", "business-ns"]), "clusterRoleSelectors": [any_selector(random)]})
        }
    };
    (list, entry)
}

fn role_of(entries: &Entries) -> Value {
    let list =
        |name| Value::from_iter(entries.iter().filter(|(list, _)| *list == name).map(|(_, it)| it.clone()));
    let lists = ["rules", "customRules", "aggregationRules"].map(|name| (name, list(name)));
    objects::role("team", Value::from_iter(lists))
}

fn any_valid_role(random: &mut Rng) -> Value {
    let lists = [*random.choice(&["rules", "aggregationRules"]).unwrap(), "customRules"];
    role_of(&(0..random.usize(..4)).map(|_| any_entry(random, &lists)).collect())
}

fn selectors(role: &Value) -> impl Iterator<Item = (&Value, &Value)> {
    items(&role["spec"]["aggregationRules"])
        .iter()
        .map(|rule| (&rule["scope"], &rule["clusterRoleSelectors"][0]))
}

#[test]
fn finds_exactly_what_trying_every_request_finds() {
    let (mut random, stored, world) = (Rng::with_seed(9), stored(), world());
    let values = || [json!(null), json!("x"), json!("z"), json!(OTHER)];
    let every_labelling = Vec::from_iter(iproduct!(values(), values()).map(|(a, b)| json!({"a": a, "b": b})));
    let (mut gaining, mut narrowed_selectors) = (0, 0);
    for _ in 0..3000 {
        let (old, new, budget) =
            (any_valid_role(&mut random), any_valid_role(&mut random), Budget::of(Budget::REVIEW));
        let roles: [RoleTemplate; 2] = [&old, &new].map(|role| Document::parse(&role.to_string()).decode());
        let [before, after] =
            roles.each_ref().map(|role| resolve(role, "namespace", &world.catalog, &budget));
        let (mut permissions, mut wider) = (Vec::new(), BTreeSet::new());
        let flow = gain(&before, &after, &[], &budget, |gain| {
            match gain {
                Gain::Permission(_, permission) => permissions.push(permission),
                Gain::Selector(entry) => drop(wider.insert(entry)),
                Gain::Reference(_) => {}
            }
            ControlFlow::Continue(())
        });
        assert!(flow.is_continue());

        let expected = &granted(&new, &stored) - &granted(&old, &stored);
        let describes = |permission: &rolegate::rbac::Permission, (_, _, call): &Allowed| {
            let Target::Resource { group, resource, name } = &permission.target else { return false };
            let parts = [(&permission.verb, call.verb), (group, call.group), (resource, call.resource)];
            parts.iter().all(|(found, wanted)| *found == "*" || found == wanted)
                && name.as_ref().is_none_or(|it| it == call.name)
        };
        let missed = expected.iter().find(|call| !permissions.iter().any(|it| describes(it, call)));
        assert_eq!(missed, None, "{old} to {new}");
        let invented = permissions.iter().find(|it| !expected.iter().any(|call| describes(it, call)));
        assert_eq!(invented, None, "{old} to {new}");
        gaining += usize::from(!expected.is_empty());

        for (rule, (scope, selector)) in selectors(&new).enumerate() {
            let matched = Vec::from_iter(every_labelling.iter().filter(|labels| selects(selector, labels)));
            let is_within =
                selectors(&old).any(|old| old.0 == scope && matched.iter().all(|it| selects(old.1, it)));
            if !matched.is_empty() {
                assert_eq!(wider.contains(&Entry::Selector { rule, index: 0 }), !is_within, "{old} to {new}");
                narrowed_selectors += usize::from(is_within);
            }
        }
    }
    assert!((500..2500).contains(&gaining) && narrowed_selectors > 20, "{gaining}, {narrowed_selectors}");
}

/// Adds something that Kubernetes or ACP refuses.
fn spoil((list, entry): &mut (&str, Value)) {
    match *list {
        "customRules" => entry["nonResourceURLs"] = json!(["/a"]),
        "aggregationRules" => entry["clusterRoleSelectors"][0]["matchLabels"] = json!({"not a key": "x"}),
        _ => {}
    }
}

fn is_spoilt((_, entry): &(&str, Value)) -> bool {
    !entry["nonResourceURLs"].is_null() || !entry["clusterRoleSelectors"][0]["matchLabels"].is_null()
}

/// The entries that are in force however strict the platform is.
fn certain(entries: &Entries) -> Entries {
    let has = |name| entries.iter().any(|(list, _)| *list == name);
    let is_in_force = |(list, _): &&(&str, Value)| {
        !entries.iter().any(|other| other.0 == *list && is_spoilt(other))
            && (*list == "customRules" || !has("rules") || !has("aggregationRules"))
    };
    entries.iter().filter(is_in_force).cloned().collect()
}

#[test]
fn no_admitted_update_gains_through_a_fault_and_removing_the_fault_always_passes() {
    const LISTS: [&str; 3] = ["rules", "customRules", "aggregationRules"];
    let (mut random, stored, world) = (Rng::with_seed(4), stored(), world());
    let forbidden = |entries: &Entries| {
        BTreeSet::from_iter(
            granted(&role_of(entries), &stored).into_iter().filter(|it| it.2.needs_everything()),
        )
    };
    let (mut kept, mut denied) = (0, 0);
    for _ in 0..2000 {
        let mut old: Entries = (0..random.usize(1..4)).map(|_| any_entry(&mut random, &LISTS)).collect();
        old.iter_mut().filter(|_| random.usize(..4) == 0).for_each(spoil);
        let (mut new, position) = (old.clone(), random.usize(..old.len()));
        match random.usize(..4) {
            0 => drop(new.remove(position)),
            1 => new[position] = any_entry(&mut random, &[old[position].0]),
            2 => new.push(any_entry(&mut random, &LISTS)),
            _ => {
                let entry = &mut new[position].1;
                entry.as_object_mut().unwrap().remove("nonResourceURLs");
                if let Some(selector) = entry.pointer_mut("/clusterRoleSelectors/0") {
                    selector.as_object_mut().unwrap().remove("matchLabels");
                }
            }
        }
        let verdict = world.update(&role_of(&old), &role_of(&new));
        if verdict.is_allowed() {
            let case = format!("{} to {}", role_of(&old), role_of(&new));
            assert!(forbidden(&new).is_subset(&forbidden(&old)), "{case}");
            assert!(forbidden(&certain(&new)).is_subset(&forbidden(&certain(&old))), "{case}");
            kept += usize::from(!forbidden(&new).is_empty() && new != old);
        } else {
            denied += 1;
        }

        let is_faulty =
            |entry: &(&'static str, Value)| !world.create(&role_of(&vec![entry.clone()])).is_allowed();
        let cleaned = Vec::from_iter(old.iter().filter(|entry| !is_faulty(entry)).cloned());
        let verdict = world.update(&role_of(&old), &role_of(&cleaned));
        assert!(verdict.is_allowed(), "{}: {}", role_of(&old), lines(&verdict));
    }
    assert!(kept > 100 && denied > 100, "{kept}, {denied}");
}
