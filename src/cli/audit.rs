//! `rolegate audit`: applies the current rules to what the cluster already holds.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use jiff::Timestamp;
use strum::VariantArray;
use wildmatch::WildMatch;

use super::report::{Format, Report, note};
use super::sources::{ClusterArgs, RequesterKnowledge, skipped_rules};
use crate::config_file::ConfigFile;
use crate::engine::{Audited, Engine};
use crate::model::JudgedKind;
use crate::offline::ObjectReport;
use crate::text::{Listed, Quoted};

/// Judge the objects that are stored in the cluster that kubectl would use
///
/// Each object is judged exactly as it is stored, so no default labels are added. The actions are those of
/// enforce mode, and the rules on a requester's rights do not run. The exit status is 0 if no rule denies, 1 if
/// one does, and 2 if the cluster could not be read or a name matches nothing.
#[derive(clap::Args)]
pub(super) struct Args {
    /// Report only the objects with one of these names; * and ? are wildcards
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Report only the objects of this kind, such as RoleTemplate; may be repeated
    #[arg(long = "kind", value_name = "KIND", value_parser = kind, value_delimiter = ',')]
    kinds: Vec<JudgedKind>,
    #[command(flatten)]
    cluster: ClusterArgs,
    /// The config file that the webhook runs with
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// How to print the findings
    #[arg(long, short, value_enum, default_value_t)]
    output: Format,
}

/// A ClusterRole has no rules of its own. Its faults are reported on the roles that select it.
fn audited_kinds() -> impl Iterator<Item = JudgedKind> + Clone {
    JudgedKind::VARIANTS.iter().copied().filter(|kind| *kind != JudgedKind::ClusterRole)
}

/// Like kubectl, this takes the singular or the plural, in upper or lower case.
fn kind(text: &str) -> Result<JudgedKind, String> {
    let is_named =
        |it: &JudgedKind| [it.name(), it.kind().plural()].iter().any(|name| name.eq_ignore_ascii_case(text));
    audited_kinds()
        .find(is_named)
        .ok_or_else(|| format!("use one of {}", Listed::first(usize::MAX, audited_kinds())))
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let config = ConfigFile::open(args.config.as_deref())?.current();
    let catalog = args.cluster.open()?.catalog_to_audit()?;
    skipped_rules(&catalog, RequesterKnowledge::Irrelevant).iter().for_each(note);

    let names = Vec::from_iter(args.names.iter().map(|name| WildMatch::new(name)));
    let is_wanted =
        |object: &Audited| names.is_empty() || names.iter().any(|name| name.matches(&object.metadata.name));
    let kinds = audited_kinds().filter(|kind| args.kinds.is_empty() || args.kinds.contains(kind));
    let engine = Engine { config: &config, catalog: &catalog, now: Timestamp::now() };
    let objects = Vec::from_iter(
        kinds.flat_map(|kind| engine.audit_kind(kind)).filter(is_wanted).map(ObjectReport::from),
    );
    // A mistyped name must not look like an object without faults.
    for (name, written) in names.iter().zip(&args.names) {
        let is_found = objects.iter().any(|object| name.matches(&object.name));
        ensure!(is_found, "the cluster has no object to audit with the name {}", Quoted(written));
    }
    Ok(Report { objects, strict: args.strict, ..Report::default() }.print(args.output)?)
}
