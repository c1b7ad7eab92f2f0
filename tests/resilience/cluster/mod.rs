//! Each test has its own rolegate, behind its own relay to one real API server.

mod deadlines;
mod events;
mod live_queries;
mod memory;
mod watches;

use std::fmt::Debug;
use std::sync::LazyLock;
use std::thread;

use serde_json::Value;

use crate::cluster::relay::Relay;
use crate::cluster::stack::{ROLEGATE, furnished_plane};
use crate::support::{ControlPlane, Rolegate, RolegateBuilder, eventually};

/// No webhook is registered with it. Tests that share it use object names of their own.
static PLANE: LazyLock<ControlPlane> = LazyLock::new(furnished_plane);

fn behind(relay: &Relay) -> RolegateBuilder {
    Rolegate::builder().cluster(&relay.kubeconfig)
}

fn relayed() -> (Rolegate, Relay) {
    let relay = Relay::start(&PLANE, ROLEGATE);
    (behind(&relay).start(), relay)
}

/// Runs the cases at the same time, because each of them mostly waits for a deadline.
fn side_by_side<T: Debug + Send>(cases: impl IntoIterator<Item = T>, test: impl Fn(T) + Sync) {
    thread::scope(|scope| {
        for case in cases {
            thread::Builder::new().name(format!("{case:?}")).spawn_scoped(scope, || test(case)).unwrap();
        }
    });
}

fn is_synced(rolegate: &Rolegate, kind: &str) -> bool {
    rolegate.metrics().get("rolegate_catalog_synced", &[("kind", kind)]).unwrap() == 1.0
}

#[track_caller]
fn wait_for_log(rolegate: &Rolegate, parts: &[&str]) {
    eventually(&format!("a log line with {parts:?}"), || {
        rolegate.logs().iter().map(Value::to_string).any(|line| parts.iter().all(|part| line.contains(part)))
    });
}
