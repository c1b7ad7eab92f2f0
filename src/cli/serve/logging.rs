//! The log of `serve`. A thread of its own writes it, so a log that nobody reads cannot block a review.

use std::io::IsTerminal;
use std::time::Duration;

use tracing::level_filters::LevelFilter;
use tracing_appender::non_blocking::{ErrorCounter, NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// How many lines may wait to be written. Further lines are dropped and counted.
const QUEUED_LINES: usize = 2048;
/// How long the process waits for the last lines before it exits.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(1);

/// How `serve` logs. It always logs to standard error.
#[derive(clap::Args)]
#[command(next_help_heading = "Logging")]
pub(super) struct LogArgs {
    /// Format of the log [default: text on a terminal, otherwise json]
    #[arg(long, value_name = "FORMAT")]
    log_format: Option<LogFormat>,
    /// Lowest level to log: error, warn, info, debug (adds every allowed write) or trace (adds the libraries)
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log_level: LevelFilter,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LogFormat {
    Json,
    Text,
}

/// The log that has been installed.
pub(super) struct Log {
    pub dropped_lines: ErrorCounter,
    writer: WorkerGuard,
}

impl LogArgs {
    pub(super) fn install(&self) -> anyhow::Result<Log> {
        // The libraries log failures that rolegate reports itself, once and with more context.
        let libraries =
            if self.log_level == LevelFilter::TRACE { LevelFilter::DEBUG } else { LevelFilter::OFF };
        let filter =
            Targets::new().with_default(libraries).with_target(env!("CARGO_CRATE_NAME"), self.log_level);
        let (queue, writer) = NonBlockingBuilder::default()
            .buffered_lines_limit(QUEUED_LINES)
            .thread_name("log")
            .finish(std::io::stderr());
        let dropped_lines = queue.error_counter();
        let layer =
            tracing_subscriber::fmt::layer().with_target(false).with_writer(queue).log_internal_errors(false);
        let usual = if std::io::stderr().is_terminal() { LogFormat::Text } else { LogFormat::Json };
        let layer = match self.log_format.unwrap_or(usual) {
            LogFormat::Json => layer.json().flatten_event(true).with_span_list(false).boxed(),
            LogFormat::Text => layer.boxed(),
        };
        tracing_subscriber::registry().with(layer).with(filter).try_init()?;
        // The default hook writes to standard error itself. If that blocked, nobody would learn of the panic.
        std::panic::set_hook(Box::new(|panic| {
            tracing::error!(thread = std::thread::current().name(), cause = panic.to_string(), "panicked");
        }));
        Ok(Log { dropped_lines, writer })
    }
}

impl Log {
    /// Waits briefly for the queued lines to be written.
    pub(super) fn flush(self) {
        // If the queue is full, dropping the writer prints to standard output, which may be blocked as well.
        let (done, waiting) = std::sync::mpsc::channel::<()>();
        if std::thread::Builder::new().spawn(move || drop((self.writer, done))).is_ok() {
            let _ = waiting.recv_timeout(FLUSH_TIMEOUT);
        }
    }
}
