//! The webhook's HTTPS listener, the plain one for probes and metrics, and the work in the background.

mod audit;
mod body;
mod connections;
mod heavy_work;
mod listen;
mod metrics;
mod probes;
mod refusal;
mod reply;
mod review;
mod review_log;
mod routes;
mod supervisor;
pub mod wire;

use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tracing_appender::non_blocking::ErrorCounter;

use self::heavy_work::HeavyWork;
pub(crate) use self::listen::ListenAddress;
use self::metrics::Metrics;
pub use self::reply::Reply;
pub(crate) use self::supervisor::Supervisor;
use crate::cluster::{Live, Store, events};
use crate::config_file::ConfigFile;
use crate::engine::Engine;
use crate::tls::Identity;

/// What a server is made of.
pub(crate) struct Parts {
    /// The configuration, which follows its file.
    pub config: ConfigFile,
    /// The catalog.
    pub store: Arc<Store>,
    /// The API server, if the catalog is a cache of one.
    pub live: Option<Live>,
    /// The client that writes Events, unless there is no cluster or they are turned off.
    pub events: Option<kube::Client>,
    /// The certificate.
    pub identity: Identity,
    /// Counts the log lines that could not be written.
    pub dropped_log_lines: ErrorCounter,
}

/// A webhook server.
pub(crate) struct Server {
    parts: Parts,
    metrics: Metrics,
    bodies: body::Allowance,
    heavy_work: HeavyWork,
    /// This is cancelled when shutdown begins. From then on the server is unready, but it still serves.
    draining: CancellationToken,
}

impl Server {
    /// A server that is not listening yet.
    pub(crate) fn new(parts: Parts) -> prometheus::Result<Arc<Self>> {
        Ok(Arc::new(Self {
            parts,
            metrics: Metrics::new()?,
            bodies: body::Allowance::default(),
            heavy_work: HeavyWork::default(),
            draining: CancellationToken::new(),
        }))
    }

    /// Serves until `stop` says how much longer to accept connections, and then answers the last reviews.
    ///
    /// It fails at once if any background work of `supervisor` ends.
    pub(crate) async fn run(
        self: Arc<Self>,
        webhook: TcpListener,
        probes: TcpListener,
        supervisor: Supervisor,
        stop: impl Future<Output = Duration>,
    ) -> anyhow::Result<()> {
        self.start_background_work(probes, &supervisor)?;
        let stop_accepting = async {
            let delay = stop.await;
            self.draining.cancel();
            tracing::info!(delay = %humantime::format_duration(delay), "shutting down: unready, and still serving");
            tokio::time::sleep(delay).await;
        };
        tokio::select! {
            outcome = connections::serve(&self, webhook, stop_accepting) => Ok(outcome?),
            Some(failure) = supervisor.failure() => Err(failure),
        }
    }

    fn start_background_work(
        self: &Arc<Self>,
        probes: TcpListener,
        supervisor: &Supervisor,
    ) -> std::io::Result<()> {
        // Probes get a thread of their own, so that a flood of reviews cannot get the pod restarted.
        let server = Arc::clone(self);
        supervisor.spawn_runtime("probes", async move || Ok(probes::serve(server, probes).await?))?;
        if self.parts.config.has_file() {
            let server = Arc::clone(self);
            supervisor.spawn_thread("config", move || {
                server.parts.config.follow();
                Ok(())
            })?;
        }
        let (found, to_publish) = watch::channel(Vec::new());
        if self.parts.live.is_some() {
            let server = Arc::clone(self);
            supervisor.spawn_thread("audit", move || audit::follow(&server, &found))?;
        }
        if let Some(client) = self.parts.events.clone() {
            let server = Arc::clone(self);
            supervisor.spawn_task("events", async move {
                let count = |was_written| server.metrics.count_event(was_written);
                events::publish(&client, &server.parts.store, to_publish, count).await;
                Ok(())
            });
        }
        Ok(())
    }

    /// Runs `work` with the newest configuration and catalog.
    fn with_engine<T>(&self, work: impl FnOnce(Engine<'_>) -> T) -> T {
        let (config, catalog) = (self.parts.config.current(), self.parts.store.catalog());
        work(Engine { config: &config, catalog: &catalog, now: Timestamp::now() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::Catalog;

    /// Runs a server that is never told to stop, with the extra background work that `start` adds.
    async fn failure_with(start: impl FnOnce(&Supervisor)) -> String {
        let parts = Parts {
            config: ConfigFile::default(),
            store: Arc::new(Store::new(Catalog::default())),
            live: None,
            events: None,
            identity: Identity::new().unwrap(),
            dropped_log_lines: tracing_appender::non_blocking(std::io::sink()).0.error_counter(),
        };
        let [webhook, probes] =
            [(); 2].map(|()| "127.0.0.1:0".parse::<ListenAddress>().unwrap().bind().unwrap());
        let supervisor = Supervisor::default();
        start(&supervisor);
        let running = Server::new(parts).unwrap().run(webhook, probes, supervisor, std::future::pending());
        tokio::time::timeout(Duration::from_secs(120), running).await.unwrap().unwrap_err().to_string()
    }

    #[tokio::test]
    async fn stops_with_an_error_when_background_work_returns_fails_or_panics() {
        let starts: [fn(&Supervisor); 6] = [
            |it| it.spawn_thread("tested", || Ok(())).unwrap(),
            |it| it.spawn_thread("tested", || panic!("on purpose")).unwrap(),
            |it| it.spawn_runtime("tested", async || anyhow::bail!("on purpose")).unwrap(),
            |it| it.spawn_runtime("tested", async || panic!("on purpose")).unwrap(),
            |it| it.spawn_task("tested", async { Ok(()) }),
            |it| it.spawn_task("tested", async { panic!("on purpose") }),
        ];
        for start in starts {
            assert_eq!(failure_with(start).await, "the background task \"tested\" has ended");
        }
    }
}
