//! `rolegate role`.

mod cluster;
mod corpus;
pub mod fixtures;
mod hostile_text;
mod migrate;
mod production;
mod role_diff;
mod role_show;
mod role_trim;
mod trim_property;
mod walkthrough;
mod who_can;
