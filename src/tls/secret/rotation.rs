//! Decides what one replica does next, given what is stored. It does no I/O and reads no clock.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use itertools::Itertools;
use jiff::Timestamp;

use super::schedule::{Schedule, is_due};
use super::stored::Stored;
use crate::tls::certificate::{Certificate, Credential};
use crate::tls::issue::{self, IssueError};
use crate::tls::verify::{Rejection, check_chain, check_names, is_valid_authority};

/// One webhook of one configuration.
#[derive(Clone)]
pub(super) struct WebhookEntry {
    /// The name that the API server expects in the leaf.
    pub host: String,
    pub ca_bundle: Vec<u8>,
}

/// The current time on both clocks.
#[derive(Clone, Copy)]
pub(super) struct Now {
    /// The API server's clock, for the dates in certificates.
    pub wall: Timestamp,
    /// This replica's clock, for waits.
    pub monotonic: Instant,
}

/// One write.
pub(super) enum RotationStep {
    /// Replace the contents of the Secret.
    Store(SecretChange, Reason, Box<Stored>),
    /// Set every `caBundle` to this text.
    Publish(String),
}

#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub(super) enum SecretChange {
    AddAuthority,
    IssueLeaf,
    DropOlderAuthorities,
}

/// Why the Secret is changed, for the log.
#[derive(Debug, thiserror::Error)]
pub(super) enum Reason {
    #[error("the Secret has none, or it is damaged or stored with the wrong key")]
    Missing,
    #[error("less than a third of its validity is left")]
    Due,
    #[error("the CA has expired, is not valid yet, or cannot sign server certificates")]
    InvalidAuthority,
    #[error(transparent)]
    Rejected(#[from] Rejection),
    #[error("the overlap has passed")]
    OverlapPassed,
}

pub(super) struct Plan<'a> {
    /// The leaf to serve from now on. If there is none, the replica keeps the one that it has.
    pub serve: Option<&'a Credential>,
    pub step: Option<RotationStep>,
}

/// Everything that a replica remembers between passes.
pub(super) struct Rotation {
    schedule: Schedule,
    /// The CAs that are in every bundle, and when this replica first saw each of them there.
    published_since: HashMap<Certificate, Instant>,
    /// The newest CA, and when this replica first saw a stored leaf from it.
    issuing_since: Option<(Certificate, Instant)>,
}

impl Rotation {
    pub(super) fn new(schedule: Schedule) -> Self {
        Self { schedule, published_since: HashMap::new(), issuing_since: None }
    }

    /// Chooses the next step. `webhooks` are those that exist, so a deleted configuration does not block it.
    pub(super) fn plan<'a>(
        &mut self,
        stored: Option<&'a Stored>,
        webhooks: &[WebhookEntry],
        now: Now,
    ) -> Result<Plan<'a>, IssueError> {
        let bundles: Vec<_> =
            webhooks.iter().map(|hook| Certificate::read_all(&hook.ca_bundle).unwrap_or_default()).collect();
        let Some(stored) = stored else {
            // Running replicas may still serve leaves from any CA that is trusted today.
            let step = self.add_authority(Reason::Missing, bundles.iter().flatten(), None, now.wall)?;
            return Ok(Plan { serve: None, step: Some(step) });
        };
        self.observe(stored, &bundles, now);
        let serve = stored.leaf.as_ref().filter(|leaf| {
            let leaf = &leaf.certificate;
            check_names(leaf, &hosts(webhooks)).is_ok()
                && stored
                    .authorities()
                    .any(|ca| self.is_trusted(ca, now) && check_chain(leaf, ca, now.wall).is_ok())
        });
        Ok(Plan { serve, step: self.next_step(stored, webhooks, now)? })
    }

    /// Returns how long the replica can wait before the passing of time alone may change the plan.
    pub(super) fn pause(&self, now: Instant) -> Duration {
        let trust = self.published_since.values().map(|since| (since, self.schedule.trust_delay));
        let overlap = self.issuing_since.iter().map(|(_, since)| (since, self.schedule.ca_overlap));
        trust
            .chain(overlap)
            .filter_map(|(since, wait)| wait.checked_sub(now.duration_since(*since)))
            .fold(self.schedule.check_interval(), Duration::min)
    }

    fn observe(&mut self, stored: &Stored, bundles: &[Vec<Certificate>], now: Now) {
        self.published_since = stored
            .authorities()
            .filter(|ca| bundles.iter().all(|bundle| bundle.contains(ca)))
            .map(|ca| (ca.clone(), self.published_since.get(ca).copied().unwrap_or(now.monotonic)))
            .collect();
        let newest = &stored.authority.certificate;
        let earlier = self.issuing_since.take().filter(|(ca, _)| ca == newest);
        if stored.leaf.as_ref().is_some_and(|leaf| check_chain(&leaf.certificate, newest, now.wall).is_ok()) {
            self.issuing_since = earlier.or_else(|| Some((newest.clone(), now.monotonic)));
        }
    }

    /// Returns true if `authority` has been in every bundle for long enough that every API server has seen it.
    fn is_trusted(&self, authority: &Certificate, now: Now) -> bool {
        let since = self.published_since.get(authority);
        since.is_some_and(|since| now.monotonic.duration_since(*since) >= self.schedule.trust_delay)
    }

    fn next_step(
        &self,
        stored: &Stored,
        webhooks: &[WebhookEntry],
        now: Now,
    ) -> Result<Option<RotationStep>, IssueError> {
        let authority = &stored.authority.certificate;
        if !is_valid_authority(authority, now.wall) {
            return self.replace_authority(Reason::InvalidAuthority, stored, now.wall).map(Some);
        }
        if is_due(authority, self.schedule.ca_validity, now.wall) {
            return self.replace_authority(Reason::Due, stored, now.wall).map(Some);
        }
        let bundle = stored.bundle();
        if webhooks.iter().any(|hook| hook.ca_bundle != bundle.as_bytes()) {
            return Ok(Some(RotationStep::Publish(bundle)));
        }
        if !self.is_trusted(authority, now) {
            return Ok(None);
        }
        let hosts = hosts(webhooks);
        if !hosts.is_empty()
            && let Err(reason) = self.check_leaf(stored, &hosts, now.wall)
        {
            return self.replace_leaf(reason, stored, &hosts, now.wall).map(Some);
        }
        let issuing_for = self.issuing_since.as_ref().map(|(_, since)| now.monotonic.duration_since(*since));
        if !stored.older.is_empty() && issuing_for >= Some(self.schedule.ca_overlap) {
            let next = Stored { older: Vec::new(), ..stored.clone() };
            return Ok(Some(RotationStep::Store(
                SecretChange::DropOlderAuthorities,
                Reason::OverlapPassed,
                next.into(),
            )));
        }
        Ok(None)
    }

    fn check_leaf(&self, stored: &Stored, hosts: &[String], now: Timestamp) -> Result<(), Reason> {
        let leaf = &stored.leaf.as_ref().ok_or(Reason::Missing)?.certificate;
        check_chain(leaf, &stored.authority.certificate, now)?;
        check_names(leaf, hosts)?;
        if is_due(leaf, self.schedule.leaf_validity, now) { Err(Reason::Due) } else { Ok(()) }
    }

    /// Only a leaf that passes the checks is stored. Otherwise every pass would replace it again.
    fn replace_leaf(
        &self,
        reason: Reason,
        stored: &Stored,
        hosts: &[String],
        now: Timestamp,
    ) -> Result<RotationStep, IssueError> {
        let leaf = issue::leaf(&stored.authority, hosts.to_vec(), now, self.schedule.leaf_validity)?;
        check_names(&leaf.certificate, hosts)?;
        if check_chain(&leaf.certificate, &stored.authority.certificate, now).is_err() {
            // For example, the CA has name constraints that exclude the webhook's host.
            return self.replace_authority(Reason::InvalidAuthority, stored, now);
        }
        Ok(RotationStep::Store(
            SecretChange::IssueLeaf,
            reason,
            Stored { leaf: Some(leaf), ..stored.clone() }.into(),
        ))
    }

    fn replace_authority(
        &self,
        reason: Reason,
        stored: &Stored,
        now: Timestamp,
    ) -> Result<RotationStep, IssueError> {
        self.add_authority(reason, stored.authorities(), stored.leaf.clone(), now)
    }

    /// CAs that look expired are also kept for the overlap, because the clock that says so may be wrong.
    fn add_authority<'a>(
        &self,
        reason: Reason,
        trusted: impl Iterator<Item = &'a Certificate>,
        leaf: Option<Credential>,
        now: Timestamp,
    ) -> Result<RotationStep, IssueError> {
        let authority = issue::authority(now, self.schedule.ca_validity)?;
        let older = trusted.unique().cloned().collect();
        Ok(RotationStep::Store(SecretChange::AddAuthority, reason, Stored { authority, older, leaf }.into()))
    }
}

fn hosts(webhooks: &[WebhookEntry]) -> Vec<String> {
    webhooks.iter().map(|hook| hook.host.clone()).sorted().dedup().collect()
}
