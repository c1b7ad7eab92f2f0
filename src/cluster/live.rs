//! Puts a verdict's questions to the API server.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};

use k8s_openapi::api::authorization::v1::{
    NonResourceAttributes, ResourceAttributes, SubjectAccessReview, SubjectAccessReviewSpec,
};
use kube::api::PostParams;
use kube::{Api, Client};
use tokio::sync::Semaphore;

use super::stored;
use crate::engine::Answers;
use crate::model::User;
use crate::rbac::{Permission, Target};
use crate::rules::{LiveQuery, Scope};

/// Whole lists being read at once. Each may be as large as the catalog.
const CONCURRENT_LISTS: usize = 2;

/// The requester, with everything that an authorizer may go by.
#[derive(Clone, Debug)]
pub struct Subject<'a> {
    /// Their name and groups.
    pub user: &'a User,
    /// Their uid.
    pub uid: Option<&'a str>,
    /// What else the authenticator said about them, such as a token's scopes.
    pub extra: Option<BTreeMap<String, Vec<String>>>,
}

/// The API server, as something to ask.
pub struct Live {
    client: Client,
    lists: Semaphore,
}

impl Live {
    /// Asks through `client`.
    pub fn new(client: Client) -> Self {
        Self { client, lists: Semaphore::new(CONCURRENT_LISTS) }
    }

    /// Answers at least one of `questions`, and stops where an answer may have made the rest moot.
    pub async fn ask(
        &self,
        questions: &[LiveQuery],
        subject: &Subject<'_>,
        answers: &mut Answers,
    ) -> Result<(), kube::Error> {
        for question in questions {
            match question {
                LiveQuery::Read(lookup) => {
                    let _permit = if matches!(lookup.scope, Scope::Named(_)) {
                        None
                    } else {
                        self.lists.acquire().await.ok()
                    };
                    answers.record_read(
                        lookup.clone(),
                        stored::read(&self.client, lookup).await?.unwrap_or_default(),
                    );
                }
                LiveQuery::Holds(permissions) => {
                    if self.holds_all(permissions, subject, answers).await? {
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    async fn holds_all(
        &self,
        permissions: &[Permission],
        subject: &Subject<'_>,
        answers: &mut Answers,
    ) -> Result<bool, kube::Error> {
        let reviews = Api::<SubjectAccessReview>::all(self.client.clone());
        for permission in permissions {
            let review =
                SubjectAccessReview { spec: access_review(permission, subject), ..Default::default() };
            let is_held =
                reviews.create(&PostParams::default(), &review).await?.status.is_some_and(|it| it.allowed);
            answers.record_right(permission.clone(), is_held);
            if !is_held {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn access_review(permission: &Permission, subject: &Subject<'_>) -> SubjectAccessReviewSpec {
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

/// Stands for "every name". Asking with no name would be passed by a rule with `resourceNames: [""]`.
fn name_that_nobody_holds() -> String {
    format!("rolegate-any-{:016x}", RandomState::new().hash_one(()))
}
