//! Asks the API server the queries that a verdict depends on.

use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};
use kube::Client;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::access_review::{self, AccessSubject};
use super::call::CallError;
use super::{Store, read};
use crate::catalog::Catalog;
use crate::engine::Answers;
use crate::model::Kind;
use crate::rbac::Permission;
use crate::rules::{LiveQuery, Lookup, Scope};

/// How many reviews may read a list, or hold a large one, at once. A list can be as large as the catalog.
const REVIEWS_WITH_LISTS: usize = 2;
/// A review that has read more objects than this counts as large.
const FEW_OBJECTS: usize = 200;
/// SubjectAccessReviews in flight for one review. At 10 ms each, a thousand take a third of a second.
const ACCESS_REVIEWS_PER_REVIEW: usize = 32;
/// SubjectAccessReviews in flight for all reviews together. Each needs a connection of its own.
const ACCESS_REVIEWS_IN_ALL: usize = 96;

/// The API server, and the limits on what all reviews together may ask it.
pub struct Live {
    client: Client,
    cache: Arc<Store>,
    lists: Semaphore,
    access_reviews: Semaphore,
}

/// What one review has learnt from the API server.
#[derive(Default)]
pub struct Inquiry<'a> {
    /// The answers so far.
    pub answers: Answers,
    objects_read: usize,
    /// A large review keeps it to the end, because the listed objects stay in memory until then.
    list_permit: Option<SemaphorePermit<'a>>,
}

impl Live {
    /// Asks through `client`. A list shares its unchanged objects with `cache`.
    pub fn new(client: Client, cache: Arc<Store>) -> Self {
        Self {
            client,
            cache,
            lists: Semaphore::new(REVIEWS_WITH_LISTS),
            access_reviews: Semaphore::new(ACCESS_REVIEWS_IN_ALL),
        }
    }

    /// Answers at least one of `queries`. It stops early after an answer that may make the others needless.
    pub async fn ask<'a>(
        &'a self,
        queries: &[LiveQuery],
        subject: &AccessSubject<'_>,
        inquiry: &mut Inquiry<'a>,
    ) -> Result<(), CallError> {
        for query in queries {
            match query {
                LiveQuery::Read(lookup) => self.read(lookup, inquiry).await?,
                LiveQuery::Holds(permissions) => {
                    if self.holds_all(permissions, subject, &mut inquiry.answers).await? {
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    async fn read<'a>(&'a self, lookup: &Lookup, inquiry: &mut Inquiry<'a>) -> Result<(), CallError> {
        if !matches!(lookup.scope, Scope::Named(_)) && inquiry.list_permit.is_none() {
            inquiry.list_permit = self.lists.acquire().await.ok();
        }
        if lookup.scope == Scope::All {
            let listed = self.list(lookup.kind).await?;
            inquiry.objects_read += listed.count(lookup.kind);
            inquiry.answers.record_list(lookup.kind, listed);
        } else {
            let objects = read::objects(&self.client, lookup).await?;
            inquiry.objects_read += objects.len();
            inquiry.answers.record_read(lookup.clone(), objects);
        }
        if !inquiry.is_large() {
            inquiry.list_permit = None;
        }
        Ok(())
    }

    /// A copy of the cache in which `kind` is as the cluster has it now.
    async fn list(&self, kind: Kind) -> Result<Catalog, CallError> {
        let copy = Store::new(Catalog::clone(&self.cache.catalog()));
        match read::refresh(&self.client, kind, &copy).await {
            Ok(_) | Err(CallError::NotInstalled) => Ok(Catalog::clone(&copy.catalog())),
            Err(error) => Err(error),
        }
    }

    async fn holds_all(
        &self,
        permissions: &[Permission],
        subject: &AccessSubject<'_>,
        answers: &mut Answers,
    ) -> Result<bool, CallError> {
        // The catalog is usually right that the first permission is missing, so that one is asked alone.
        let (first, rest) = permissions.split_at(permissions.len().min(1));
        for batch in [first, rest] {
            // Answers are taken in order, so the verdict does not depend on which one arrives first.
            let mut replies = stream::iter(batch.to_vec())
                .map(|permission| self.holds(permission, subject))
                .buffered(ACCESS_REVIEWS_PER_REVIEW);
            while let Some((permission, is_held)) = replies.try_next().await? {
                answers.record_right(permission, is_held);
                if !is_held {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    async fn holds(
        &self,
        permission: Permission,
        subject: &AccessSubject<'_>,
    ) -> Result<(Permission, bool), CallError> {
        let _permit = self.access_reviews.acquire().await;
        let is_held = access_review::is_held(&self.client, &permission, subject).await?;
        Ok((permission, is_held))
    }
}

impl Inquiry<'_> {
    /// Returns true if the answers hold so many objects that judging with them is heavy work.
    pub fn is_large(&self) -> bool {
        self.objects_read > FEW_OBJECTS
    }
}
