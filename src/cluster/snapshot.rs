//! Reads the cluster once, for the commands that do not keep running.

use futures_util::future::try_join_all;
use kube::Client;
use strum::VariantArray;

use super::Store;
use super::call::CallError;
use super::read::{ListRequest, refresh};
use crate::catalog::{Catalog, State};
use crate::model::Kind;

/// The objects of one kind could not be listed.
#[derive(Debug, thiserror::Error)]
#[error("cannot read the cluster's {}", .kind.plural())]
pub struct ReadError {
    kind: Kind,
    source: CallError,
}

/// Lists every kind once. The result is fresh, so rules take it as complete and ask no further questions.
pub async fn snapshot(client: &Client) -> Result<Catalog, ReadError> {
    let store = &Store::new(Catalog::of_files());
    let lists = Kind::VARIANTS.iter().map(|&kind| async move {
        if !is_installed(kind, refresh(client, kind, store).await)? {
            store.update(|catalog| catalog.set_state(kind, State::Absent));
        }
        Ok(())
    });
    try_join_all(lists).await?;
    Ok(Catalog::clone(&store.catalog()))
}

/// The JSON text of every stored object of `kind`, or `None` if its CRD is not installed.
///
/// The API server leaves `kind` and `apiVersion` out of the items of its built-in kinds.
pub async fn read_texts(client: &Client, kind: Kind) -> Result<Option<Vec<String>>, ReadError> {
    let mut texts = Vec::new();
    let list = ListRequest::all(client, kind).read(str::to_owned, |page| texts.extend(page)).await;
    Ok(is_installed(kind, list)?.then_some(texts))
}

/// Returns false if the list failed because the CRD is not installed, and an error if it failed otherwise.
fn is_installed(kind: Kind, list: Result<String, CallError>) -> Result<bool, ReadError> {
    match list {
        Ok(_) => Ok(true),
        Err(CallError::NotInstalled) => Ok(false),
        Err(source) => Err(ReadError { kind, source }),
    }
}
