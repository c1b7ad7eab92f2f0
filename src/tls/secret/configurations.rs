//! The two webhook configurations. rolegate reads and patches them, but never creates or deletes them.

use k8s_openapi::ByteString;
use k8s_openapi::api::admissionregistration::v1::{
    MutatingWebhookConfiguration, ValidatingWebhookConfiguration, WebhookClientConfig,
};
use kube::api::{Api, ApiResource, DynamicObject, Patch, PatchParams};
use serde::Deserialize;
use serde_json::json;

use super::rotation::WebhookEntry;

pub(super) fn apis(client: &kube::Client) -> [Api<DynamicObject>; 2] {
    [
        ApiResource::erase::<MutatingWebhookConfiguration>(&()),
        ApiResource::erase::<ValidatingWebhookConfiguration>(&()),
    ]
    .map(|resource| Api::all_with(client.clone(), &resource))
}

/// A configuration of either kind, as it was read.
pub(super) struct Configuration<'a> {
    api: &'a Api<DynamicObject>,
    name: &'a str,
    resource_version: Option<String>,
    entries: Vec<StoredEntry>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StoredEntry {
    name: String,
    client_config: WebhookClientConfig,
}

impl<'a> Configuration<'a> {
    pub(super) async fn read(api: &'a Api<DynamicObject>, name: &'a str) -> kube::Result<Option<Self>> {
        let Some(object) = api.get_opt(name).await? else { return Ok(None) };
        let entries = object.data.get("webhooks").map(Vec::deserialize).transpose();
        let entries = entries.map_err(kube::Error::SerdeError)?.unwrap_or_default();
        Ok(Some(Self { api, name, resource_version: object.metadata.resource_version, entries }))
    }

    pub(super) fn webhooks(&self) -> impl Iterator<Item = WebhookEntry> {
        self.entries.iter().filter_map(|entry| {
            let client = &entry.client_config;
            Some(WebhookEntry {
                host: host(client)?,
                ca_bundle: client.ca_bundle.clone().unwrap_or_default().0,
            })
        })
    }

    /// Sets every `caBundle`. Fails with a conflict if the configuration changed since it was read.
    pub(super) async fn publish(&self, bundle: &str) -> kube::Result<()> {
        if self.webhooks().all(|hook| hook.ca_bundle == bundle.as_bytes()) {
            return Ok(());
        }
        let client_config = json!({"caBundle": ByteString(bundle.into())});
        let entries: Vec<_> = self
            .entries
            .iter()
            .map(|entry| json!({"name": entry.name, "clientConfig": client_config}))
            .collect();
        let patch = json!({"metadata": {"resourceVersion": self.resource_version}, "webhooks": entries});
        self.api.patch(self.name, &PatchParams::apply("rolegate"), &Patch::Strategic(patch)).await?;
        Ok(())
    }
}

fn host(client: &WebhookClientConfig) -> Option<String> {
    if let Some(service) = &client.service {
        return Some(format!("{}.{}.svc", service.name, service.namespace));
    }
    let url: hyper::Uri = client.url.as_ref()?.parse().ok()?;
    Some(url.host()?.trim_matches(['[', ']']).into())
}
