//! The command line: one file or folder for each command.

mod access;
mod audit;
mod check;
mod completions;
mod diff;
mod layout;
mod report;
mod role;
mod rules;
mod sections;
mod serve;
mod sources;
mod tls;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Check the roles of Alauda Container Platform and the access policies of ClusterPulse
///
/// rolegate judges RoleTemplates, FunctionResources, UserBindings, the ClusterRoles that roles select,
/// MonitorAccessPolicies and MetricSources. It runs as an admission webhook in the cluster, and on files before
/// they are merged.
#[derive(Parser)]
#[command(name = "rolegate", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Serve(Box<serve::Args>),
    Check(check::Args),
    Diff(diff::Args),
    Audit(audit::Args),
    Rules(rules::Args),
    Role(role::Args),
    Access(access::Args),
    Completions(completions::Args),
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    // This fails only if a provider is already installed.
    let _ = crate::tls::crypto_provider().install_default();
    match run(Cli::parse()) {
        Ok(status) => status,
        Err(error) => {
            anstream::eprintln!("error: {}", crate::text::escape_commands(&describe(&error)));
            ExitCode::from(2)
        }
    }
}

/// The error and its causes. kube's errors repeat their causes in their own text.
fn describe(error: &anyhow::Error) -> String {
    let causes = error.chain().map(ToString::to_string);
    causes
        .reduce(|text, cause| if text.contains(&cause) { text } else { format!("{text}: {cause}") })
        .unwrap_or_default()
}

fn run(cli: Cli) -> anyhow::Result<ExitCode> {
    match cli.command {
        Command::Serve(args) => serve::run(*args),
        Command::Check(args) => check::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Audit(args) => audit::run(args),
        Command::Rules(args) => rules::run(args),
        Command::Role(args) => role::run(args),
        Command::Access(args) => access::run(args),
        Command::Completions(args) => completions::run(args),
    }
}
