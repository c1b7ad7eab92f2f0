//! What one replica does next, given what is stored. No I/O and no clock.

use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::schedule::{Schedule, is_due};
use super::stored::Stored;
use crate::tls::certificate::{Certificate, Credential};
use crate::tls::issue::{self, IssueError};

/// One webhook of one configuration.
#[derive(Clone)]
pub struct Webhook {
    /// The name that the API server expects in the leaf.
    pub host: String,
    pub ca_bundle: Vec<u8>,
}

/// Dates in certificates go by the wall clock, waits by the monotonic one.
#[derive(Clone, Copy)]
pub struct Now {
    pub wall: Timestamp,
    pub monotonic: Instant,
}

/// One write.
pub enum Step {
    Store(Change, Box<Stored>),
    /// Set every `caBundle` to this.
    Publish(String),
}

#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Change {
    AddAuthority,
    IssueLeaf,
    DropOlderAuthorities,
}

#[derive(Default)]
pub struct Plan<'a> {
    /// The leaf to serve from now on. With none, the replica keeps the one it has.
    pub serve: Option<&'a Credential>,
    pub step: Option<Step>,
}

/// All that a replica remembers: since when it has seen things hold.
pub struct Rotation {
    schedule: Schedule,
    /// The CAs in every bundle.
    published_since: HashMap<Certificate, Instant>,
    /// The newest CA, once the stored leaf is from it.
    issuing_since: Option<(Certificate, Instant)>,
}

impl Rotation {
    pub fn new(schedule: Schedule) -> Self {
        Self { schedule, published_since: HashMap::new(), issuing_since: None }
    }

    /// `webhooks` are those that exist: a configuration that was deleted holds nothing up.
    pub fn plan<'a>(
        &mut self,
        stored: Option<&'a Stored>,
        webhooks: &[Webhook],
        now: Now,
    ) -> Result<Plan<'a>, IssueError> {
        let bundles: Vec<_> =
            webhooks.iter().map(|hook| Certificate::read_all(&hook.ca_bundle).unwrap_or_default()).collect();
        let Some(stored) = stored else {
            // Running replicas may still serve leaves from whatever is trusted today.
            let step = self.add_authority(bundles.iter().flatten(), None, now.wall)?;
            return Ok(Plan { serve: None, step: Some(step) });
        };
        self.observe(stored, &bundles, now.monotonic);
        let serve = stored.leaf.as_ref().filter(|leaf| {
            now.wall < leaf.certificate.expires_at
                && stored
                    .authorities()
                    .any(|ca| self.is_trusted(ca, now) && leaf.certificate.is_issued_by(ca))
        });
        Ok(Plan { serve, step: self.next_step(stored, webhooks, now)? })
    }

    /// How long until the plan may change with nothing else changing.
    pub fn pause(&self, now: Instant) -> Duration {
        let trust = self.published_since.values().map(|since| (since, self.schedule.trust_delay));
        let overlap = self.issuing_since.iter().map(|(_, since)| (since, self.schedule.ca_overlap));
        trust
            .chain(overlap)
            .filter_map(|(since, wait)| wait.checked_sub(now.duration_since(*since)))
            .fold(self.schedule.check_interval(), Duration::min)
    }

    fn observe(&mut self, stored: &Stored, bundles: &[Vec<Certificate>], now: Instant) {
        self.published_since = stored
            .authorities()
            .filter(|ca| bundles.iter().all(|bundle| bundle.contains(ca)))
            .map(|ca| (ca.clone(), self.published_since.get(ca).copied().unwrap_or(now)))
            .collect();
        let newest = &stored.authority.certificate;
        let earlier = self.issuing_since.take().filter(|(ca, _)| ca == newest);
        if stored.leaf.as_ref().is_some_and(|leaf| leaf.certificate.is_issued_by(newest)) {
            self.issuing_since = earlier.or_else(|| Some((newest.clone(), now)));
        }
    }

    fn is_trusted(&self, authority: &Certificate, now: Now) -> bool {
        let since = self.published_since.get(authority);
        now.wall < authority.expires_at
            && since.is_some_and(|since| now.monotonic.duration_since(*since) >= self.schedule.trust_delay)
    }

    fn next_step(&self, stored: &Stored, webhooks: &[Webhook], now: Now) -> Result<Option<Step>, IssueError> {
        let authority = &stored.authority.certificate;
        if is_due(authority, self.schedule.ca_validity, now.wall) {
            return self.add_authority(stored.authorities(), stored.leaf.clone(), now.wall).map(Some);
        }
        let bundle = stored.bundle();
        if webhooks.iter().any(|hook| hook.ca_bundle != bundle.as_bytes()) {
            return Ok(Some(Step::Publish(bundle)));
        }
        if !self.is_trusted(authority, now) {
            return Ok(None);
        }
        if !webhooks.is_empty() && !self.has_good_leaf(stored, webhooks, now.wall) {
            let hosts: BTreeSet<_> = webhooks.iter().map(|hook| hook.host.clone()).collect();
            let hosts = hosts.into_iter().collect();
            let leaf = issue::leaf(&stored.authority, hosts, now.wall, self.schedule.leaf_validity)?;
            let next = Stored { leaf: Some(leaf), ..stored.clone() };
            return Ok(Some(Step::Store(Change::IssueLeaf, next.into())));
        }
        let issuing_for = self.issuing_since.as_ref().map(|(_, since)| now.monotonic.duration_since(*since));
        if !stored.older.is_empty() && issuing_for >= Some(self.schedule.ca_overlap) {
            let next = Stored { older: Vec::new(), ..stored.clone() };
            return Ok(Some(Step::Store(Change::DropOlderAuthorities, next.into())));
        }
        Ok(None)
    }

    fn has_good_leaf(&self, stored: &Stored, webhooks: &[Webhook], now: Timestamp) -> bool {
        stored.leaf.as_ref().map(|leaf| &leaf.certificate).is_some_and(|leaf| {
            leaf.is_issued_by(&stored.authority.certificate)
                && !is_due(leaf, self.schedule.leaf_validity, now)
                && webhooks.iter().all(|hook| leaf.is_valid_for(&hook.host))
        })
    }

    fn add_authority<'a>(
        &self,
        trusted: impl Iterator<Item = &'a Certificate>,
        leaf: Option<Credential>,
        now: Timestamp,
    ) -> Result<Step, IssueError> {
        let mut older = Vec::new();
        for authority in trusted {
            if now < authority.expires_at && !older.contains(authority) {
                older.push(authority.clone());
            }
        }
        let authority = issue::authority(now, self.schedule.ca_validity)?;
        Ok(Step::Store(Change::AddAuthority, Stored { authority, older, leaf }.into()))
    }
}
