//! Starts real programs on loopback, and drives them. Each program stops when its value is dropped, and
//! also when the test process ends or is killed.

// The suites and the benchmark each use a part.
#![allow(dead_code, unused_imports)]

mod api;
mod certificate;
mod connection;
mod control_plane;
mod files;
mod http;
mod kubectl;
mod metrics;
pub mod objects;
mod port;
mod process;
mod prometheus;
mod registration;
mod review;
mod rolegate;
mod tools;
mod wait;

pub use api::{Api, collection_path, object_path};
pub use certificate::Certificate;
pub use connection::{Connection, client_config, is_trusted_by, request_head, roots, whole_request};
pub use control_plane::{ADMIN, ControlPlane, ControlPlaneBuilder};
pub use files::{Scratch, corpus, objects_in, project_path, yaml};
pub use http::{Http, Reply};
pub use kubectl::Kubectl;
pub use metrics::Metrics;
pub use port::Port;
pub use process::{Finished, Process, run, run_with_input};
pub use prometheus::Prometheus;
pub use registration::{SERVICE_HOST, SERVICE_NAME, SERVICE_NAMESPACE};
pub use review::{Answer, Review, rules_in};
pub use rolegate::{Rolegate, RolegateBuilder, rolegate_command};
pub use tools::{require_many_descriptors, require_user_namespaces, tool, tool_path};
pub use wait::{eventually, eventually_eq, wait_for};
