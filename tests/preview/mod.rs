//! `rolegate role` and `rolegate access`.

pub mod fixtures;
mod hostile_text;
mod role_diff;
mod role_show;
mod role_trim;
mod trim_property;
mod with_tools;
