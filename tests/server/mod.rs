//! `rolegate serve` with no cluster, spoken to directly.

mod bad_input;
mod config_reload;
mod metrics;
mod with_tools;
