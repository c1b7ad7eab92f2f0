//! `rolegate check`: the webhook's verdict on files.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use jiff::Timestamp;

use super::report::{Format, Report, note};
use super::sources::{RequesterKnowledge, Sources, skipped_rules};
use crate::config_file::ConfigFile;
use crate::manifests::{Exclusions, ReadOptions};
use crate::model::{User, labels};
use crate::offline::{self, Judgement, TreeChange, Trees};
use crate::text::Text;

/// Judge manifest files as the webhook would, before they are applied
///
/// Each object gets its defaults and is then validated. Faults that the change causes in other objects are
/// reported too. The exit status is 0 if everything is admitted, 1 if something is denied, and 2 if something
/// could not be checked.
#[derive(clap::Args)]
pub(super) struct Args {
    /// YAML or JSON files, folders of them, or - for standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    sources: Sources,
    /// The files before the change, such as a checkout of the target branch. An object that is found there, or
    /// in the cluster with --cluster, is judged as an update
    #[arg(long, value_name = "PATH")]
    base: Vec<PathBuf>,
    /// Treat each object that only --base holds as deleted
    #[arg(long, requires = "base")]
    prune: bool,
    #[command(flatten)]
    read: ReadArgs,
    /// The config file that the webhook runs with
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// Judge the change as if this user made it, with the rights that they have before the change
    #[arg(long = "as", value_name = "USER")]
    user: Option<Text>,
    /// A group of that user; may be repeated
    #[arg(long = "as-group", value_name = "GROUP", requires = "user")]
    groups: Vec<Text>,
    /// How to print the findings
    #[arg(long, short, value_enum, default_value_t)]
    output: Format,
}

/// The flags that say how the files of a change are read.
#[derive(clap::Args)]
pub(super) struct ReadArgs {
    /// Leave out the files that match this pattern, on both sides of the change. It is written as in a
    /// .gitignore file at the top of each given folder; may be repeated
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,
    /// The namespace of the objects that name none
    #[arg(long, short, value_parser = namespace)]
    namespace: Option<Text>,
}

impl ReadArgs {
    pub(super) fn options(&self) -> anyhow::Result<ReadOptions> {
        let exclude = Exclusions::new(&self.exclude).context("a pattern of --exclude is not valid")?;
        Ok(ReadOptions { exclude, namespace: self.namespace.clone() })
    }
}

fn namespace(name: &str) -> Result<Text, &'static str> {
    if labels::is_namespace(name) { Ok(name.into()) } else { Err("no namespace can have this name") }
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let config = ConfigFile::open(args.config.as_deref())?.current();
    let user = args.user.map(|name| User::impersonated(name, args.groups));

    let options = args.read.options()?;
    let (surroundings, trees) =
        rayon::join(|| args.sources.load_surroundings(), || Trees::read(&args.base, &args.paths, &options));
    let (surroundings, trees) = (surroundings?, trees?);
    for error in &trees.left_out {
        note(format!("left out of --base: {error}"));
    }
    if !args.base.is_empty() && trees.old.objects.iter().all(|object| object.known_kind.is_none()) {
        note("--base holds no object of a kind that rolegate knows");
    }
    let comparison = TreeChange::new(&trees, &surroundings, args.prune, &config.settings.default_labels);
    let requester = if user.is_some() { RequesterKnowledge::Known } else { RequesterKnowledge::Unnamed };
    let before = comparison.transitions.first().filter(|_| !comparison.is_partial).map(|it| &it.before);
    skipped_rules(before.unwrap_or(&surroundings.catalog), requester).iter().for_each(note);

    let Judgement { objects, errors, passed_over } =
        offline::judge_change(&comparison, &config, user.as_ref(), Timestamp::now())?;
    let mut changed = comparison.transitions.iter().flat_map(|transition| &transition.changed);
    let fallback_file = changed.find_map(|pair| match (pair.old, pair.new) {
        (_, Some(new)) => Some(new.file().to_owned()),
        (old, None) => old.map(|old| trees.moved_to_new_tree(old)),
    });
    let status =
        Report { objects, errors, passed_over, strict: args.strict, fallback_file }.print(args.output)?;
    // The process is about to end, and freeing every object one by one would only take time.
    std::mem::forget(comparison);
    std::mem::forget((trees, surroundings));
    Ok(status)
}
