//! `rolegate completions`

use std::io::{self, Write};
use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;

use super::Cli;

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "Example: source <(rolegate completions bash)")]
pub(super) struct Args {
    /// The shell to complete in
    shell: Shell,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    // The generator panics on a failed write, which a closed pipe would cause.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "rolegate", &mut script);
    io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}
