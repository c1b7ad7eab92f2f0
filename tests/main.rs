//! Every test that drives rolegate from outside.

mod cluster;
mod pipeline;
mod support;
