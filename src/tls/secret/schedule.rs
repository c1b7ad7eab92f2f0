//! How long certificates last, and how long each step of a rotation waits.

use std::time::Duration;

use jiff::Timestamp;

use crate::tls::certificate::Certificate;

/// A certificate is replaced when one part in this many of its validity is left.
const RENEWAL_DIVISOR: u32 = 3;
const CHECKS_A_VALIDITY: u32 = 30;
const LONGEST_CHECK_INTERVAL: Duration = Duration::from_secs(60);
const SHORTEST_LEAF: Duration = Duration::from_secs(6);
const LONGEST_CA: Duration = Duration::from_hours(100 * 366 * 24);

/// The periods of a rotation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Schedule {
    /// How long a new CA lasts.
    pub ca_validity: Duration,
    /// How long a new leaf lasts.
    pub leaf_validity: Duration,
    /// How long a CA must be in both bundles before its leaves are served, so that every API server sees it.
    pub trust_delay: Duration,
    /// How long older CAs stay trusted after that, so that every replica can switch to the new leaf.
    pub ca_overlap: Duration,
}

/// Periods under which a certificate could expire before its successor is trusted.
#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum InvalidSchedule {
    /// Renewal could come too late.
    #[error("--tls-leaf-validity must be at least 6s, and at least 6 times --tls-trust-delay")]
    LeafTooShort,
    /// A leaf could outlive its CA.
    #[error("--tls-ca-validity must be at least 3 times --tls-leaf-validity, and at most 100 years")]
    CaOutOfRange,
    /// A CA could be dropped while a replica still serves a leaf from it.
    #[error("--tls-ca-overlap must be at least twice --tls-trust-delay")]
    OverlapTooShort,
}

impl Schedule {
    /// Returns the schedule if rotations under it are safe.
    pub(crate) fn checked(self) -> Result<Self, InvalidSchedule> {
        if self.leaf_validity < SHORTEST_LEAF || self.leaf_validity / RENEWAL_DIVISOR / 2 < self.trust_delay {
            Err(InvalidSchedule::LeafTooShort)
        } else if self.ca_validity / RENEWAL_DIVISOR < self.leaf_validity || self.ca_validity > LONGEST_CA {
            Err(InvalidSchedule::CaOutOfRange)
        } else if self.ca_overlap / 2 < self.trust_delay {
            Err(InvalidSchedule::OverlapTooShort)
        } else {
            Ok(self)
        }
    }

    /// How often the objects are read again when no watch reports a change.
    pub(super) fn check_interval(&self) -> Duration {
        (self.leaf_validity / CHECKS_A_VALIDITY).min(LONGEST_CHECK_INTERVAL)
    }
}

/// Returns true if it is time to replace `certificate`.
pub(super) fn is_due(certificate: &Certificate, validity: Duration, now: Timestamp) -> bool {
    let left = Duration::try_from(certificate.expires_at.duration_since(now)).unwrap_or_default();
    left < validity / RENEWAL_DIVISOR
}
