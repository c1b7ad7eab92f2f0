//! A user's OpenShift groups, which ClusterPulse matches against the subjects of a policy.

use kube::Client;
use kube::api::{Api, ApiResource, DynamicObject, GroupVersionKind, ListParams};

use crate::cluster::call::{CallError, with_retries};

const PAGE_SIZE: u32 = 500;

/// The groups could not be read, so the user may be in any of them.
#[derive(Debug, thiserror::Error)]
pub enum GroupsError {
    /// The cluster is not OpenShift.
    #[error("the cluster does not serve groups.user.openshift.io")]
    NotServed,
    /// The request failed, for example because it was forbidden.
    #[error("cannot list groups.user.openshift.io: {0}")]
    Unreadable(CallError),
}

/// Returns the sorted names of the Group objects that list `user`. An empty list means that there are none.
pub async fn openshift_groups(client: &Client, user: &str) -> Result<Vec<String>, GroupsError> {
    let resource = ApiResource::from_gvk(&GroupVersionKind::gvk("user.openshift.io", "v1", "Group"));
    let api = Api::<DynamicObject>::all_with(client.clone(), &resource);
    let (mut names, mut params) = (Vec::new(), ListParams::default().limit(PAGE_SIZE));
    loop {
        let page = with_retries(|| api.list(&params)).await.map_err(|error| match error.status_code() {
            Some(404) => GroupsError::NotServed,
            _ => GroupsError::Unreadable(error),
        })?;
        let joined = page.items.into_iter().filter(|group| has_member(group, user));
        names.extend(joined.filter_map(|group| group.metadata.name));
        params.continue_token = page.metadata.continue_.filter(|token| !token.is_empty());
        if params.continue_token.is_none() {
            names.sort();
            return Ok(names);
        }
    }
}

fn has_member(group: &DynamicObject, user: &str) -> bool {
    let users = group.data.get("users").and_then(|users| users.as_array());
    users.is_some_and(|users| users.iter().any(|member| member == user))
}
