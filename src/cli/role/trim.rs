//! `rolegate role trim`.

use std::process::ExitCode;

use anyhow::ensure;

use super::input::Input;
use super::manifests::{ManifestFormat, Printout};
use super::migrate::{MigrateFlags, describe};
use crate::cli::layout::{ConfigArg, pair};
use crate::cli::sources::Sources;
use crate::preview::role::{self, Resolved, TrimOptions, parse_target};
use crate::rbac::Target;
use crate::rules::AcpVersion;
use crate::text::Text;

/// Make a smaller copy of a role that passes `check`
///
/// The copy never grants more than its source, unless you choose --limited-rules widen. Forbidden references and
/// permissions, references to nothing, and the metadata of servers and Helm are always dropped. The copy goes to
/// standard output, and what was dropped goes to standard error.
///
/// If the config file has acpVersion 4.5 or later, the copy is printed as `role migrate` would print it.
#[derive(clap::Args)]
pub(super) struct Args {
    /// A RoleTemplate's name in the catalog, a file that holds one, or - for standard input
    role: String,
    /// The copy's name
    #[arg(long)]
    name: Text,
    /// The copy's name in the console
    #[arg(long, value_name = "TEXT")]
    display_name: Option<String>,
    /// Keep only get, list and watch, and drop what opens a session, such as pods/exec
    #[arg(long)]
    read_only: bool,
    /// With --read-only, keep get on pods/exec, pods/attach, pods/portforward and the proxy subresources
    #[arg(long, requires = "read_only")]
    keep_sessions: bool,
    /// Drop the reference to this FunctionResource; * and ? are wildcards
    #[arg(long, value_name = "NAME")]
    without: Vec<String>,
    /// Drop whatever reaches this resource or its subresources, such as secrets or deployments.apps
    #[arg(long, value_name = "RESOURCE", value_parser = parse_target)]
    without_resource: Vec<Target>,
    /// In an aggregating role, select by the label key NEW wherever it selects by OLD
    #[arg(long, value_name = "OLD=NEW", value_parser = pair)]
    swap_label: Vec<(Text, Text)>,
    #[command(flatten)]
    migration: MigrateFlags,
    #[command(flatten)]
    config: ConfigArg,
    #[command(flatten)]
    sources: Sources,
    /// How to print the copy
    #[arg(long, short, default_value = "yaml")]
    output: ManifestFormat,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let config = args.config.load()?;
    let settings = &config.settings;
    let ends_references = settings.acp_version.is_some_and(|version| version >= AcpVersion::ENDS_REFERENCES);
    ensure!(
        ends_references || !args.migration.is_given(),
        "--limited-rules and --without-kube-public need a --config with acpVersion 4.5 or later"
    );
    let options = TrimOptions {
        name: args.name,
        display_name: args.display_name,
        read_only: args.read_only,
        keep_sessions: args.keep_sessions,
        without: args.without,
        without_resources: args.without_resource,
        swap_labels: args.swap_label,
        forbidden: settings.forbidden.clone(),
        forbidden_permissions: settings.forbidden_permissions.clone(),
    };
    let input = Input::read(&args.role, &args.sources.load()?)?;
    let source = input.only()?;
    let resolved = Resolved::new(&source.template, settings.default_level(), &input.catalog)?;
    let trimmed = role::trim(&resolved, source.json.as_deref(), &options)?;

    let mut printout = Printout::default();
    printout.explain(&trimmed.adjustments, &trimmed.notes);
    if ends_references && !trimmed.manifest.read_back().spec.references.is_empty() {
        printout.add_migrated(trimmed.migrated(&resolved, args.migration.options()).map_err(describe)?);
    } else {
        printout.manifests.push(trimmed.manifest);
    }
    printout.check_and_print(args.output, &input.catalog, &config)
}
