//! A CA and a leaf that the replicas keep in one Secret, with no leader.
//!
//! ```text
//! add a CA ─> publish it in both caBundles ─> wait ─> issue a leaf from it ─> wait ─> drop the older CAs
//! ```
//!
//! Each step is one conditional write, chosen from what is stored, so any replica can take the next and a crash
//! between two loses nothing. The waits run on each replica's own monotonic clock; a restart only makes them longer.

mod configurations;
mod keeper;
mod rotation;
mod schedule;
mod stored;
#[cfg(test)]
mod tests;

pub use keeper::{Location, serve};
pub use schedule::{InvalidSchedule, Schedule};
