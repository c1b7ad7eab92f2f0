//! Finds out what a 404 means.
//!
//! Rules that look up a kind are skipped if its CRD is not installed. A proxy or a wrong server URL answers
//! 404 too, so only the API server's own list of resources is taken as proof.

use kube::Client;

use super::call::{CallError, with_retries};
use crate::model::Kind;

/// Turns a 404 for `kind` into [`CallError::NotInstalled`] if that is its cause. Other errors stay as they are.
pub(super) async fn explain(client: &Client, kind: Kind, error: CallError) -> CallError {
    if error.status_code() != Some(404) {
        return error;
    }
    let (resource, wanted) = (super::resource_name(kind), kind.version());
    match served_versions(client, kind).await {
        Ok(versions) if versions.is_empty() => CallError::NotInstalled,
        Ok(versions) if versions.iter().any(|version| version == wanted) => CallError::Unexpected(format!(
            "the request was answered with 404, although the API server serves {resource}; \
             check any proxy in front of the API server"
        )),
        Ok(versions) => CallError::Unexpected(format!(
            "the cluster serves {resource} only as {}, and this release of rolegate reads {wanted}",
            versions.join(", ")
        )),
        Err(cause) => CallError::Unexpected(format!(
            "the request was answered with 404, and the list of API resources cannot be read ({cause}); \
             check that the server URL leads to a Kubernetes API server"
        )),
    }
}

async fn served_versions(client: &Client, kind: Kind) -> Result<Vec<String>, CallError> {
    let groups = with_retries(|| client.list_api_groups()).await?.groups;
    let group = |kind: Kind| groups.iter().find(|group| group.name == kind.group());
    // Any JSON object can be read as an empty list of groups, but every API server has this group.
    group(Kind::ClusterRole).ok_or_else(|| CallError::unreadable("it lists no RBAC group"))?;
    let mut served = Vec::new();
    for version in group(kind).into_iter().flat_map(|group| &group.versions) {
        let list = with_retries(|| client.list_api_group_resources(&version.group_version));
        if list.await?.resources.iter().any(|resource| resource.name == kind.plural()) {
            served.push(version.version.clone());
        }
    }
    Ok(served)
}
