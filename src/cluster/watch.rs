//! Keeps the catalog in step with the cluster.

use std::pin::pin;
use std::time::{Duration, Instant};

use foldhash::HashSet;
use futures_util::TryStreamExt;
use futures_util::future::join_all;
use kube::api::WatchParams;
use kube::runtime::watcher::{self, Event, watcher};
use kube::{Api, Client, Resource};
use strum::VariantArray;
use tracing::{info, warn};

use super::Store;
use super::stored::{PAGE_SIZE, Stored};
use crate::catalog::State;
use crate::model::Kind;

const FIRST_RETRY: Duration = Duration::from_millis(100);
/// Short, because until the watch is back, reviews that depend on it read live.
const LONGEST_RETRY: Duration = Duration::from_secs(2);
/// An API server that is starting refuses everyone until it has read its own RBAC rules. If that made every
/// replica unready, each restart of it would be followed by an outage.
const REFUSAL_GRACE: Duration = Duration::from_secs(20);
/// A watch is renewed this often, which is also how a connection that died in silence is noticed.
const WATCH_SECONDS: u32 = 30;

/// Follows every kind for ever. All of them share this one task, which makes it the store's only writer.
pub async fn follow(client: Client, store: &Store) {
    join_all(Kind::VARIANTS.iter().map(|&kind| follow_kind(&client, kind, store))).await;
}

/// Why a watch ended.
#[derive(Clone, Debug, PartialEq)]
enum Interruption {
    NotInstalled,
    Refused { verb: &'static str },
    Failed(String),
}

impl Interruption {
    fn of_status(code: u16, verb: &'static str, cause: impl ToString) -> Self {
        match code {
            403 => Self::Refused { verb },
            404 => Self::NotInstalled,
            _ => Self::Failed(cause.to_string()),
        }
    }
}

impl From<watcher::Error> for Interruption {
    fn from(error: watcher::Error) -> Self {
        use watcher::Error::{InitialListFailed, WatchError, WatchFailed, WatchStartFailed};
        match &error {
            InitialListFailed(kube::Error::Api(status)) => {
                Self::of_status(status.code, "list", &status.message)
            }
            WatchStartFailed(kube::Error::Api(status))
            | WatchFailed(kube::Error::Api(status))
            | WatchError(status) => Self::of_status(status.code, "watch", &status.message),
            _ => Self::Failed(error.to_string()),
        }
    }
}

async fn follow_kind(client: &Client, kind: Kind, store: &Store) {
    let (mut pause, mut last, mut since) = (FIRST_RETRY, None, Instant::now());
    loop {
        // Starting over with a list, rather than resuming, is the only way to know when we have caught up.
        let interruption = match list_and_watch(client, kind, store).await {
            Ok(()) => Interruption::Failed("the watch ended".into()),
            Err(interruption) => interruption,
        };
        let state = store.catalog().state(kind);
        if state == State::Current {
            (pause, last) = (FIRST_RETRY, None);
        }
        if last.as_ref() != Some(&interruption) {
            record(kind, &interruption, store);
            since = Instant::now();
        }
        if let Interruption::Refused { verb } = interruption
            && (state == State::Loading || since.elapsed() > REFUSAL_GRACE)
        {
            store.set_refusal(kind, Some(refusal(verb, kind)));
        }
        last = Some(interruption);
        tokio::time::sleep(pause).await;
        pause = LONGEST_RETRY.min(2 * pause);
    }
}

fn resource(kind: Kind) -> String {
    format!("{}.{}", kind.plural(), kind.group())
}

fn refusal(verb: &str, kind: Kind) -> String {
    format!("forbidden: the permission to {verb} {} is missing", resource(kind))
}

fn record(kind: Kind, interruption: &Interruption, store: &Store) {
    let resource = resource(kind);
    match interruption {
        Interruption::NotInstalled => {
            info!(resource, "the CRD is not installed; rules that look it up are skipped until it is");
            store.set_refusal(kind, None);
            return store.update(|catalog| {
                catalog.retain(kind, |_| false);
                catalog.set_state(kind, State::Absent);
            });
        }
        Interruption::Refused { verb } => warn!(resource, "{}", refusal(verb, kind)),
        Interruption::Failed(cause) => warn!(resource, cause, "the watch is down; retrying"),
    }
    // A CRD that was absent may be installed by now, unseen, so that is out of date too.
    if store.catalog().state(kind) != State::Loading {
        store.update(|catalog| catalog.set_state(kind, State::Stale));
    }
}

async fn list_and_watch(client: &Client, kind: Kind, store: &Store) -> Result<(), Interruption> {
    probe_watch(client, kind).await?;
    let config = watcher::Config::default().page_size(PAGE_SIZE).timeout(WATCH_SECONDS);
    let mut events = pin!(watcher(Api::<Stored>::all_with(client.clone(), &kind), config));
    // Listed objects replace the old ones in place, so a re-list never holds two copies of the catalog.
    let mut listed = HashSet::default();
    while let Some(event) = events.try_next().await? {
        match event {
            Event::Init => listed.clear(),
            Event::InitApply(object) => {
                listed.insert(store.update(|catalog| catalog.insert(object.parse(kind))));
            }
            Event::InitDone => {
                let listed = std::mem::take(&mut listed);
                store.update(|catalog| {
                    catalog.retain(kind, |id| listed.contains(id));
                    catalog.set_state(kind, State::Current);
                });
                store.set_refusal(kind, None);
                info!(kind = kind.name(), objects = listed.len(), "the catalog is in step with the cluster");
            }
            Event::Apply(object) => drop(store.update(|catalog| catalog.insert(object.parse(kind)))),
            Event::Delete(object) => store.update(|catalog| catalog.remove(kind, &object.id())),
        }
    }
    Ok(())
}

/// Opens a watch and drops it. The watcher would find a refusal only after its list had made us ready.
async fn probe_watch(client: &Client, kind: Kind) -> Result<(), Interruption> {
    let failed = |error: &dyn std::error::Error| Interruption::Failed(error.to_string());
    let nothing = WatchParams::default().labels("rolegate-probe").timeout(1);
    let request = kube::core::Request::new(Stored::url_path(&kind, None)).watch(&nothing, "0");
    let request = request.map_err(|error| failed(&error))?.map(Into::into);
    match client.send(request).await.map_err(|error| failed(&error))?.status() {
        status if status.is_success() => Ok(()),
        status => Err(Interruption::of_status(status.as_u16(), "watch", status)),
    }
}
