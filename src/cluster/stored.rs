//! Objects as the API server sends them.

use std::borrow::Cow;

use kube::api::{ListParams, ObjectMeta};
use kube::core::DynamicResourceScope;
use kube::{Api, Client, Resource};
use serde::{Deserialize, Deserializer};

use super::json_text::JsonText;
use crate::model::{AnyObject, Kind};
use crate::rules::{Lookup, Scope};
use crate::text::Text;

/// Objects a page. A page is held as text while it is read, so this bounds the memory of a list.
pub const PAGE_SIZE: u32 = 50;

/// An object left as text. Whatever it holds, it cannot fail a list or a watch.
#[derive(Clone, Debug)]
pub struct Stored {
    json: String,
    metadata: ObjectMeta,
}

impl Stored {
    pub fn parse(&self, kind: Kind) -> AnyObject {
        AnyObject::parse(kind, &self.json)
    }

    pub fn id(&self) -> Text {
        let ObjectMeta { namespace, name, .. } = &self.metadata;
        crate::catalog::id(namespace.as_deref().unwrap_or_default(), name.as_deref().unwrap_or_default())
    }
}

impl<'de> Deserialize<'de> for Stored {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Head {
            metadata: Names,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Names {
            name: Option<String>,
            namespace: Option<String>,
            resource_version: Option<String>,
        }
        let JsonText(json) = JsonText::deserialize(deserializer)?;
        let head: Head = serde_json::from_str(&json).map_err(serde::de::Error::custom)?;
        let Names { name, namespace, resource_version } = head.metadata;
        Ok(Self { json, metadata: ObjectMeta { name, namespace, resource_version, ..ObjectMeta::default() } })
    }
}

impl Resource for Stored {
    type DynamicType = Kind;
    type Scope = DynamicResourceScope;

    fn kind(kind: &Kind) -> Cow<'_, str> {
        kind.name().into()
    }

    fn group(kind: &Kind) -> Cow<'_, str> {
        kind.group().into()
    }

    fn version(kind: &Kind) -> Cow<'_, str> {
        kind.version().into()
    }

    fn plural(kind: &Kind) -> Cow<'_, str> {
        kind.plural().into()
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}

/// A consistent read of the objects of `lookup`, or `None` if there is no such object or no such CRD.
pub async fn read(client: &Client, lookup: &Lookup) -> Result<Option<Vec<AnyObject>>, kube::Error> {
    let (client, kind) = (client.clone(), lookup.kind);
    let objects = match &lookup.scope {
        Scope::All => list(&Api::all_with(client, &kind), kind, "").await,
        Scope::Labelled(selector) => list(&Api::all_with(client, &kind), kind, selector).await,
        Scope::Namespace(namespace) => list(&Api::namespaced_with(client, namespace, &kind), kind, "").await,
        Scope::Named(name) => {
            Api::<Stored>::all_with(client, &kind).get(name).await.map(|it| vec![it.parse(kind)])
        }
    };
    match objects {
        Err(kube::Error::Api(status)) if status.code == 404 => Ok(None),
        other => other.map(Some),
    }
}

async fn list(api: &Api<Stored>, kind: Kind, selector: &str) -> Result<Vec<AnyObject>, kube::Error> {
    let (mut objects, mut params) = (Vec::new(), ListParams::default().labels(selector).limit(PAGE_SIZE));
    loop {
        let page = api.list(&params).await?;
        objects.extend(page.items.iter().map(|object| object.parse(kind)));
        params.continue_token = page.metadata.continue_.filter(|token| !token.is_empty());
        if params.continue_token.is_none() {
            return Ok(objects);
        }
    }
}
