//! `rolegate serve` with no cluster, spoken to directly.

mod bad_input;
mod config_reload;
mod limits;
mod metrics;
mod with_tools;
