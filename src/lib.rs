//! An admission webhook for roles and access policies.

// Input reaches nearly every line here, and a panic would be an outage.
#![cfg_attr(
    not(test),
    deny(
        clippy::unwrap_used,
        clippy::expect_used,
        clippy::panic,
        clippy::unreachable,
        clippy::indexing_slicing,
        clippy::string_slice
    )
)]

pub mod budget;
pub mod catalog;
pub mod cli;
pub mod cluster;
pub mod defaults;
pub mod engine;
pub mod manifests;
pub mod model;
pub mod pattern;
pub mod preview;
pub mod rbac;
pub mod rules;
pub mod server;
pub mod text;
pub mod tls;
