//! Keeps the catalog up to date, and marks a kind as stale when that cannot be proved.
//!
//! The proof is a list, or a watch that the API server has ended on time. Either shows that the catalog has
//! every change from before that request was sent.

use std::convert::Infallible;
use std::pin::pin;
use std::time::Duration;

use futures_util::future::join_all;
use kube::Client;
use strum::VariantArray;
use tokio::time::{Instant, sleep, timeout_at};
use tracing::{info, warn};

use super::call::CallError;
use super::{Store, read, resource_name, watch};
use crate::catalog::State;
use crate::model::Kind;

/// The oldest proof that is accepted. A healthy one gets as old as two watches. The docs promise 15 seconds.
const STALE_AFTER: Duration = Duration::from_secs(14);
/// A watch that ends sooner was not ended by its timeout, so it proves nothing.
const SHORTEST_FULL_WATCH: Duration = Duration::from_secs(watch::WATCH_SECONDS as u64 - 1);
const FIRST_PAUSE: Duration = Duration::from_millis(100);
/// This is short, because reviews have to ask the API server until the watch is back.
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// An API server that is starting refuses everyone until it has read its own RBAC rules. If that made every
/// replica unready, each restart of the API server would be followed by an outage.
const REFUSAL_GRACE: Duration = Duration::from_secs(20);

/// Follows every kind, and never returns. All kinds share one task, so the store has only one writer.
pub async fn follow(client: &Client, store: &Store) {
    let follower = |&kind| Follower {
        client,
        store,
        kind,
        proved_at: Instant::now(),
        pause: FIRST_PAUSE,
        interruption: None,
    };
    join_all(Kind::VARIANTS.iter().map(follower).map(Follower::run)).await;
}

/// Why a kind is not being watched.
#[derive(Clone, Debug, PartialEq)]
enum Interruption {
    NotInstalled,
    Refused { verb: &'static str },
    Failed(String),
}

impl Interruption {
    fn of(verb: &'static str, error: CallError) -> Self {
        match error {
            CallError::NotInstalled => Self::NotInstalled,
            _ if error.status_code() == Some(403) => Self::Refused { verb },
            _ => Self::Failed(error.to_string()),
        }
    }
}

struct Follower<'a> {
    client: &'a Client,
    store: &'a Store,
    kind: Kind,
    /// The catalog has every change from before this time.
    proved_at: Instant,
    /// How long to wait before the next attempt.
    pause: Duration,
    /// The current interruption and when it began, so that it is logged only once.
    interruption: Option<(Interruption, Instant)>,
}

impl Follower<'_> {
    async fn run(mut self) {
        loop {
            // Each attempt starts with a list. A watch that resumed would miss a restore of etcd from a backup.
            let Err(interruption) = self.list_and_watch().await;
            self.record(interruption);
            self.back_off().await;
        }
    }

    async fn list_and_watch(&mut self) -> Result<Infallible, Interruption> {
        let (client, kind, store) = (self.client, self.kind, self.store);
        let of_watch = |error| Interruption::of("watch", error);
        self.while_expiring(watch::probe(client, kind)).await.map_err(of_watch)?;
        if self.state() == State::Absent {
            self.set_state(State::Stale);
        }
        let listed_at = Instant::now();
        let mut version =
            read::refresh(client, kind, store).await.map_err(|error| Interruption::of("list", error))?;
        store.set_refusal(kind, None);
        self.prove(listed_at);
        loop {
            let started = Instant::now();
            let watching = watch::apply_changes(client, kind, version, store);
            version = self.while_expiring(watching).await.map_err(of_watch)?;
            if started.elapsed() < SHORTEST_FULL_WATCH {
                self.back_off().await;
            } else {
                self.pause = FIRST_PAUSE;
                self.prove(started);
            }
        }
    }

    /// Waits for `step`, and marks the kind as stale if its proof gets too old in the meantime.
    async fn while_expiring<T>(&mut self, step: impl Future<Output = T>) -> T {
        let mut step = pin!(step);
        if self.store.is_up_to_date(self.kind) {
            if let Ok(outcome) = timeout_at(self.proved_at + STALE_AFTER, &mut step).await {
                return outcome;
            }
            self.record(Interruption::Failed(format!("no watch has been completed for {STALE_AFTER:?}")));
        }
        step.await
    }

    async fn back_off(&mut self) {
        self.while_expiring(sleep(self.pause)).await;
        self.pause = LONGEST_PAUSE.min(2 * self.pause);
    }

    fn prove(&mut self, proved_at: Instant) {
        self.proved_at = proved_at;
        if proved_at.elapsed() >= STALE_AFTER {
            // The list took so long that the watch has to catch up first.
            self.set_state(State::Stale);
        } else if self.state() != State::Current {
            self.set_state(State::Current);
            self.interruption = None;
            let objects = self.store.catalog().count(self.kind);
            info!(kind = self.kind.name(), objects, "the catalog is in step with the cluster");
        }
    }

    fn record(&mut self, interruption: Interruption) {
        let (kind, resource) = (self.kind, resource_name(self.kind));
        let since =
            self.interruption.take().filter(|(last, _)| *last == interruption).map(|(_, since)| since);
        let is_new = since.is_none();
        match &interruption {
            Interruption::NotInstalled => {
                self.proved_at = Instant::now();
                if is_new {
                    info!(
                        resource,
                        "the CRD is not installed; rules that look it up are skipped until it is"
                    );
                }
                self.store.set_refusal(kind, None);
                if self.state() != State::Absent {
                    self.store.update(|catalog| {
                        catalog.retain(kind, |_| false);
                        catalog.set_state(kind, State::Absent);
                    });
                }
            }
            Interruption::Refused { verb } => {
                let refusal = format!("forbidden: the permission to {verb} {resource} is missing");
                if is_new {
                    warn!(resource, "{refusal}");
                }
                if self.state() == State::Loading || since.is_some_and(|it| it.elapsed() > REFUSAL_GRACE) {
                    self.store.set_refusal(kind, Some(refusal));
                }
            }
            Interruption::Failed(cause) if is_new => {
                warn!(
                    resource,
                    cause, "the watch is down; writes are confirmed with the API server until it is back"
                );
            }
            Interruption::Failed(_) => {}
        }
        // A CRD that was missing may have been installed in the meantime, so that knowledge is stale too.
        if interruption != Interruption::NotInstalled && self.store.is_up_to_date(self.kind) {
            self.set_state(State::Stale);
        }
        self.interruption = Some((interruption, since.unwrap_or_else(Instant::now)));
    }

    fn state(&self) -> State {
        self.store.catalog().state(self.kind)
    }

    fn set_state(&self, state: State) {
        self.store.update(|catalog| catalog.set_state(self.kind, state));
    }
}
