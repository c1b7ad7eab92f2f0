//! Writes the findings of the background audit as Kubernetes Events, one for each object and rule.

mod notice;
mod queue;

use std::time::{Duration, Instant};

use jiff::Timestamp;
use k8s_openapi::api::core::v1::Event;
use kube::api::{Patch, PatchParams};
use kube::{Api, Client};
use strum::VariantArray;
use tokio::sync::watch;

pub(crate) use self::notice::Notice;
use self::queue::{EventQueue, RENEWAL};
use super::Store;
use super::call::{CallError, PATIENCE, within};
use crate::model::Kind;

/// The pause after each write. It limits a replica to five Events a second.
const PAUSE: Duration = Duration::from_millis(200);
/// The pause after a failed write, so that a missing permission does not flood the API server's audit log.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(2);
/// How often the queue is checked while no Event is due.
const IDLE_PAUSE: Duration = Duration::from_secs(1);
/// The most Events that a replica keeps. It can renew all of them in time at the limited rate.
pub(crate) const MAX_EVENTS: usize = 5_000;
const _: () = assert!(PAUSE.as_millis() * (MAX_EVENTS as u128) < RENEWAL.as_millis());

/// Keeps an Event for each of the latest `notices`, and never returns. `count` is told whether each write worked.
pub(crate) async fn publish(
    client: &Client,
    store: &Store,
    mut notices: watch::Receiver<Vec<Notice>>,
    count: impl Fn(bool),
) {
    let (mut queue, mut last_failure) = (EventQueue::default(), None);
    loop {
        if notices.has_changed().unwrap_or_default() {
            queue.update(notices.borrow_and_update().clone(), Instant::now());
        }
        // A replica with a stale catalog must not overwrite what another replica knows better.
        let is_up_to_date = Kind::VARIANTS.iter().all(|&kind| store.is_up_to_date(kind));
        let Some(notice) = queue.next(Instant::now()).filter(|_| is_up_to_date) else {
            tokio::time::sleep(IDLE_PAUSE).await;
            continue;
        };
        let failure = write(client, &notice).await.err();
        count(failure.is_none());
        queue.record(&notice, failure.is_none(), Instant::now());
        // The text of a failure names its Event, so failures are compared by their status code.
        let status = failure.as_ref().map(CallError::status_code);
        if let Some(cause) = failure.as_ref().filter(|_| status != last_failure) {
            tracing::warn!(cause = cause.to_string(), "cannot write an Event; reviews are not affected");
        }
        last_failure = status;
        tokio::time::sleep(if failure.is_some() { PAUSE_AFTER_FAILURE } else { PAUSE }).await;
    }
}

/// A server-side apply creates the Event or renews it, whichever replica wrote it last.
async fn write(client: &Client, notice: &Notice) -> Result<Event, CallError> {
    let events = Api::<Event>::namespaced(client.clone(), notice.event_namespace());
    let (params, patch) =
        (PatchParams::apply(notice::REPORTER).force(), Patch::Apply(notice.event(Timestamp::now())));
    within(PATIENCE, events.patch(&notice.event_name(), &params, &patch)).await
}
