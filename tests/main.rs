//! Every test that drives rolegate from outside.

mod cluster;
mod diff;
mod docs;
mod engine;
mod gain;
mod pattern;
mod pipeline;
mod policy;
mod preview;
mod production;
mod resilience;
mod server;
mod support;
mod tls;
mod visibility;
