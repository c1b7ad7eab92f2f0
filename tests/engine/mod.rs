//! The engine as a library: rules, defaults, updates and the config file.

mod config;
mod cover;
mod examples;
mod functions;
mod long_text;
mod mutation;
mod policies;
mod replies;
mod rights;
mod roles;
mod updates;
pub mod world;

pub use examples::verdict_on;
