//! The loop that reads the cluster, asks [`Rotation`] what to do, and does it.

use std::convert::Infallible;
use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use futures_util::stream::{BoxStream, StreamExt, select_all};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Secret;
use kube::api::{Api, DynamicObject, ObjectMeta, Patch, PatchParams};
use kube::runtime::{WatchStreamExt, watcher::watch_object};
use tokio::time::{sleep, timeout};

use super::configurations::{self, Configuration};
use super::rotation::{Now, Rotation, RotationStep};
use super::schedule::Schedule;
use super::stored::{Foreign, Stored};
use crate::cluster::connect::{explain, server_time};
use crate::tls::Identity;
use crate::tls::issue::IssueError;

/// The deadline for all the requests of one pass together.
const PASS_TIMEOUT: Duration = Duration::from_secs(10);
const RETRY_INTERVAL: Duration = Duration::from_secs(2);
/// The shortest time between two passes. If another controller keeps overwriting `caBundle`, this limits the
/// load on the API server.
const LEAST_INTERVAL: Duration = Duration::from_millis(100);
/// The watches are replaced this often, because one that has stalled reports nothing, not even an error.
const WATCH_LIFETIME: Duration = Duration::from_secs(30);
/// How many waiting events are answered by one pass.
const EVENTS_A_PASS: usize = 64;

/// The objects that the replicas share.
#[derive(Clone, Debug)]
pub(crate) struct SecretLocation {
    /// The Secret's namespace.
    pub namespace: String,
    /// The Secret's name.
    pub secret: String,
    /// The name of both webhook configurations.
    pub configuration: String,
}

#[derive(Debug, thiserror::Error)]
enum PassError {
    #[error("{}", explain(.0))]
    Request(#[from] kube::Error),
    #[error("the API server did not answer within {PASS_TIMEOUT:?}")]
    TimedOut,
    #[error("Secret {0:?} {1}")]
    Foreign(String, Foreign),
    #[error("no webhook configuration is named {0:?}; apply them, or set --webhook-configuration")]
    NoConfiguration(String),
    #[error(transparent)]
    Issue(#[from] IssueError),
}

/// Keeps the Secret and both `caBundle`s current, and serves the leaf once the API server would accept it.
pub(crate) async fn reconcile(
    identity: Identity,
    client: kube::Client,
    location: SecretLocation,
    schedule: Schedule,
) -> Infallible {
    let reconciler = Reconciler {
        identity,
        configurations: configurations::apis(&client),
        secrets: Api::namespaced(client.clone(), &location.namespace),
        client,
        location,
        rotation: Rotation::new(schedule),
    };
    reconciler.run().await
}

struct Reconciler {
    identity: Identity,
    client: kube::Client,
    configurations: [Api<DynamicObject>; 2],
    secrets: Api<Secret>,
    location: SecretLocation,
    rotation: Rotation,
}

impl Reconciler {
    async fn run(mut self) -> Infallible {
        let mut health = self.identity.health();
        let mut changes = self.changes();
        loop {
            let pause = match timeout(PASS_TIMEOUT, self.pass()).await.unwrap_or(Err(PassError::TimedOut)) {
                Ok(pause) => {
                    health.succeeded();
                    pause
                }
                // Another replica took the step first.
                Err(PassError::Request(kube::Error::Api(status))) if status.code == 409 => Duration::ZERO,
                Err(error) => {
                    health.failed(&error);
                    RETRY_INTERVAL
                }
            };
            if let (Ok(None), ()) = tokio::join!(timeout(pause, changes.next()), sleep(LEAST_INTERVAL)) {
                changes = self.changes();
            }
        }
    }

    /// Signals that it is time to read the objects again, and ends after [`WATCH_LIFETIME`]. The contents of
    /// the events are not used, so a watch that lags or fails can delay a step, but cannot cause a wrong one.
    fn changes(&self) -> BoxStream<'static, ()> {
        let secret = watch_object(self.secrets.clone(), &self.location.secret).default_backoff();
        let configurations = self.configurations.iter().map(|api| {
            watch_object(api.clone(), &self.location.configuration).default_backoff().map(drop).boxed()
        });
        let events = select_all(configurations.chain([secret.map(drop).boxed()]));
        events.take_until(sleep(WATCH_LIFETIME)).ready_chunks(EVENTS_A_PASS).map(drop).boxed()
    }

    /// Takes at most one step, and returns how long the next pass can wait.
    async fn pass(&mut self) -> Result<Duration, PassError> {
        // The configurations are read before the Secret. If another replica changes the Secret and publishes its
        // bundle after that, our older bundle fails with a conflict instead of overwriting the newer one.
        let mut configurations = Vec::new();
        for api in &self.configurations {
            configurations.extend(Configuration::read(api, &self.location.configuration).await?);
        }
        let webhooks: Vec<_> = configurations.iter().flat_map(Configuration::webhooks).collect();
        let secret = self.secrets.get_opt(&self.location.secret).await?;
        let data = secret.as_ref().and_then(|secret| secret.data.clone()).unwrap_or_default();
        let stored =
            Stored::decode(&data).map_err(|why| PassError::Foreign(self.location.secret.clone(), why))?;

        let wall = server_time(&self.client).await?.unwrap_or_else(Timestamp::now);
        let now = Now { wall, monotonic: Instant::now() };
        self.identity.set_server_time(now.wall, now.monotonic);
        let plan = self.rotation.plan(stored.as_ref(), &webhooks, now)?;
        if let Some(leaf) = plan.serve {
            self.identity.serve(leaf);
        }
        match plan.step {
            Some(RotationStep::Store(change, reason, next)) => {
                self.store(secret, &next).await?;
                tracing::info!(%change, %reason, secret = self.location.secret, "updated the certificate Secret");
            }
            Some(RotationStep::Publish(bundle)) => {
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

    /// Writes the Secret. Fails with a conflict if it has changed since it was `read`.
    async fn store(&self, read: Option<Secret>, next: &Stored) -> kube::Result<()> {
        let metadata = ObjectMeta {
            name: Some(self.location.secret.clone()),
            resource_version: read.as_ref().and_then(|secret| secret.metadata.resource_version.clone()),
            ..ObjectMeta::default()
        };
        let secret = Secret { metadata, data: Some(next.encode()), ..Secret::default() };
        let (manager, patch) = match read {
            Some(_) => ("rolegate".into(), Patch::Merge(secret)),
            // RBAC can limit a create to one name only if it is a server-side apply. With a random field manager,
            // this apply fails with a conflict if another replica created the Secret first.
            None => (format!("rolegate-{:x}", RandomState::new().hash_one(())), Patch::Apply(secret)),
        };
        self.secrets.patch(&self.location.secret, &PatchParams::apply(&manager), &patch).await?;
        Ok(())
    }
}
