//! Everything that talks to the API server for a verdict: watches, live reads and access reviews.

pub mod connect;
mod json_text;
mod live;
mod store;
mod stored;
mod watch;

use kube::Client;
use strum::VariantArray;

pub use self::live::{Live, Subject};
pub use self::store::Store;
pub use self::watch::follow;
use crate::catalog::{Catalog, State};
use crate::model::Kind;
use crate::rules::Lookup;

/// A client for the cluster in `KUBECONFIG`, or the one this process runs in.
pub async fn connect() -> Result<Client, kube::Error> {
    Client::try_default().await
}

/// A request about `kind` that failed.
#[derive(Debug, thiserror::Error)]
#[error("cannot read the cluster's {}", .kind.plural())]
pub struct ReadError {
    kind: Kind,
    source: kube::Error,
}

/// Lists every kind once. The result is fresh, so it is taken as all there is.
pub async fn snapshot(client: &Client) -> Result<Catalog, ReadError> {
    let mut catalog = Catalog::of_files();
    for &kind in Kind::VARIANTS {
        match stored::read(client, &Lookup::all(kind)).await.map_err(|source| ReadError { kind, source })? {
            Some(objects) => objects.into_iter().for_each(|object| drop(catalog.insert(object))),
            None => catalog.set_state(kind, State::Absent),
        }
    }
    Ok(catalog)
}
