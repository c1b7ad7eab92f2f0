use std::io::IsTerminal;

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// How `serve` logs, always to standard error.
#[derive(clap::Args)]
#[command(next_help_heading = "Logging")]
pub struct LogArgs {
    /// Format of the log [default: text on a terminal, else json]
    #[arg(long, value_name = "FORMAT")]
    log_format: Option<Format>,
    /// Least level to log: error, warn, info, debug (adds plain allows) or trace (adds the libraries)
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log_level: LevelFilter,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Json,
    Text,
}

impl LogArgs {
    pub fn install(&self) -> anyhow::Result<()> {
        // The libraries log failures that we report ourselves, once and with more context.
        let libraries =
            if self.log_level == LevelFilter::TRACE { LevelFilter::DEBUG } else { LevelFilter::OFF };
        let filter =
            Targets::new().with_default(libraries).with_target(env!("CARGO_CRATE_NAME"), self.log_level);
        let layer = tracing_subscriber::fmt::layer()
            .with_target(false)
            .with_writer(std::io::stderr)
            .log_internal_errors(false);
        let usual = if std::io::stderr().is_terminal() { Format::Text } else { Format::Json };
        let layer = match self.log_format.unwrap_or(usual) {
            Format::Json => {
                layer.json().flatten_event(true).with_current_span(false).with_span_list(false).boxed()
            }
            Format::Text => layer.boxed(),
        };
        Ok(tracing_subscriber::registry().with(layer).with(filter).try_init()?)
    }
}
