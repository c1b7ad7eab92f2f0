//! Reads the cluster once, for the commands that do not keep running.

use futures_util::future::try_join_all;
use kube::Client;
use strum::VariantArray;

use super::Store;
use super::call::CallError;
use super::read::ListRequest;
use crate::catalog::{Catalog, State};
use crate::model::{AnyObject, Kind};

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
        let insert = |page| drop(store.insert_all(page));
        if !read_kind(client, kind, |json| AnyObject::parse(kind, json), insert).await? {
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
    let is_installed = read_kind(client, kind, str::to_owned, |page| texts.extend(page)).await?;
    Ok(is_installed.then_some(texts))
}

/// Returns false if the CRD is not installed.
async fn read_kind<T>(
    client: &Client,
    kind: Kind,
    parse: impl Fn(&str) -> T,
    take: impl FnMut(Vec<T>),
) -> Result<bool, ReadError> {
    match ListRequest::all(client, kind).read(parse, take).await {
        Ok(_) => Ok(true),
        Err(CallError::NotInstalled) => Ok(false),
        Err(source) => Err(ReadError { kind, source }),
    }
}
