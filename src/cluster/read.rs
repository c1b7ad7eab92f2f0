//! Consistent reads of stored objects: one by its name, or a list page by page.

use std::pin::pin;
use std::time::Duration;

use foldhash::HashSet;
use futures_util::AsyncBufReadExt;
use kube::Client;
use kube::api::{GetParams, ListParams};
use kube::core::Request;
use serde::Deserialize;

use super::call::{CallError, retried, with_retries, within};
use super::list_splitter::ListSplitter;
use super::{Store, discovery};
use crate::model::{AnyObject, Kind};
use crate::rules::{Lookup, Scope};

/// The page size that kubectl uses. Memory does not depend on it, because a page is read as a stream.
const PAGE_SIZE: u32 = 500;
/// The API server ends any list after a minute, so a page that takes longer will never be complete.
const PAGE_DEADLINE: Duration = Duration::from_secs(65);

/// Builds requests about the objects of `kind`, in one namespace or in all.
pub(super) fn requests(kind: Kind, namespace: Option<&str>) -> Request {
    let within = namespace.map(|name| format!("namespaces/{}/", path_segment(name))).unwrap_or_default();
    Request::new(format!("/apis/{}/{within}{}", kind.api_version(), kind.plural()))
}

fn path_segment(name: &str) -> impl std::fmt::Display {
    const RESERVED: &percent_encoding::AsciiSet = &percent_encoding::NON_ALPHANUMERIC.remove(b'-');
    percent_encoding::utf8_percent_encode(name, RESERVED)
}

/// The objects of `lookup` as they are now. There are none if their CRD is not installed.
pub(super) async fn objects(client: &Client, lookup: &Lookup) -> Result<Vec<AnyObject>, CallError> {
    let (kind, mut objects) = (lookup.kind, Vec::new());
    let (namespace, selector) = match &lookup.scope {
        Scope::Named(name) => return get(client, kind, name).await.map(Vec::from_iter),
        Scope::All => (None, ""),
        Scope::Namespace(namespace) => (Some(namespace.as_str()), ""),
        Scope::Labelled(selector) => (None, selector.as_str()),
    };
    let list = ListRequest { client, kind, namespace, selector };
    match list.read(|json| AnyObject::parse(kind, json), |page| objects.extend(page)).await {
        Ok(_) => Ok(objects),
        Err(CallError::NotInstalled) => Ok(Vec::new()),
        Err(error) => Err(error),
    }
}

/// Makes the objects of `kind` in `store` equal to the cluster's, and returns the list's resourceVersion.
///
/// Objects are replaced page by page, and most unchanged ones are kept, so there are never two copies of a kind.
pub(super) async fn refresh(client: &Client, kind: Kind, store: &Store) -> Result<String, CallError> {
    let mut listed = HashSet::default();
    let insert = |page| listed.extend(store.insert_all(page));
    let outcome = ListRequest::all(client, kind).read(|json| AnyObject::parse(kind, json), insert).await;
    if matches!(outcome, Ok(_) | Err(CallError::NotInstalled)) {
        store.update(|catalog| catalog.retain(kind, |id| listed.contains(id)));
    }
    outcome
}

async fn get(client: &Client, kind: Kind, name: &str) -> Result<Option<AnyObject>, CallError> {
    let request = requests(kind, None).get(name, &GetParams::default())?;
    match with_retries(|| client.request_text(request.clone())).await {
        Ok(json) => Ok(Some(AnyObject::parse(kind, &json))),
        // Only the API server's own answer names the object that is missing.
        Err(CallError::Failed(kube::Error::Api(status)))
            if status.code == 404 && status.details.as_ref().is_some_and(|details| details.name == name) =>
        {
            Ok(None)
        }
        Err(error) => match discovery::explain(client, kind, error).await {
            CallError::NotInstalled => Ok(None),
            error => Err(error),
        },
    }
}

/// A list to read.
pub(super) struct ListRequest<'a> {
    client: &'a Client,
    kind: Kind,
    namespace: Option<&'a str>,
    selector: &'a str,
}

#[derive(Deserialize)]
struct ListEnvelope {
    metadata: ListPosition,
    #[serde(rename = "items")]
    _items: Option<Vec<()>>,
}

/// Where a list or a watch has got to.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ListPosition {
    pub resource_version: String,
    #[serde(default, rename = "continue")]
    next_page: String,
}

impl<'a> ListRequest<'a> {
    /// Every object of `kind`.
    pub(super) fn all(client: &'a Client, kind: Kind) -> Self {
        Self { client, kind, namespace: None, selector: "" }
    }

    /// Calls `parse` with the text of each object and `take` with each page. Returns the list's resourceVersion.
    pub(super) async fn read<T>(
        &self,
        parse: impl Fn(&str) -> T,
        mut take: impl FnMut(Vec<T>),
    ) -> Result<String, CallError> {
        let mut params = ListParams::default().limit(PAGE_SIZE);
        params.label_selector = (!self.selector.is_empty()).then(|| self.selector.into());
        loop {
            let page = retried(|patience| within(PAGE_DEADLINE, self.page(&params, &parse, patience))).await;
            let (objects, position) = match page {
                Ok(page) => page,
                Err(error) => return Err(discovery::explain(self.client, self.kind, error).await),
            };
            take(objects);
            if position.next_page.is_empty() {
                return Ok(position.resource_version);
            }
            params.continue_token = Some(position.next_page);
        }
    }

    /// `patience` applies to each wait for more data, so a large page can still pass through a slow network.
    async fn page<T>(
        &self,
        params: &ListParams,
        parse: &impl Fn(&str) -> T,
        patience: Duration,
    ) -> Result<(Vec<T>, ListPosition), CallError> {
        let request = requests(self.kind, self.namespace).list(params)?;
        let mut body = pin!(within(patience, self.client.request_stream(request)).await?);
        let (mut splitter, mut objects) = (ListSplitter::default(), Vec::new());
        loop {
            let bytes = within(patience, body.fill_buf()).await?;
            let length = bytes.len();
            if length == 0 {
                let envelope: ListEnvelope =
                    serde_json::from_slice(splitter.envelope()).map_err(CallError::unreadable)?;
                return Ok((objects, envelope.metadata));
            }
            splitter.feed(bytes, |item| objects.push(parse(&String::from_utf8_lossy(item))));
            body.consume_unpin(length);
            // Reviews and other watches share this thread.
            tokio::task::yield_now().await;
        }
    }
}
