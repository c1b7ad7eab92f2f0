//! One watch request.
//!
//! kube's watcher is not used, because it reconnects without telling its caller. The catalog must know when
//! the API server last proved that a watch was alive.

use std::pin::pin;
use std::time::Duration;

use futures_util::{AsyncBufReadExt, TryStreamExt};
use kube::Client;
use kube::api::WatchParams;
use serde::Deserialize;

use super::call::{CallError, PATIENCE, within};
use super::read::{ListPosition, requests};
use super::{Store, discovery};
use crate::model::json::{self, RawJson};
use crate::model::{AnyObject, Document, Kind, ObjectRef};

/// The API server is asked to end each watch after this many seconds. That end is the proof of life.
pub(super) const WATCH_SECONDS: u32 = 5;
/// A watch that has not ended by now has lost its connection without any error.
const WATCH_DEADLINE: Duration = Duration::from_secs(12);

#[derive(Deserialize)]
struct WatchEvent<'a> {
    r#type: EventType,
    #[serde(borrow)]
    object: RawJson<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum EventType {
    Added,
    Modified,
    Deleted,
    Bookmark,
    Error,
}

#[derive(Deserialize)]
struct Versioned {
    metadata: ListPosition,
}

/// Checks that a watch can be opened. This costs little, so it is repeated until a list is worth its cost.
pub(super) async fn probe(client: &Client, kind: Kind) -> Result<(), CallError> {
    let nothing = WatchParams::default().labels("rolegate-probe").timeout(1);
    match within(PATIENCE, client.request_stream(requests(kind, None).watch(&nothing, "0")?)).await {
        Ok(_) => Ok(()),
        Err(error) => Err(discovery::explain(client, kind, error).await),
    }
}

/// Applies the changes after `version` to `store` until the API server ends the watch. Returns the new version.
pub(super) async fn apply_changes(
    client: &Client,
    kind: Kind,
    mut version: String,
    store: &Store,
) -> Result<String, CallError> {
    let request = requests(kind, None).watch(&WatchParams::default().timeout(WATCH_SECONDS), &version)?;
    let watching = async {
        let mut lines = pin!(client.request_stream(request).await?.lines());
        while let Some(line) = lines.try_next().await? {
            version = apply(&line, kind, store)?;
        }
        Ok::<_, CallError>(version)
    };
    match within(WATCH_DEADLINE, watching).await {
        Err(error) => Err(discovery::explain(client, kind, error).await),
        ended => ended,
    }
}

/// Applies one event, and returns its resourceVersion.
fn apply(line: &str, kind: Kind, store: &Store) -> Result<String, CallError> {
    let event: WatchEvent<'_> = json::from_str(line).map_err(CallError::unreadable)?;
    let object = event.object.text();
    match event.r#type {
        EventType::Added | EventType::Modified => drop(store.insert_all([AnyObject::parse(kind, object)])),
        EventType::Deleted => {
            let deleted = ObjectRef::to(kind, &Document::parse(object).metadata);
            store.update(|catalog| catalog.remove(kind, &deleted.id));
        }
        EventType::Bookmark => {}
        EventType::Error => {
            return Err(kube::Error::Api(serde_json::from_str(object).map_err(CallError::unreadable)?).into());
        }
    }
    Ok(json::from_str::<Versioned>(object).map_err(CallError::unreadable)?.metadata.resource_version)
}
