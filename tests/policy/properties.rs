//! Random policies, compared with brute force over a small universe.

use fastrand::Rng;
use itertools::iproduct;
use rolegate::budget::Budget;
use rolegate::model::{Content, Document, FieldPath, MetricSource, Moment, Object, Policy, Principal};
use rolegate::pattern::{Regex, Solver};
use rolegate::rules::Action;
use rolegate::visibility::{
    Attribute, Deciders, Dormancy, ResourceType, Selection, Shown, Topic, compared_as,
};
use serde_json::{Value, json};
use wildmatch::WildMatch;

use super::fixtures::*;
use crate::engine::world::{denying, lines, policy};
use crate::support::yaml;

const CLUSTERS: [&str; 4] = ["dev-1", "dev-eu-1", "prod-eu", "prod-us"];
const TYPES: [&str; 6] = ["nodes", "namespaces", "pods", "events", "operators", "disk"];
/// Each has a namespace, a name, a value for the label `team`, and a value for the field `size`.
const RESOURCES: [[&str; 4]; 4] = [
    ["web", "web", "a", "5"],
    ["kube-system", "kube-system", "b", "2000000"],
    ["web", "db", "b", "2000000"],
    ["db", "web", "a", "5"],
];

const SELECTORS: [&str; 9] = [
    "{matchPattern: '.*'}",
    "{matchPattern: '^dev-'}",
    "{matchPattern: '^dev-eu-'}",
    "{matchPattern: '^prod-'}",
    "{matchNames: [prod-eu]}",
    "{matchNames: [prod-eu, dev-1]}",
    "{matchNames: [prod-us]}",
    "{matchNames: ['prod-*']}",
    "{matchLabels: {env: prod}}",
];
const FILTERS: [&str; 13] = [
    "{names: {allowed: [web]}}",
    "{names: {allowed: ['w*', db]}}",
    "{names: {denied: ['kube-*']}}",
    "{names: {denied: ['kube-.*']}}",
    "{names: {allowed: ['web|*']}}",
    "{namespaces: {allowed: [web]}}",
    "{namespaces: {denied: ['^kube-']}, names: {denied: [db]}}",
    "{labels: {team: a}}",
    "{fields: {size: {denied: ['2000000']}}}",
    "{fields: {size: {denied: ['2e+06']}}}",
    "{fields: {size: {denied: ['20*']}}}",
    "{fields: {size: {allowed: ['5']}}}",
    "{}",
];

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn random_entry(rng: &mut Rng) -> Value {
    let type_name = if rng.bool() { "disk" } else { pick(rng, &TYPES) };
    match rng.usize(..4) {
        0 => json!({"type": type_name}),
        1 => json!({"type": type_name, "visibility": "none"}),
        _ => json!({"type": type_name, "visibility": "filtered", "filters": yaml(pick(rng, &FILTERS))}),
    }
}

fn random_rule(rng: &mut Rng) -> Value {
    let entries = Value::from_iter((0..rng.usize(..3)).map(|_| random_entry(rng)));
    json!({"selector": yaml(pick(rng, &SELECTORS)), "permissions": {"view": rng.usize(..20) > 0}, "resources": entries})
}

fn random_policy(rng: &mut Rng) -> Value {
    let mut object = policy("identity: {subjects: {groups: [a, b]}}");
    let rules = Value::from_iter((0..rng.usize(1..4)).map(|_| random_rule(rng)));
    object["spec"]["scope"]["clusters"] =
        json!({"default": pick(rng, &["none", "none", "allow"]), "rules": rules});
    object
}

fn decoded<S: Content>(object: &Value) -> Object<S> {
    Document::parse(&object.to_string()).decode()
}

/// One resource of one type on one cluster, seen by one group at one time.
#[derive(Clone, Copy, Debug)]
struct Look {
    group: &'static str,
    time: &'static str,
    cluster: &'static str,
    type_name: &'static str,
    resource: [&'static str; 4],
}

/// The part of a policy through which ClusterPulse shows the resource, if it does.
fn enforced(
    policies: &[&Policy],
    source: &MetricSource,
    look: Look,
    solver: &Solver<'_>,
) -> Option<FieldPath> {
    let applies = |policy: &&&Policy| {
        Dormancy::of(&policy.spec, Moment::parse(look.time).unwrap()).is_none()
            && policy.spec.principals().any(|it| it == Principal::Group(look.group.into()))
    };
    let selections = Vec::from_iter(
        policies.iter().filter(applies).map(|it| Selection::of(it, look.cluster, solver).unwrap()),
    );
    let topic = Topic::of_type(look.type_name);
    let resource_type = match topic {
        Topic::BuiltIn(built_in) => ResourceType::BuiltIn(built_in),
        _ => ResourceType::Custom(Some(&source.spec)),
    };
    let [namespace, name, label, size] = look.resource;
    let shows = |shown| match shown {
        Shown::Through(entry) => resource_type.conditions(entry).all(|condition| {
            let value = match condition.attribute {
                Attribute::Namespace => namespace.into(),
                Attribute::Name => name.into(),
                Attribute::Label(_) => label.into(),
                Attribute::Field(_) => compared_as(source.spec.field_type("size").unwrap(), size).unwrap(),
            };
            solver.contains(&condition.passing(solver).unwrap().unwrap(), &value).unwrap()
        }),
        _ => shown == Shown::Everything,
    };
    Deciders::among(selections.iter(), topic)
        .topic
        .into_iter()
        .find(|claim| shows(claim.shown()))
        .map(|claim| claim.path())
}

/// Whether an Allow that stands alone shows the resource, written from ClusterPulse's guide without the evaluator.
fn promised(policy: &Value, look: Look) -> bool {
    let items = |list: &Value| list.as_array().cloned().unwrap_or_default();
    let fits = |list: &Value, value: &str| {
        items(list).iter().any(|it| WildMatch::new(it.as_str().unwrap()).matches(value))
    };
    let selects = |rule: &Value| {
        let selector = &rule["selector"];
        fits(&selector["matchNames"], look.cluster)
            || selector["matchPattern"]
                .as_str()
                .is_some_and(|it| Regex::parse(it).unwrap().is_match(look.cluster))
            || selector["matchLabels"]["env"].as_str().is_some_and(|env| look.cluster.starts_with(env))
    };
    let clusters = &policy["spec"]["scope"]["clusters"];
    let rules = Vec::from_iter(items(&clusters["rules"]).into_iter().filter(selects));
    let is_built_in = look.type_name != "disk";
    let Some(first) = rules.first() else { return is_built_in && clusters["default"] == "allow" };
    if first["permissions"]["view"] == false {
        return false;
    }
    let mut entries =
        rules[..if is_built_in { 1 } else { rules.len() }].iter().flat_map(|rule| items(&rule["resources"]));
    let Some(entry) = entries.find(|entry| entry["type"] == look.type_name) else { return is_built_in };
    let passes = |lists: &Value, value| {
        !fits(&lists["denied"], value) && (lists["allowed"].is_null() || fits(&lists["allowed"], value))
    };
    let ([namespace, name, label, size], filters) = (look.resource, &entry["filters"]);
    // An author may write a number in any form.
    let sizes = yaml(&filters["fields"]["size"].to_string().replace("2e+06", "2000000"));
    entry["visibility"] != "none"
        && passes(&filters["namespaces"], namespace)
        && passes(&filters["names"], name)
        && passes(&sizes, size)
        && filters["labels"]["team"].as_str().is_none_or(|wanted| wanted == label)
}

fn looks(groups: &'static [&str], times: &'static [&str]) -> impl Iterator<Item = Look> {
    iproduct!(groups, times, CLUSTERS, TYPES, RESOURCES)
        .map(|(group, time, cluster, type_name, resource)| Look { group, time, cluster, type_name, resource })
}

#[test]
fn a_policy_without_findings_shows_no_more_than_the_guide_promises() {
    let (world, source, mut rng) = (world(), decoded(&disks()), Rng::with_seed(11));
    let (mut clean, mut caught) = (0, 0);
    for _ in 0..400 {
        let (object, budget) = (random_policy(&mut rng), Budget::of(u64::MAX));
        let (policy, solver) = (decoded(&object), Solver::new(&budget));
        let leak = looks(&["a"], &["2028-01-01T00:00:00Z"]).find(|look| {
            enforced(&[&policy], &source, *look, &solver).is_some() && !promised(&object, *look)
        });
        if world.create(&object).findings.is_empty() {
            assert!(leak.is_none(), "{leak:?} leaks through {}", object["spec"]);
            clean += 1;
        } else {
            caught += usize::from(leak.is_some());
        }
    }
    assert!(clean >= 50 && caught >= 50, "{clean} policies were clean, and {caught} leaked");
}

fn rules_of(policy: &mut Value) -> &mut Vec<Value> {
    policy["spec"]["scope"]["clusters"]["rules"].as_array_mut().unwrap()
}

/// Changes that can only take access away.
const REVOCATIONS: [&str; 4] = [
    "identity: {subjects: {groups: [a]}}",
    "identity: {priority: 10}",
    "access: {enabled: false}",
    "lifecycle: {validity: {notAfter: '2029-01-01T00:00:00Z'}}",
];
const EXTENSIONS: [&str; 4] = [
    "identity: {subjects: {groups: [a, b, c]}}",
    "identity: {priority: 300}",
    "access: {enabled: true}",
    "lifecycle: null",
];

fn edited(mut policy: Value, rng: &mut Rng) -> Value {
    let rules = rules_of(&mut policy);
    let at = rng.usize(..rules.len());
    match rng.usize(..7) {
        0 => rules[at]["selector"] = yaml(pick(rng, &SELECTORS)),
        1 if rules.len() > 1 => drop(rules.remove(at)),
        2 => rules.swap(0, at),
        3 => rules.insert(at, random_rule(rng)),
        4 => rules[at]["resources"] = json!([random_entry(rng)]),
        5 => return with(policy, pick(rng, &REVOCATIONS)),
        _ => return with(policy, pick(rng, &EXTENSIONS)),
    }
    policy
}

#[test]
fn no_admitted_update_shows_through_a_fault_what_the_stored_policy_did_not() {
    let (world, source, mut rng) = (world(), decoded(&disks()), Rng::with_seed(9));
    // Only a policy with a raised priority gets past this Deny.
    let guard =
        decoded(&denying(with(with_rules(".*"), "identity: {priority: 200, subjects: {groups: [b]}}")));
    // The rule or entry of each fault that would deny a new policy.
    let faulty_places = |object: &Value| {
        let denials = world.create(object).findings.into_iter().filter(|it| it.action == Action::Deny);
        Vec::from_iter(denials.map(|it| Vec::from_iter(it.path.positions().take(2))))
    };
    let (mut tolerated, mut refused, mut removed) = (0, 0, 0);
    for _ in 0..600 {
        let mut old = random_policy(&mut rng);
        if rng.bool() {
            old = with(old, pick(&mut rng, &REVOCATIONS));
        }
        let old_places = faulty_places(&old);
        if old_places.is_empty() {
            continue;
        }
        let is_admitted =
            |new: &Value| world.update(&old, new).findings.iter().all(|it| it.action != Action::Deny);
        let assert_admitted = |new: &Value| {
            assert!(
                is_admitted(new),
                "{} to {}\n{}",
                old["spec"],
                new["spec"],
                lines(&world.update(&old, new))
            )
        };
        assert_admitted(&with(old.clone(), pick(&mut rng, &REVOCATIONS)));
        let mut shorter = old.clone();
        rules_of(&mut shorter).pop();
        assert_admitted(&shorter);
        for place in old_places.iter().filter(|place| place.len() == 2) {
            let mut fixed = old.clone();
            let rule = &mut rules_of(&mut fixed)[place[0]];
            let has_view = rule["permissions"]["view"] == true;
            let entry = rule["resources"].as_array_mut().unwrap().remove(place[1]);
            // Otherwise the removal may show more through another fault, and that must be refused.
            if has_view && !fixed.to_string().contains(&format!(r#""type":{}"#, entry["type"])) {
                assert_admitted(&fixed);
                removed += 1;
            }
        }

        let new = edited(old.clone(), &mut rng);
        let places = faulty_places(&new);
        if !is_admitted(&new) {
            refused += 1;
        } else if !places.is_empty() {
            tolerated += 1;
            let budget = Budget::of(u64::MAX);
            let (before, after, solver) = (decoded(&old), decoded(&new), Solver::new(&budget));
            for look in looks(&["a", "b", "c"], &["2028-01-01T00:00:00Z", "2030-01-01T00:00:00Z"]) {
                let Some(path) = enforced(&[&after, &guard], &source, look, &solver) else { continue };
                let through = Vec::from_iter(path.positions());
                let is_gain = places.iter().any(|place| through.starts_with(place))
                    && enforced(&[&before, &guard], &source, look, &solver).is_none();
                assert!(!is_gain, "{look:?} is gained from {} to {}", old["spec"], new["spec"]);
            }
        }
    }
    assert!(
        tolerated >= 50 && refused >= 50 && removed >= 50,
        "{tolerated} tolerated, {refused} refused, {removed} removed"
    );
}
