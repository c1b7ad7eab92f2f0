//! The webhook's HTTPS listener, and the plain one for probes and metrics.

mod audit;
mod body;
mod listen;
mod metrics;
mod probes;
mod record;
mod refusal;
mod reply;
mod review;
mod routes;
mod webhook;
pub mod wire;

use std::sync::Arc;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

pub use self::listen::ListenAddress;
use self::metrics::Metrics;
pub use self::reply::Reply;
use self::review::HeavyWork;
use crate::cluster::{Live, Store};
use crate::config_file::ConfigFile;
use crate::tls::Identity;

/// What a server is made of.
pub struct Parts {
    /// The configuration, which follows its file.
    pub config: ConfigFile,
    /// The catalog.
    pub store: Arc<Store>,
    /// The API server, if the catalog is a cache of one.
    pub live: Option<Live>,
    /// The certificate.
    pub identity: Identity,
}

/// A webhook server.
pub struct Server {
    parts: Parts,
    metrics: Metrics,
    bodies: body::Allowance,
    heavy_work: HeavyWork,
    /// Cancelled when shutdown begins: the server is unready from then on, and still serves.
    draining: CancellationToken,
}

impl Server {
    /// A server that is not listening yet.
    pub fn new(parts: Parts) -> prometheus::Result<Arc<Self>> {
        Ok(Arc::new(Self {
            parts,
            metrics: Metrics::new()?,
            bodies: body::Allowance::default(),
            heavy_work: HeavyWork::default(),
            draining: CancellationToken::new(),
        }))
    }

    /// Serves until `stop` yields how long to go on accepting, and returns when the last review is answered.
    pub async fn run(
        self: Arc<Self>,
        webhook: std::net::TcpListener,
        probes: std::net::TcpListener,
        stop: impl Future<Output = Duration>,
    ) -> std::io::Result<()> {
        // Probes get a thread of their own, so that no flood of reviews can have the pod restarted.
        let server = Arc::clone(&self);
        spawn_apart("probes", async move { probes::serve(server, probes).await })?;
        let server = Arc::clone(&self);
        std::thread::Builder::new().name("config".into()).spawn(move || server.parts.config.follow())?;
        if self.parts.live.is_some() {
            let server = Arc::clone(&self);
            std::thread::Builder::new().name("audit".into()).spawn(move || audit::follow(&server))?;
        }
        let stop_accepting = async {
            let delay = stop.await;
            self.draining.cancel();
            tracing::info!(delay = %humantime::format_duration(delay), "shutting down: unready, and still serving");
            tokio::time::sleep(delay).await;
        };
        webhook::serve(&self, webhook, stop_accepting).await
    }
}

/// Runs `task` on a thread and a runtime of its own, out of the way of reviews.
pub fn spawn_apart(
    name: &'static str,
    task: impl Future<Output = std::io::Result<()>> + Send + 'static,
) -> std::io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let run = move || {
        if let Err(error) = runtime.block_on(task) {
            tracing::error!(task = name, %error, "a background task has stopped");
        }
    };
    std::thread::Builder::new().name(name.into()).spawn(run).map(drop)
}
