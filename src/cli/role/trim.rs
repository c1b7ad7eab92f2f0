//! `rolegate role trim`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use jiff::Timestamp;

use super::input::Input;
use crate::cli::layout::{self, pair};
use crate::cli::sources::Sources;
use crate::engine::{Change, Engine, Origin, Request};
use crate::manifests;
use crate::model::{Document, Kind};
use crate::preview::role::{self, Resolved, TrimOptions, parse_target};
use crate::rbac::Target;
use crate::rules::Action;
use crate::server::ConfigFile;
use crate::text::Text;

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
    let resolved = Resolved::new(&source.template, &input.catalog)?;
    let trimmed = role::trim(&resolved, source.json.as_deref(), &options)?;
    let text = match args.output {
        Output::Yaml => serde_saphyr::to_string(&trimmed.manifest)?,
        Output::Json => layout::json(&trimmed.manifest)?,
    };
    // JSON has them escaped. In YAML they would stand raw, and a reviewer would read something else.
    let reorders_text = |character| matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    ensure!(!text.contains(reorders_text), "the role holds characters that reorder text; use --output json");
    let warnings = check(&text, Engine { config: &config, catalog: &input.catalog, now: Timestamp::now() })?;

    let changes = trimmed.changes.iter().map(|change| format!("{}: {}\n", change.path, change.message));
    let notes = trimmed.notes.iter().map(|note| format!("note: {note}\n"));
    anstream::eprint!("{}{warnings}", String::from_iter(changes.chain(notes)));
    layout::print(&text)?;
    Ok(ExitCode::SUCCESS)
}

/// Judges the very text that is to be printed, and returns its warnings.
fn check(text: &str, engine: Engine) -> anyhow::Result<String> {
    let copy = manifests::read_text("the copy", text).complete()?.pop().context("the copy is empty")?;
    copy.storable().map_err(|problem| anyhow::anyhow!("the copy would be refused: {}", problem.message))?;
    let document = Document::parse(&copy.json);
    let change = Change::Create(&document);
    let request = Request { kind: Kind::RoleTemplate, change, user: None, origin: Origin::File };
    let mut object: serde_json::Value = serde_json::from_str(&copy.json)?;
    json_patch::patch(&mut object, &engine.mutate(&request).patch)?;
    let mutated = object.to_string();
    let verdict = engine.validate(&Request { change: Change::Create(&Document::parse(&mutated)), ..request });

    let denials = String::from_iter(verdict.with_action(Action::Deny).map(|denial| format!("\n{denial}")));
    ensure!(denials.is_empty(), "the copy would be denied; mend its source, or trim more:{denials}");
    Ok(verdict.with_action(Action::Warn).map(|warning| format!("warning: {warning}\n")).collect())
}
