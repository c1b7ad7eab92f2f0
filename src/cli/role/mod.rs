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
pub(super) struct Args {
    #[command(subcommand)]
    command: RoleCommand,
}

#[derive(clap::Subcommand)]
enum RoleCommand {
    Show(show::Args),
    Diff(diff::Args),
    Trim(trim::Args),
    WhoCan(who_can::Args),
    Migrate(migrate::Args),
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    match args.command {
        RoleCommand::Show(args) => show::run(args),
        RoleCommand::Diff(args) => diff::run(args),
        RoleCommand::Trim(args) => trim::run(args),
        RoleCommand::WhoCan(args) => who_can::run(args),
        RoleCommand::Migrate(args) => migrate::run(args),
    }
}
