//! `rolegate role`: what a RoleTemplate grants.

mod diff;
mod input;
mod show;
mod trim;

use std::process::ExitCode;

/// Show, compare or trim what a RoleTemplate grants
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Show(show::Args),
    Diff(diff::Args),
    Trim(trim::Args),
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    match args.command {
        Command::Show(args) => show::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Trim(args) => trim::run(args),
    }
}
