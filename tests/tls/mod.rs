//! Certificates from files and from memory, as a client sees them. Those in a Secret are in `production`.

pub mod client;
mod files;
mod localhost;
mod with_tools;
