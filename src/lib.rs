//! An admission webhook that stands between whoever writes a role or an access policy and the controller
//! that compiles it.
//!
//! An object is judged by what it grants, not by how it is spelt. [`rules`] look at one object and at a
//! [`catalog`] of the others, and report findings. The [`engine`] turns those into a verdict under the
//! configuration. The webhook, `check`, `audit` and the previews all go through that one path.
//!
//! ```text
//! cli                              one file a command
//! server                           listeners, AdmissionReviews, metrics, shutdown
//! tls   cluster   manifests        certificates | watches and live reads | files to objects with positions
//! ───────────────────────────────  below this line: no I/O, no async, no clock
//! engine   preview                 verdicts and patches | what a role grants and a user sees
//! rules   defaults                 findings | labels and spellings
//! rbac   catalog   pattern         rule covering and selectors | indexed lookups | Go's regular expressions
//! model   text   budget            the kinds | users' text | the bound on a review's work
//! ```
//!
//! Imports point only down. Where a verdict needs the cluster, the engine returns the question with it, and
//! the server asks and judges again.
//!
//! To follow a review, start at `server/review.rs`, then `engine/validate.rs`. The library serves the binary
//! and its tests, and is no stable API.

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
mod config_file;
pub mod defaults;
pub mod engine;
pub mod manifests;
pub mod model;
mod offline;
pub mod pattern;
pub mod preview;
pub mod rbac;
pub mod rules;
pub mod server;
pub mod text;
pub mod tls;
pub mod visibility;
