//! Every test that drives rolegate from outside.

mod cluster;
mod pattern;
mod pipeline;
mod preview;
mod server;
mod support;
