//! Certificates from files and from memory, as a client sees them. Those in a Secret are in `production`.

mod files;
mod localhost;
mod with_tools;
