//! A CA and a serving certificate (the leaf) that the replicas keep in one Secret, with no leader.
//!
//! ```text
//! add a CA ─> publish it in both caBundles ─> wait ─> issue a leaf from it ─> wait ─> drop the older CAs
//! ```
//!
//! Each step is one conditional write, chosen from what is stored. So any replica can take the next step, and a
//! crash between two steps loses nothing. The waits run on each replica's own monotonic clock, and a restart only
//! makes them longer.
//!
//! The dates in certificates are compared with the API server's clock, because the API server is the one that
//! checks them. A replica's own wall clock is not used.

mod configurations;
mod reconciler;
mod rotation;
mod schedule;
mod stored;
#[cfg(test)]
mod tests;

pub(crate) use reconciler::{SecretLocation, reconcile};
pub(crate) use schedule::Schedule;
