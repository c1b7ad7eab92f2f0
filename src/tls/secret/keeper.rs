//! The loop that reads the cluster, asks [`Rotation`] what to do, and does it.

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use futures_util::stream::{BoxStream, StreamExt, select_all};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Secret;
use kube::api::{Api, DynamicObject, ObjectMeta, Patch, PatchParams};
use kube::runtime::{WatchStreamExt, watcher::watch_object};
use tokio::time::{sleep, timeout};

use super::configurations::{self, Configuration};
use super::rotation::{Now, Rotation, Step};
use super::schedule::Schedule;
use super::stored::{Foreign, Stored};
use crate::tls::Identity;
use crate::tls::issue::IssueError;

const PASS_TIMEOUT: Duration = Duration::from_secs(10);
const RETRY_INTERVAL: Duration = Duration::from_secs(2);
/// Keeps a dispute with another writer of `caBundle` from flooding the API server.
const LEAST_INTERVAL: Duration = Duration::from_millis(100);

/// The objects that the replicas share.
#[derive(Clone, Debug)]
pub struct Location {
    /// The Secret's namespace.
    pub namespace: String,
    /// The Secret's name.
    pub secret: String,
    /// The name of both webhook configurations.
    pub configuration: String,
}

#[derive(Debug, thiserror::Error)]
enum PassError {
    #[error("{}", .0.message)]
    Refused(Box<kube::core::Status>),
    #[error("cannot reach the API server: {0}")]
    Unreachable(kube::Error),
    #[error("the API server did not answer within {PASS_TIMEOUT:?}")]
    TimedOut,
    #[error("Secret {0:?} {1}")]
    Foreign(String, Foreign),
    #[error("no webhook configuration is named {0:?}; apply them, or set --webhook-configuration")]
    NoConfiguration(String),
    #[error(transparent)]
    Issue(#[from] IssueError),
}

impl From<kube::Error> for PassError {
    fn from(error: kube::Error) -> Self {
        match error {
            kube::Error::Api(status) => Self::Refused(status),
            other => Self::Unreachable(other),
        }
    }
}

/// Keeps the Secret and both `caBundle`s current in the background, and serves the leaf once it is trusted.
pub fn serve(identity: &Identity, client: kube::Client, location: Location, schedule: Schedule) {
    let keeper = Keeper {
        identity: identity.clone(),
        configurations: configurations::apis(&client),
        secrets: Api::namespaced(client, &location.namespace),
        location,
        rotation: Rotation::new(schedule),
    };
    tokio::spawn(keeper.run());
}

struct Keeper {
    identity: Identity,
    configurations: [Api<DynamicObject>; 2],
    secrets: Api<Secret>,
    location: Location,
    rotation: Rotation,
}

impl Keeper {
    async fn run(mut self) {
        let mut health = self.identity.health();
        let mut changes = self.changes().ready_chunks(64);
        loop {
            let pause = match timeout(PASS_TIMEOUT, self.pass()).await.unwrap_or(Err(PassError::TimedOut)) {
                Ok(pause) => {
                    health.succeeded();
                    pause
                }
                // Another replica took the step first.
                Err(PassError::Refused(status)) if status.code == 409 => Duration::ZERO,
                Err(error) => {
                    health.failed(&error);
                    RETRY_INTERVAL
                }
            };
            let _ = tokio::join!(timeout(pause, changes.next()), sleep(LEAST_INTERVAL));
        }
    }

    /// Only a signal to look again, so a watch that lags or fails delays a step but never misleads one.
    fn changes(&self) -> BoxStream<'static, ()> {
        let secret = watch_object(self.secrets.clone(), &self.location.secret).default_backoff();
        let configurations = self.configurations.iter().map(|api| {
            watch_object(api.clone(), &self.location.configuration).default_backoff().map(drop).boxed()
        });
        select_all(configurations.chain([secret.map(drop).boxed()])).boxed()
    }

    /// Takes at most one step, and returns how long the next pass can wait.
    async fn pass(&mut self) -> Result<Duration, PassError> {
        // Configurations before the Secret: a bundle from a Secret that has since moved on then meets a
        // configuration that has too, and conflicts instead of undoing it.
        let mut configurations = Vec::new();
        for api in &self.configurations {
            configurations.extend(Configuration::read(api, &self.location.configuration).await?);
        }
        let webhooks: Vec<_> = configurations.iter().flat_map(Configuration::webhooks).collect();
        let secret = self.secrets.get_opt(&self.location.secret).await?;
        let data = secret.as_ref().and_then(|secret| secret.data.clone()).unwrap_or_default();
        let stored =
            Stored::decode(&data).map_err(|why| PassError::Foreign(self.location.secret.clone(), why))?;

        let now = Now { wall: Timestamp::now(), monotonic: Instant::now() };
        let plan = self.rotation.plan(stored.as_ref(), &webhooks, now)?;
        if let Some(leaf) = plan.serve {
            self.identity.serve(leaf);
        }
        match plan.step {
            Some(Step::Store(change, next)) => {
                self.store(secret, &next).await?;
                tracing::info!(%change, secret = self.location.secret, "updated the certificate Secret");
            }
            Some(Step::Publish(bundle)) => {
                for configuration in &configurations {
                    configuration.publish(&bundle).await?;
                }
                tracing::info!(configuration = self.location.configuration, "published the caBundle");
            }
            None if webhooks.is_empty() => {
                return Err(PassError::NoConfiguration(self.location.configuration.clone()));
            }
            None => return Ok(self.rotation.pause(now.monotonic)),
        }
        Ok(Duration::ZERO)
    }

    /// Fails with a conflict unless the Secret is still as `read`.
    async fn store(&self, read: Option<Secret>, next: &Stored) -> kube::Result<()> {
        let metadata = ObjectMeta {
            name: Some(self.location.secret.clone()),
            resource_version: read.as_ref().and_then(|secret| secret.metadata.resource_version.clone()),
            ..ObjectMeta::default()
        };
        let secret = Secret { metadata, data: Some(next.encode()), ..Secret::default() };
        let (manager, patch) = match read {
            Some(_) => ("rolegate".into(), Patch::Merge(secret)),
            // RBAC can tie a create to one name only if it is an apply. Under a field manager of its own, an
            // apply conflicts with any that came first.
            None => (format!("rolegate-{:x}", RandomState::new().hash_one(())), Patch::Apply(secret)),
        };
        self.secrets.patch(&self.location.secret, &PatchParams::apply(&manager), &patch).await?;
        Ok(())
    }
}
