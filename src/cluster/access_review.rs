//! Asks the API server whether the requester holds one permission.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};

use k8s_openapi::api::authorization::v1::{
    NonResourceAttributes, ResourceAttributes, SubjectAccessReview, SubjectAccessReviewSpec,
};
use kube::api::PostParams;
use kube::{Api, Client};

use super::call::{CallError, with_retries};
use crate::model::User;
use crate::rbac::{Permission, Target};

/// The requester, with everything that an authorizer may base its decision on.
#[derive(Clone, Debug)]
pub struct AccessSubject<'a> {
    /// Their name and groups.
    pub user: &'a User,
    /// Their uid.
    pub uid: Option<&'a str>,
    /// What else the authenticator said about them, such as a token's scopes.
    pub extra: Option<BTreeMap<String, Vec<String>>>,
}

pub(super) async fn is_held(
    client: &Client,
    permission: &Permission,
    subject: &AccessSubject<'_>,
) -> Result<bool, CallError> {
    let (reviews, params) = (Api::<SubjectAccessReview>::all(client.clone()), PostParams::default());
    let review = SubjectAccessReview { spec: spec(permission, subject), ..Default::default() };
    let answer = with_retries(|| reviews.create(&params, &review)).await?;
    Ok(answer.status.is_some_and(|status| status.allowed))
}

fn spec(permission: &Permission, subject: &AccessSubject<'_>) -> SubjectAccessReviewSpec {
    let mut review = SubjectAccessReviewSpec {
        user: Some(subject.user.name.to_string()),
        groups: Some(subject.user.groups.iter().map(ToString::to_string).collect()),
        uid: subject.uid.map(Into::into),
        extra: subject.extra.clone(),
        ..Default::default()
    };
    let verb = Some(permission.verb.to_string());
    match &permission.target {
        Target::Url(url) => {
            review.non_resource_attributes = Some(NonResourceAttributes { path: Some(url.to_string()), verb })
        }
        Target::Resource { group, resource, name } => {
            let parts = resource.split_once('/').filter(|(_, subresource)| !subresource.is_empty());
            let (resource, subresource) = parts.unwrap_or((resource, ""));
            review.resource_attributes = Some(ResourceAttributes {
                verb,
                group: Some(group.to_string()),
                resource: Some(resource.into()),
                subresource: Some(subresource.into()),
                name: Some(name.as_ref().map_or_else(name_that_nobody_holds, ToString::to_string)),
                ..Default::default()
            });
        }
    }
    review
}

/// Stands for "every name". A request with no name would be allowed by a rule with `resourceNames: [""]`.
fn name_that_nobody_holds() -> String {
    format!("rolegate-any-{:016x}", RandomState::new().hash_one(()))
}
