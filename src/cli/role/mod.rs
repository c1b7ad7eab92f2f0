//! `rolegate role`: what a RoleTemplate grants.

mod diff;
mod input;
mod manifests;
mod migrate;
mod question;
mod show;
mod trim;
mod who_can;

use std::process::ExitCode;

/// Show, compare, trim or migrate RoleTemplates, or list who holds a permission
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
    WhoCan(who_can::Args),
    Migrate(migrate::Args),
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    match args.command {
        Command::Show(args) => show::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Trim(args) => trim::run(args),
        Command::WhoCan(args) => who_can::run(args),
        Command::Migrate(args) => migrate::run(args),
    }
}
