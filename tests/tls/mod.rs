//! The certificates that rolegate serves, and how it connects to a cluster. Rotation under the chart is tested in
//! `production`.

mod cluster;
mod files;
mod localhost;
mod with_tools;
