//! `rolegate serve`.

mod logging;

use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use tokio::signal::unix::{SignalKind, signal};

use self::logging::{Log, LogArgs};
use super::sources::{self, RequesterKnowledge, Sources};
use super::tls::TlsArgs;
use crate::catalog::Catalog;
use crate::cluster::{self, Live, Store};
use crate::config_file::ConfigFile;
use crate::server::{ListenAddress, Parts, Server, Supervisor};

/// One thread answers more reviews than an API server can send. More than these would only use memory.
const MAX_WORKERS: usize = 4;

/// Run the admission webhook
#[derive(clap::Args)]
pub(super) struct Args {
    /// Address for /mutate and /validate, over TLS; `:PORT` means every address
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:9443")]
    listen: ListenAddress,
    /// Address for /metrics, /healthz and /readyz, over plain HTTP
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:9090")]
    metrics_listen: ListenAddress,
    /// Config file, reloaded when it changes
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// After SIGTERM, how long to keep serving while the Service's endpoints catch up
    #[arg(long, value_name = "DURATION", default_value = "5s", value_parser = humantime::parse_duration)]
    shutdown_delay: Duration,
    /// With --cluster: do not write Kubernetes Events on stored objects that break a rule
    #[arg(long)]
    no_events: bool,
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    tls: TlsArgs,
    #[command(flatten)]
    logging: LogArgs,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let log = args.logging.install()?;
    let workers = std::thread::available_parallelism().map_or(1, NonZero::get).min(MAX_WORKERS);
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(workers).enable_all().build()?;
    let outcome = runtime.block_on(serve(args, &log));
    // Tasks get time to clean up, but a stuck DNS lookup or file read cannot delay the exit.
    runtime.shutdown_timeout(Duration::from_secs(1));
    log.flush();
    outcome
}

async fn serve(args: Args, log: &Log) -> anyhow::Result<ExitCode> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let config = ConfigFile::open(args.config.as_deref())?;
    let supervisor = Supervisor::default();
    let (store, client) = open_catalog(&args.sources, &supervisor).await?;
    if let Some(notice) = sources::skipped_rules(&store.catalog(), RequesterKnowledge::Known) {
        tracing::warn!("{notice}");
    }
    let bind = |address: ListenAddress| address.bind().with_context(|| format!("cannot listen on {address}"));
    let (webhook, probes) = (bind(args.listen)?, bind(args.metrics_listen)?);
    let (identity, certificate_task) = args.tls.open(&args.sources).await?;
    supervisor.spawn_task("certificate", async { Err(certificate_task.await) });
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
            // This comes from a terminal, so there is no Service whose endpoints must catch up.
            _ = interrupt.recv() => Duration::ZERO,
        }
    };
    let server = Server::new(Parts {
        config,
        events: client.clone().filter(|_| !args.no_events),
        live: client.map(|client| Live::new(client, Arc::clone(&store))),
        store,
        identity,
        dropped_log_lines: log.dropped_lines.clone(),
    })?;
    // From here on, errors go to the log. Printing one directly could block, and then the process would not exit.
    if let Err(cause) = server.run(webhook, probes, supervisor, stop).await {
        tracing::error!(cause = format!("{cause:#}"), "exiting, because the server cannot go on safely");
        return Ok(ExitCode::from(2));
    }
    tracing::info!("stopped");
    Ok(ExitCode::SUCCESS)
}

/// Loads the catalog from files, or starts to follow the cluster and returns a client for it.
async fn open_catalog(
    sources: &Sources,
    supervisor: &Supervisor,
) -> anyhow::Result<(Arc<Store>, Option<kube::Client>)> {
    if !sources.cluster {
        return Ok((Arc::new(Store::new(sources.load_files()?)), None));
    }
    let connection = sources.connection()?;
    let client = connection.client().await?;
    let store = Arc::new(Store::new(Catalog::of_cluster()));
    let written = Arc::clone(&store);
    // The watches have their own client and thread, so a long list delays neither reviews nor their queries.
    supervisor.spawn_runtime("catalog", async move || {
        let client = connection.client().await?;
        connection.wait_for_server(&client).await?;
        cluster::follow(&client, &written).await;
        Ok(())
    })?;
    Ok((store, Some(client)))
}
