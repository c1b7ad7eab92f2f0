//! `rolegate role trim`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use jiff::Timestamp;

use super::input::Input;
use crate::cli::layout::{self, pair};
use crate::cli::sources::Sources;
use crate::config_file::ConfigFile;
use crate::engine::Engine;
use crate::offline;
use crate::preview::role::{self, Resolved, TrimOptions, parse_target};
use crate::rbac::Target;
use crate::rules::Action;
use crate::text::{Text, escape_commands, escaped_json};

/// Copy a role and trim it: the copy never grants more than its source, and passes `check`
///
/// Forbidden and dead references and an export's server and Helm metadata are always dropped. The copy goes
/// to standard output, and what was dropped to standard error.
#[derive(clap::Args)]
pub struct Args {
    /// A RoleTemplate's name in the catalog, a file that holds one, or - for standard input
    role: String,
    /// The copy's name
    #[arg(long)]
    name: Text,
    /// The copy's name in the console
    #[arg(long, value_name = "TEXT")]
    display_name: Option<String>,
    /// Keep only get, list and watch
    #[arg(long)]
    read_only: bool,
    /// Drop the reference to this FunctionResource; * and ? are wildcards
    #[arg(long, value_name = "NAME")]
    without: Vec<String>,
    /// Drop whatever reaches this resource or its subresources, such as secrets or deployments.apps
    #[arg(long, value_name = "RESOURCE", value_parser = parse_target)]
    without_resource: Vec<Target>,
    /// In an aggregating role, select by the label key NEW wherever it selects by OLD
    #[arg(long, value_name = "OLD=NEW", value_parser = pair)]
    swap_label: Vec<(Text, Text)>,
    /// The webhook's configuration, for its forbidden list and rule actions
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    sources: Sources,
    /// How to print the copy
    #[arg(long, short, default_value = "yaml")]
    output: Output,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Output {
    Yaml,
    Json,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let config = ConfigFile::open(args.config.as_deref())?.current();
    let options = TrimOptions {
        name: args.name,
        display_name: args.display_name,
        read_only: args.read_only,
        without: args.without,
        without_resources: args.without_resource,
        swap_labels: args.swap_label,
        forbidden: config.settings.forbidden.clone(),
    };
    let input = Input::read(&args.role, &args.sources.load()?)?;
    let source = input.only()?;
    let resolved = Resolved::new(&source.template, config.settings.default_level(), &input.catalog)?;
    let trimmed = role::trim(&resolved, source.json.as_deref(), &options)?;
    let text = match args.output {
        Output::Yaml => serde_saphyr::to_string(&trimmed.manifest)?,
        Output::Json => escaped_json(&trimmed.manifest)?,
    };
    // JSON can escape these. In YAML they would stand raw.
    let reorders_text = |character| matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    ensure!(
        !text.contains(reorders_text) && escape_commands(&text) == text,
        "the role holds characters that reorder text or command a CI runner; use --output json"
    );
    let warnings = check(&text, Engine { config: &config, catalog: &input.catalog, now: Timestamp::now() })?;

    let changes = trimmed.changes.iter().map(|change| format!("{}: {}\n", change.path, change.message));
    let notes = trimmed.notes.iter().map(|note| format!("note: {note}\n"));
    anstream::eprint!("{}", escape_commands(&String::from_iter(changes.chain(notes).chain([warnings]))));
    layout::print(&text)?;
    Ok(ExitCode::SUCCESS)
}

/// Puts the very text that is to be printed through `check`, and returns its warnings.
fn check(text: &str, engine: Engine) -> anyhow::Result<String> {
    let reports = offline::judge_text("the copy", text, engine.catalog, engine.config, engine.now)?;
    let findings = reports.into_iter().next().context("the copy is not a RoleTemplate")?.findings;
    let lines = |action| {
        let found = findings.iter().filter(move |finding| finding.action == action);
        found.map(|finding| format!("[{}] {}: {}", finding.rule, finding.path, finding.message))
    };
    let denials = Vec::from_iter(lines(Action::Deny)).join("\n");
    ensure!(denials.is_empty(), "the copy would be denied:\n{denials}");
    Ok(lines(Action::Warn).map(|warning| format!("warning: {warning}\n")).collect())
}
