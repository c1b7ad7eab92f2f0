//! `rolegate diff`: who gains or loses what through a change.

mod chapters;
mod markdown;
mod native;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::ensure;
use itertools::Itertools;
use jiff::Timestamp;
use serde::Serialize;

use self::chapters::{Block, Chapter};
use super::check::ReadArgs;
use super::layout::{self, ConfigArg, columns};
use super::sources::Sources;
use crate::engine::Config;
use crate::manifests::Manifest;
use crate::offline::{Surroundings, TreeChange, Trees};
use crate::preview::diff::{Diff, States, UndecidedChange};
use crate::text::escaped_json;

/// As the new side this means that everything is deleted.
const NOTHING: &str = "/dev/null";

/// Show who gains or loses what through a change
///
/// It compares roles, bindings and what ClusterPulse shows. The files on each side are laid over the catalog,
/// and an object that only OLD holds is deleted. "No gain" is a guarantee: a change that cannot be decided is
/// listed, and counts as a gain.
#[derive(clap::Args)]
pub(super) struct Args {
    /// The files before the change: a file, a folder, - for standard input, or /dev/null for none
    old: PathBuf,
    /// The files after the change, given in the same way
    new: PathBuf,
    #[command(flatten)]
    options: DiffArgs,
}

/// The flags that `diff` and `role diff` share.
#[derive(clap::Args)]
pub(super) struct DiffArgs {
    /// Exit with 1 if anybody gains anything, or may do so
    #[arg(long)]
    fail_on_gain: bool,
    #[command(flatten)]
    pub sources: Sources,
    #[command(flatten)]
    read: ReadArgs,
    #[command(flatten)]
    pub config: ConfigArg,
    /// How to print the answer
    #[arg(long, short, default_value = "table")]
    output: DiffFormat,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum DiffFormat {
    /// For people
    Table,
    /// For programs
    Json,
    /// For a comment on a pull request
    Markdown,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct JsonDiff<'a> {
    may_gain: bool,
    #[serde(flatten)]
    diff: &'a Diff,
}

pub(super) fn run(Args { old, new, options }: Args) -> anyhow::Result<ExitCode> {
    let (config, trees) = (options.config.load()?, options.read_trees(&old, &new)?);
    let role_bindings = native::role_bindings(&trees);
    let (mut diff, now) = (Diff::default(), Timestamp::now());
    for mut states in options.states(&trees, &config)? {
        states.role_bindings = &role_bindings;
        diff.append(states.diff(now));
    }
    diff.undecided.extend(native::changes(&trees));
    diff.undecided.extend(trees.left_out.iter().map(|error| UndecidedChange {
        object: "A part of OLD".into(),
        cause: format!("it could not be read, so it is not known what it held: {error}"),
    }));
    options.print(&diff, &JsonDiff { may_gain: diff.may_gain(), diff: &diff })
}

impl DiffArgs {
    /// Reads both sides. It is an error if the new side cannot be read in full.
    pub(super) fn read_trees(&self, old: &Path, new: &Path) -> anyhow::Result<Trees> {
        let new = Vec::from_iter((new != Path::new(NOTHING)).then(|| new.to_owned()));
        let trees = Trees::read(&[old.to_owned()], &new, &self.read.options()?)?;
        trees.ensure_complete()?;
        Ok(trees)
    }

    /// The states before and after. There are several pairs only if several copies of one object changed.
    pub(super) fn states<'a>(&self, trees: &Trees, config: &'a Config) -> anyhow::Result<Vec<States<'a>>> {
        let surroundings = Surroundings::from(self.sources.load()?);
        let comparison = TreeChange::new(trees, &surroundings, true, &config.settings.default_labels);
        ensure!(comparison.errors.is_empty(), "{}", comparison.errors.iter().join("\n"));
        let copies = [&trees.old, &trees.new]
            .map(|tree| tree.objects.iter().filter_map(Manifest::object_ref).counts());
        let has_copies =
            |object| copies.iter().any(|counts| counts.get(object).is_some_and(|count| *count > 1));
        let roots = Vec::from_iter(self.sources.catalog.iter().filter_map(|path| path.canonicalize().ok()));
        let is_in_catalog = |manifest: &Manifest| {
            let is_under_a_root = |file: PathBuf| roots.iter().any(|root| file.starts_with(root));
            !roots.is_empty() && Path::new(manifest.file()).canonicalize().is_ok_and(is_under_a_root)
        };
        let states = comparison.transitions.iter().map(|transition| {
            let changed = transition.changed.iter().map(|pair| {
                let manifest = pair.new.or(pair.old).filter(|_| has_copies(&pair.object));
                (pair.object.clone(), manifest.map(|manifest| manifest.file().to_owned()))
            });
            // If the catalog reads the very file that adds an object, that does not show that it existed before.
            let mut before = transition.before.clone();
            for pair in transition.changed.iter().filter(|pair| pair.old.is_none()) {
                if pair.new.is_some_and(is_in_catalog) {
                    before.remove(pair.object.kind, &pair.object.id);
                }
            }
            let level = config.settings.default_level();
            let mut states = States::new(&before, &transition.after, changed.collect(), level);
            states.is_partial = comparison.is_partial;
            states
        });
        Ok(states.collect())
    }

    /// Prints `diff`, or `json` if JSON is asked for, and returns the exit status.
    pub(super) fn print(&self, diff: &Diff, json: &impl Serialize) -> anyhow::Result<ExitCode> {
        layout::print(&match self.output {
            DiffFormat::Json => escaped_json(json)?,
            DiffFormat::Table => text(diff),
            DiffFormat::Markdown => markdown::render(&chapters::conclusion(diff), &chapters::of(diff)),
        })?;
        Ok(ExitCode::from(u8::from(self.fail_on_gain && diff.may_gain())))
    }
}

fn text(diff: &Diff) -> String {
    let mut blocks = Vec::new();
    for Chapter { title, blocks: details, .. } in chapters::of(diff) {
        blocks.push(title);
        blocks.extend(details.into_iter().map(|block| match block {
            Block::Lines(lines) => lines.iter().map(|line| format!("  {line}")).join("\n"),
            Block::Table { heading, header, rows } => format!("{heading}\n{}", columns(header, rows)),
        }));
    }
    blocks.push(chapters::conclusion(diff));
    blocks.join("\n\n")
}
