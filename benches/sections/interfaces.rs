//! Each sort of review at one and ten times the size, on generated objects.

use std::time::Duration;

use serde_json::json;

use crate::Effort;
use crate::inputs::{OPERATOR, applied, feature_names, features, operator_rights, wide_policy};
use crate::load::{Expect, Load};
use crate::report::{memory, row, size, table, time, times};
use crate::servers::{peak_memory, pinned_rolegate};
use crate::support::objects::{
    READ, aggregating_role, binding, cluster_role, function_resource, labelled, list, metric_source,
    permission, referring_role, role,
};
use crate::support::{Review, Scratch};

/// The size at 1×: entries in the object under review.
const ENTRIES: usize = 20;
const AUTHOR: &str = "author";

type Case = (&'static str, &'static str, Expect, fn(usize) -> Review);

const CASES: [Case; 9] = [
    ("`/mutate`, unlabelled role", "/mutate", Expect::Patch, |entries| {
        let mut role = applied(&referring_role("new", &feature_names(entries), READ));
        role["metadata"]["labels"] = json!({});
        Review::create(&role)
    }),
    ("`/mutate`, policy in the guide's spelling", "/mutate", Expect::Patch, |entries| {
        let mut policy = wide_policy("new", entries);
        for rule in policy["spec"]["scope"]["clusters"]["rules"].as_array_mut().unwrap() {
            rule["selector"] = json!({"environment": "production"});
        }
        Review::create(&policy)
    }),
    ("Denial, a fault in every rule", "/validate", Expect::Deny("invalid-verb"), |entries| {
        Review::create(&applied(&referring_role("new", &feature_names(entries), &["get", "lsit"])))
    }),
    ("Warning, every reference mistyped", "/validate", Expect::Allow, |entries| {
        let names: Vec<String> =
            feature_names(entries).iter().map(|name| name.replace("feature", "faeture")).collect();
        Review::create(&applied(&referring_role("new", &names, READ)))
    }),
    ("Policy", "/validate", Expect::Allow, |entries| Review::create(&wide_policy("new", entries))),
    ("FunctionResource", "/validate", Expect::Allow, |entries| {
        let mut object = function_resource("new-feature", "example.com", &["widgets"]);
        object["spec"]["rules"] =
            features(entries).iter().map(|each| each["spec"]["rules"][0].clone()).collect();
        Review::create(&object).by(OPERATOR, &[])
    }),
    ("Aggregating role", "/validate", Expect::Allow, |entries| {
        let rule = |name| aggregating_role("", json!({"offers": name}))["spec"]["aggregationRules"][0].take();
        let rules: Vec<_> = feature_names(entries).iter().map(rule).collect();
        Review::create(&role("new", json!({"aggregationRules": rules}))).by(OPERATOR, &[])
    }),
    ("Unprivileged requester, permitted", "/validate", Expect::Allow, |entries| {
        Review::create(&applied(&referring_role("new", &feature_names(entries), READ))).by(AUTHOR, &[])
    }),
    ("Unprivileged requester, refused", "/validate", Expect::Deny("privilege-escalation"), |entries| {
        Review::create(&applied(&referring_role("new", &feature_names(entries), &["delete"]))).by(AUTHOR, &[])
    }),
];

/// `entries` FunctionResources, and for each a ClusterRole through which the author holds it.
pub fn catalog(entries: usize) -> String {
    let mut objects = features(entries);
    for (name, feature) in feature_names(entries).iter().zip(features(entries)) {
        let mut rule = permission("example.com", "", READ);
        rule["resources"] = feature["spec"]["rules"][0]["resources"].clone();
        objects.extend([labelled(cluster_role(name, json!([rule])), "offers", name), binding(name, AUTHOR)]);
    }
    objects.extend(operator_rights());
    objects.push(metric_source("disk", &["tier"]));
    list(&objects).to_string()
}

pub fn run(effort: Effort) {
    let (scratch, duration) = (Scratch::new(), Duration::from_millis(effort.pick(1500, 500)));
    let start = |entries| pinned_rolegate().catalog(scratch.write("catalog.json", catalog(entries))).start();

    let columns = ["", "Size at 1×", "Time at 1×", "At 10×", "Growth", "Memory at 1×", "At 10×"];
    table("Each sort of review (object and catalog both grow)", &columns);
    for (name, path, expect, review) in CASES {
        let [(small, small_memory), (large, large_memory)] = [ENTRIES, 10 * ENTRIES].map(|entries| {
            let (rolegate, review) = (start(entries), review(entries));
            let measured = Load { expect, ..Load::new(&rolegate.https, path, &review) }.run(duration);
            (Duration::from_secs_f64(measured.per_second.recip()), memory(peak_memory(&rolegate.process)))
        });
        let (bytes, growth) = (review(ENTRIES).0.to_string().len(), large.div_duration_f64(small));
        row!(name, size(bytes), time(small), time(large), times(growth), small_memory, large_memory);
    }

    table("A new TLS connection for every review", &["Clients", "Reviews/s", "Peak memory"]);
    let review = Review::create(&applied(&referring_role("new", &feature_names(9), READ)));
    for connections in [16, 160] {
        let rolegate = start(ENTRIES);
        let load = Load { connections, ..Load::new(&rolegate.https, "/validate", &review) };
        row!(
            connections,
            format!("{:.0}", load.run_reconnecting(effort.pick(3200, 160)).per_second),
            memory(peak_memory(&rolegate.process))
        );
    }
}
