//! The engine as a library: rules, defaults, updates and the config file.

mod bans;
mod bindings;
mod config;
mod cover;
mod effects;
mod examples;
mod functions;
mod gain;
mod long_text;
mod mutation;
pub mod oracle;
mod policies;
mod replies;
mod rights;
mod roles;
mod updates;
pub mod world;

pub use examples::verdict_on;
