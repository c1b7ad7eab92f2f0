//! An admission webhook that stands between whoever writes a role or an access policy and the controller
//! that compiles it.
//!
//! A write is judged by the access that results from it. [`rules`] look at one object and at a [`catalog`] of the
//! others, and report faults. The [`engine`] runs them on the written object and on the objects that depend on it,
//! and turns the faults into a verdict under the configuration. The webhook, `check` and `audit` all go through
//! the engine. The previews give no verdicts, so they do not. They share the model, [`rbac`] and [`visibility`]
//! with the rules.
//!
//! ```text
//! cli                                arguments and output, one file or folder for each command
//! server   offline                   reviews over HTTPS | files judged as a change
//! config_file  tls  cluster  manifests   the config | certificates | watches and live reads | reading files
//! ─────────────────────────────────  below this line there is no I/O, no async and no clock
//! engine   preview                   verdicts and patches | show, diff, trim, migrate, access
//! rules    defaults                  faults, in a folder for each kind | default labels and spellings
//! rbac     visibility                what a role grants | what ClusterPulse shows. Each has one `gain`
//! catalog                            lookups, and who depends on whom
//! model                              the kinds, and how they are read from JSON
//! pattern  text  budget              Go's patterns as languages | users' text | the bound on a review's work
//! ```
//!
//! Imports point only down. When a verdict needs the cluster, the engine returns its questions with the verdict.
//! The server asks them and judges again.
//!
//! To follow a review, start at `server/review.rs`, then read `engine/validate.rs` and `rules/judged.rs`. The
//! library serves the binary and its tests, and it is not a stable API.

#![warn(unreachable_pub)]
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
mod defaults;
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
