//! What validation adds to a large write through kube-apiserver.
//!
//! Every contender is registered at once and picked by a label on the object, so that writes can take turns
//! and a slow moment of the machine falls on all alike.

use std::time::Duration;

use serde_json::{Value, json};

use crate::Effort;
use crate::inputs::{Inputs, applied, spoiled};
use crate::report::{percentile, row, table, time};
use crate::servers::{Peer, pinned_rolegate};
use crate::support::objects::{labelled, restorable};
use crate::support::{ADMIN, ControlPlane, eventually, object_path, objects_in, project_path};
use crate::timed::stopwatch;

const LABEL: &str = "judged-by";
/// The label's value, and the table's name for it.
const CONTENDERS: [(&str, &str); 6] = [
    ("nobody", "No validation"),
    ("floor", "Floor"),
    ("opa", "OPA"),
    ("cel", "CEL policy, in process"),
    ("bare", "rolegate without match conditions"),
    ("rolegate", "rolegate as shipped"),
];

pub fn run(effort: Effort) {
    measure(effort, "with kubectl's last-applied annotation", applied);
    measure(effort, "without it, as under server-side apply", Value::clone);
}

fn measure(effort: Effort, title: &str, as_written: fn(&Value) -> Value) {
    let (inputs, plane) = (Inputs::load(), ControlPlane::start());
    plane.install_crds();
    for object in &inputs.function_resources {
        plane.api().create(object).success();
    }
    let prepared = |id: &str, role: &Value| {
        let mut role = restorable(as_written(&labelled(role.clone(), LABEL, id)));
        role["metadata"]["name"] = id.into();
        role
    };
    let updates = CONTENDERS.map(|(id, _)| {
        let stored = plane.api().create(&prepared(id, &inputs.large)).success().json();
        let mut update = prepared(id, &inputs.grown());
        update["metadata"]["resourceVersion"] = stored["metadata"]["resourceVersion"].clone();
        update
    });

    let (mut floor, opa) = (Peer::floor(), Peer::opa(&inputs));
    let rolegate = pinned_rolegate().cluster(plane.kubeconfig(ADMIN)).start();
    for (id, peer) in [("floor", &floor), ("opa", &opa)] {
        register(&plane, id, peer.port.number, &peer.certificate.ca_pem, "/");
    }
    for id in ["bare", "rolegate"] {
        register(&plane, id, rolegate.webhook.port(), rolegate.ca_pem(), "/validate");
    }
    let mut cel = objects_in(project_path("benches/baselines/roletemplate-cel.yaml"));
    cel[1]["spec"]["matchResources"] = json!({"objectSelector": {"matchLabels": {LABEL: "cel"}}});
    for object in &cel {
        plane.api().create(object).success();
    }
    let api = plane.api().dry_run();
    for update in &updates[2..] {
        eventually("each judge to refuse a bad role", || {
            let reply = api.replace(&spoiled(update));
            !reply.succeeded() && reply.message().contains("forbidden-reference")
        });
    }

    let requests =
        updates.each_ref().map(|role| (format!("{}?dryRun=All", object_path(role)), role.to_string()));
    let mut samples: [Vec<Duration>; 6] = Default::default();
    let mut order = [0, 1, 2, 3, 4, 5];
    for _ in 0..effort.pick(400, 5) {
        fastrand::shuffle(&mut order);
        for index in order {
            let (path, body) = &requests[index];
            let (reply, duration) =
                stopwatch(|| api.http.send("PUT", path, "application/json", body.as_bytes()));
            reply.unwrap().success();
            samples[index].push(duration);
        }
    }
    // The floor refuses nothing, so only its absence shows that it was being called.
    floor.process.kill();
    assert!(api.replace(&updates[1]).message().contains("failed calling webhook"));

    let medians = samples.map(|mut samples| percentile(&mut samples, 0.5));
    table(&format!("A large write through kube-apiserver, {title}"), &["Validated by", "Median", "Added"]);
    for ((_, name), median) in CONTENDERS.into_iter().zip(medians) {
        let added = format!("{:+.2} ms", (median.as_secs_f64() - medians[0].as_secs_f64()) * 1e3);
        row!(name, time(median), added);
    }
}

/// The shipped validating configuration, for objects labelled `id`. Only `rolegate` keeps its match conditions.
fn register(plane: &ControlPlane, id: &str, port: u16, ca_pem: &str, path: &str) {
    let mut configuration = plane.webhook_configurations(port, ca_pem).remove(1);
    configuration["metadata"]["name"] = id.into();
    let webhook = &mut configuration["webhooks"][0];
    webhook["clientConfig"]["service"]["path"] = path.into();
    webhook["objectSelector"] = json!({"matchLabels": {LABEL: id}});
    if id != "rolegate" {
        webhook["matchConditions"] = json!([]);
    }
    plane.api().create(&configuration).success();
}
