//! `rolegate audit`: today's rules on what the cluster already holds.

use std::path::PathBuf;
use std::process::ExitCode;

use jiff::Timestamp;

use super::report::{Format, ObjectReport, Report, note};
use super::sources::{Requester, Sources, skipped_rules};
use crate::config_file::ConfigFile;
use crate::engine::{Audited, Engine};

/// Judge every stored object of the cluster that KUBECONFIG names
///
/// Each is judged as if an administrator created it now, with the actions of enforce mode. Exits with 0 if
/// all would be admitted, 1 if one would be denied, and 2 if the cluster could not be read.
#[derive(clap::Args)]
pub struct Args {
    /// The config file that the webhook runs with
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// How to print the findings
    #[arg(long, short, value_enum, default_value_t = Output::Text)]
    output: Output,
}

/// The formats that need no file to point at.
#[derive(Clone, Copy, clap::ValueEnum)]
enum Output {
    /// One diagnostic a finding
    Text,
    /// Every object with its findings
    Json,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let config = ConfigFile::open(args.config.as_deref())?.current();
    let catalog = Sources { catalog: Vec::new(), cluster: true }.load()?;
    skipped_rules(&catalog, Requester::Irrelevant).iter().for_each(note);
    let engine = Engine { config: &config, catalog: &catalog, now: Timestamp::now() };
    let report =
        Report { objects: engine.audit().map(judged).collect(), strict: args.strict, ..Report::default() };
    Ok(report.print(match args.output {
        Output::Text => Format::Text,
        Output::Json => Format::Json,
    })?)
}

fn judged(Audited { kind, metadata, verdict }: Audited<'_>) -> ObjectReport {
    ObjectReport {
        file: None,
        kind: kind.name().into(),
        namespace: kind.is_namespaced().then(|| metadata.namespace.clone()),
        name: metadata.name.clone(),
        findings: verdict.findings.into_iter().map(Into::into).collect(),
    }
}
