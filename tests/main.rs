//! Every test that drives rolegate from outside.

mod cluster;
mod docs;
mod engine;
mod pattern;
mod pipeline;
mod preview;
mod production;
mod server;
mod support;
mod tls;
