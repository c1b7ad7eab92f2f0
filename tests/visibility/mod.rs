//! What ClusterPulse shows, as `rolegate access` reports it.

mod departures;
mod guide;
pub mod recorded;
mod semantics;
mod subjects;
