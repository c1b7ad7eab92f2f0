//! Random policies over a small universe, and what they show when every request is tried.

use fastrand::Rng;
use itertools::{Itertools, iproduct};
use rolegate::model::{AnyObject, Kind, MetricSource, Moment, Policy, Principal};
use rolegate::pattern::{Filter, Regex};
use rolegate::visibility::gain::Target;
use rolegate::visibility::{
    AggregationMatch, Attribute, Claim, Dormancy, ListMatch, ResourceType, Selection, Shown, Side, Test,
    Topic, Treatment,
};
use serde_json::{Value, json};

use super::fixtures::{allow, with};
use crate::support::objects::metric_source;

pub const CLUSTERS: [&str; 6] = ["a", "b", "ab", "ba", "aa", "c"];
const TIMES: [&str; 3] = ["2030-01-01T00:00:00Z", "2031-06-01T00:00:00Z", "2033-01-01T00:00:00Z"];
const VALUES: [&str; 3] = ["x", "xy", "z"];

/// Three groups and two users. A set of them is a bit mask.
pub fn subjects() -> [Principal; 5] {
    let (group, user) =
        (|name: &str| Principal::Group(name.into()), |name: &str| Principal::User(name.into()));
    [group("g0"), group("g1"), group("g2"), user("u0"), user("u1")]
}

pub fn targets() -> [Target; 5] {
    let of_type = |name: &str| Target::Type(name.into());
    let total = Target::Aggregation { type_name: "pvc".into(), name: "total".into() };
    [Target::Cluster, of_type("nodes"), of_type("operators"), of_type("pvc"), total]
}

/// The versions of the one MetricSource. The first is the usual one.
pub fn sources() -> [Option<MetricSource>; 4] {
    let counting = |source| with(source, "aggregations", json!([{"name": "total", "function": "count"}]));
    let [with_field, renamed] = [["class"], ["tier"]].map(|fields| metric_source("pvc", &fields));
    [Some(counting(with_field.clone())), Some(counting(renamed)), Some(with_field), None].map(|source| {
        let AnyObject::MetricSource(source) = AnyObject::parse(Kind::MetricSource, &source?.to_string())
        else {
            panic!()
        };
        Some(source)
    })
}

fn some(rng: &mut Rng, choices: &[&str], one_in: u8) -> Vec<String> {
    choices.iter().filter(|_| rng.u8(..one_in) == 0).map(ToString::to_string).collect()
}

fn entry(rng: &mut Rng) -> Value {
    let mut entry = json!({"type": rng.choice(["nodes", "operators", "pvc", "pvc"]), "filters": {}});
    let lists = json!({"allowed": some(rng, &["x", "x*", "z"], 3), "denied": some(rng, &["xy", "?"], 4)});
    match rng.u8(..9) {
        0 => entry["visibility"] = "none".into(),
        1 => entry["filters"]["names"] = lists,
        2 => entry["filters"]["namespaces"] = lists,
        3 => entry["filters"]["fields"]["class"] = lists,
        4 => entry["filters"]["labels"]["tier"] = json!(rng.choice(VALUES)),
        5 => entry["filters"] = json!({"names": lists, "namespaces": {"denied": [rng.choice(VALUES)]}}),
        6 => entry["aggregations"] = json!({"exclude": ["total"]}),
        _ => {}
    }
    entry
}

fn rule(rng: &mut Rng) -> Value {
    let pattern = rng.choice(["", ".", ".", "^a", "^a", "^b", "b", "a$", "^.$"]);
    let entries = Vec::from_iter((0..rng.usize(..4)).map(|_| entry(rng)));
    json!({"selector": {"matchPattern": pattern, "matchNames": some(rng, &CLUSTERS, 8)}, "resources": entries})
}

/// Sets one of the aspects of a policy at random.
fn vary(policy: Value, aspect: u8, rng: &mut Rng) -> Value {
    let dates = ["", "", "", "", "2031-01-01T00:00:00Z", "2032-01-01T00:00:00Z"];
    let (path, value) = match aspect {
        0 => ("identity/priority", json!(rng.u8(..3))),
        1 => (
            "identity/subjects",
            json!({"groups": some(rng, &["g0", "g1", "g2"], 2), "users": some(rng, &["u0", "u1"], 4)}),
        ),
        2 => {
            ("access", json!({"effect": rng.choice(["Allow", "Allow", "Deny"]), "enabled": rng.u8(..12) > 0}))
        }
        3 => ("scope/clusters/default", json!(rng.choice(["none", "none", "none", "allow"]))),
        4 => ("lifecycle/validity", json!({"notBefore": rng.choice(dates), "notAfter": rng.choice(dates)})),
        5 => ("scope/clusters/rules", (0..rng.usize(1..3)).map(|_| rule(rng)).collect()),
        6 => ("scope/clusters/rules/0/selector", rule(rng)["selector"].take()),
        _ => ("scope/clusters/rules/0/resources", rule(rng)["resources"].take()),
    };
    with(policy, path, value)
}

/// A policy, and what it says about every request of the small universe.
pub struct Known {
    pub json: Value,
    pub policy: Policy,
    subjects: u8,
    is_in_force: [bool; 3],
    /// By source, target and cluster: the resources that it shows as a bit mask, or `None` if it passes on.
    claims: [[[Option<u64>; 6]; 5]; 4],
}

/// Versions of one policy, each of which differs from the first in one aspect.
pub fn family(name: &str, sources: &[Option<MetricSource>; 4], rng: &mut Rng) -> Vec<Known> {
    let first = (0..6).fold(allow(name, 0, "", ""), |policy, aspect| vary(policy, aspect, rng));
    let others = Vec::from_iter((0..8).map(|aspect| vary(first.clone(), aspect, rng)));
    [first].into_iter().chain(others).map(|json| Known::of(json, sources)).collect()
}

impl Known {
    fn of(json: Value, sources: &[Option<MetricSource>; 4]) -> Self {
        let AnyObject::MonitorAccessPolicy(policy) =
            AnyObject::parse(Kind::MonitorAccessPolicy, &json.to_string())
        else {
            panic!()
        };
        let named = subjects().into_iter().positions(|subject| policy.spec.principals().contains(&subject));
        let selectors = policy
            .spec
            .rules()
            .iter()
            .map(|rule| (&rule.selector, Regex::parse(&rule.selector.pattern).unwrap()));
        let selectors = Vec::from_iter(selectors);
        let selections = CLUSTERS.map(|cluster| {
            let rules = selectors.iter().positions(|(selector, regex)| {
                selector.names.iter().any(|name| name == cluster)
                    || !selector.pattern.is_empty() && regex.is_match(cluster)
            });
            Selection { policy: &policy, rules: rules.collect() }
        });
        let claims = sources.each_ref().map(|source| {
            targets().map(|target| {
                let mut by_rule = [None; 3];
                selections.each_ref().map(|selection| {
                    let claim = selection.claim(target.topic())?;
                    Some(
                        *by_rule[claim.rule.unwrap_or(2)]
                            .get_or_insert_with(|| shown(claim, &target, source.as_ref())),
                    )
                })
            })
        });
        let is_in_force =
            TIMES.map(|time| Dormancy::of(&policy.spec, Moment::parse(time).unwrap()).is_none());
        Self { subjects: named.map(|index| 1 << index).sum(), is_in_force, claims, json, policy }
    }
}

/// The resources are every combination of a name, a namespace, and one value for the field and the label.
fn shown(claim: Claim<'_>, target: &Target, source: Option<&MetricSource>) -> u64 {
    let (entry, resource_type) = match (claim.shown(), target.topic(), source) {
        (Shown::Nothing, ..) | (_, Topic::Custom(_), None) => return 0,
        (Shown::Through(entry), Topic::BuiltIn(built_in), _) => (entry, ResourceType::BuiltIn(built_in)),
        (Shown::Through(entry), _, source) => (entry, ResourceType::Custom(source.map(|it| &it.spec))),
        (Shown::Everything, ..) => {
            return (1 << if target.type_name() == Some("operators") { 36 } else { 27 }) - 1;
        }
    };
    if let Target::Aggregation { name, .. } = target {
        let exists = source.unwrap().spec.aggregations().contains(&name.as_str());
        return u64::from(exists && AggregationMatch::of(&entry.aggregations, name).passes());
    }
    let no_namespace = (target.type_name() == Some("operators")).then_some("");
    let resources = iproduct!(VALUES, VALUES.into_iter().chain(no_namespace), VALUES);
    let passes = |(name, namespace, other)| {
        resource_type.conditions(entry).all(|condition| {
            let value = match (condition.treatment, condition.attribute) {
                (Treatment::Skipped, _) => return true,
                (Treatment::HidesAll, _) => return false,
                (Treatment::AppliedToEmptyText, _) => "",
                (_, Attribute::Namespace) if str::is_empty(namespace) => return true,
                (_, Attribute::Namespace) => namespace,
                (_, Attribute::Name) => name,
                _ => other,
            };
            match condition.test {
                Test::Equals(wanted) => value == wanted,
                Test::Lists(lists) => ListMatch::of(lists, |side, index| {
                    let list = if side == Side::Allowed { &lists.allowed } else { &lists.denied };
                    Filter::parse(&list[index]).unwrap().matches(value)
                })
                .passes(),
            }
        })
    };
    resources.map(passes).enumerate().map(|(index, passes)| u64::from(passes) << index).sum()
}

/// The sets of subjects that one user can be, with each time and cluster.
pub fn requests() -> Vec<(u8, usize, usize)> {
    Vec::from_iter(iproduct!(1..24, 0..TIMES.len(), 0..CLUSTERS.len()))
}

/// The resources of each target that some order of the policies shows.
pub fn visible(policies: &[&Known], source: usize, request: (u8, usize, usize)) -> [u64; 5] {
    let shown = granted(policies, source, request);
    if shown[0] == 0 { [0; 5] } else { shown }
}

/// The same, but also where the cluster itself is hidden.
pub fn granted(
    policies: &[&Known],
    source: usize,
    (subjects, time, cluster): (u8, usize, usize),
) -> [u64; 5] {
    let (mut priorities, mut shown) = ([-1; 5], [0; 5]);
    for known in policies {
        if known.subjects & subjects == 0 || !known.is_in_force[time] {
            continue;
        }
        let (priority, claims) = (known.policy.spec.identity.priority, &known.claims[source]);
        for target in 0..5 {
            match claims[target][cluster] {
                Some(resources) if priority > priorities[target] => {
                    (priorities[target], shown[target]) = (priority, resources)
                }
                Some(resources) if priority == priorities[target] => shown[target] |= resources,
                _ => {}
            }
        }
    }
    shown
}
