//! `rolegate serve`.

mod logging;

use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use tokio::signal::unix::{SignalKind, signal};

use self::logging::LogArgs;
use super::sources::{self, Requester, Sources};
use super::tls::TlsArgs;
use crate::catalog::Catalog;
use crate::cluster::{self, Live, Store};
use crate::config_file::ConfigFile;
use crate::server::{ListenAddress, Parts, Server, spawn_apart};

/// One thread answers more reviews than an API server can send. On a large node, more would only take memory.
const MAX_WORKERS: usize = 4;

/// Run the admission webhook
#[derive(clap::Args)]
pub struct Args {
    /// Address for /mutate and /validate, over TLS; `:PORT` is every address
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:9443")]
    listen: ListenAddress,
    /// Address for /metrics, /healthz and /readyz, over plain HTTP
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:9090")]
    metrics_listen: ListenAddress,
    /// Config file, reloaded when it changes
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// After SIGTERM, how long to go on serving while the Service's endpoints catch up
    #[arg(long, value_name = "DURATION", default_value = "5s", value_parser = humantime::parse_duration)]
    shutdown_delay: Duration,
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    tls: TlsArgs,
    #[command(flatten)]
    logging: LogArgs,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    args.logging.install()?;
    let workers = std::thread::available_parallelism().map_or(1, NonZero::get).min(MAX_WORKERS);
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(workers).enable_all().build()?;
    let outcome = runtime.block_on(serve(args));
    // Long enough for tasks to be dropped and clean up, without waiting on a stuck DNS lookup or file read.
    runtime.shutdown_timeout(Duration::from_secs(1));
    outcome.map(|()| ExitCode::SUCCESS)
}

async fn serve(args: Args) -> anyhow::Result<()> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let config = ConfigFile::open(args.config.as_deref())?;
    let (store, live) = open_catalog(&args.sources).await?;
    if let Some(notice) = sources::skipped_rules(&store.catalog(), Requester::Known) {
        tracing::warn!("{notice}");
    }
    let bind = |address: ListenAddress| address.bind().with_context(|| format!("cannot listen on {address}"));
    let (webhook, probes) = (bind(args.listen)?, bind(args.metrics_listen)?);
    let identity = args.tls.start().await?;
    tracing::info!(
        webhook = %webhook.local_addr()?,
        metrics = %probes.local_addr()?,
        mode = %config.current().mode,
        version = env!("CARGO_PKG_VERSION"),
        "listening"
    );
    let stop = async {
        tokio::select! {
            _ = terminate.recv() => args.shutdown_delay,
            // Someone at a terminal, with no endpoints to wait for.
            _ = interrupt.recv() => Duration::ZERO,
        }
    };
    Server::new(Parts { config, store, live, identity })?.run(webhook, probes, stop).await?;
    tracing::info!("stopped");
    Ok(())
}

async fn open_catalog(sources: &Sources) -> anyhow::Result<(Arc<Store>, Option<Live>)> {
    if !sources.cluster {
        return Ok((Arc::new(Store::new(sources.load()?)), None));
    }
    let live = Live::new(sources::connect().await?);
    let store = Arc::new(Store::new(Catalog::of_cluster()));
    let written = Arc::clone(&store);
    // With a client and a thread of its own, a re-list delays neither reviews nor their live reads.
    spawn_apart("catalog", async move {
        cluster::follow(cluster::connect().await.map_err(std::io::Error::other)?, &written).await;
        Ok(())
    })?;
    Ok((store, Some(live)))
}
