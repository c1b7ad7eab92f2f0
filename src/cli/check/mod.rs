//! `rolegate check`: the webhook's verdict on files.

mod baseline;
mod judge;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::ensure;
use jiff::Timestamp;
use rayon::prelude::*;

use self::baseline::Base;
pub use self::baseline::Names;
pub use self::judge::Judge;
use super::report::{Format, Report, note};
use super::sources::{Requester, Sources, skipped_rules};
use crate::config_file::ConfigFile;
use crate::engine::Engine;
use crate::manifests::{self, FileError};
use crate::model::{User, labels};
use crate::text::Text;

/// Judge manifest files as the webhook would, before they are applied
///
/// Each object is mutated, then validated. Exits with 0 if all are admitted, 1 if one is denied, and 2 if
/// the job could not be done in full.
#[derive(clap::Args)]
pub struct Args {
    /// YAML or JSON files, folders of them, or - for standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    sources: Sources,
    /// The objects as they were, such as a checkout of the target branch; those found there are judged as updates
    #[arg(long, value_name = "PATH")]
    base: Vec<PathBuf>,
    /// Also judge the deletion of each object that only --base holds
    #[arg(long, requires = "base")]
    prune: bool,
    /// The config file that the webhook runs with
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// Judge the change as made by this user, whose rights come from --catalog or --cluster
    #[arg(long = "as", value_name = "USER")]
    user: Option<Text>,
    /// A group of that user
    #[arg(long = "as-group", value_name = "GROUP", requires = "user")]
    groups: Vec<Text>,
    /// The namespace of checked objects that name none
    #[arg(long, short, value_parser = namespace)]
    namespace: Option<Text>,
    /// How to print the findings
    #[arg(long, short, value_enum, default_value_t)]
    output: Format,
}

fn namespace(name: &str) -> Result<Text, &'static str> {
    if labels::is_namespace(name) { Ok(name.into()) } else { Err("not a possible namespace") }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let is_piped = |paths: &[PathBuf]| paths.iter().any(|path| path == Path::new("-"));
    ensure!(
        !(is_piped(&args.paths) && is_piped(&args.base)),
        "standard input cannot be both PATH and --base"
    );
    let config = ConfigFile::open(args.config.as_deref())?.current();
    let mut catalog = args.sources.load()?;
    let user = args.user.map(|name| User::impersonated(name, args.groups));
    let names = Names { default_namespace: args.namespace };
    let base = Base::read(&args.base, &names)?;
    let manifests::Manifests { objects, mut problems, files } = manifests::read(&args.paths);

    // An object in a file that could not be read is not a deleted one.
    let deleted =
        if args.prune && problems.is_empty() { base.missing_from(&objects, &names) } else { Vec::new() };
    if problems.is_empty() && objects.is_empty() && deleted.is_empty() {
        // The likely cause is a wrong folder, or a failed command before the pipe.
        if is_piped(&args.paths) {
            problems.push(FileError::in_file("<stdin>", "holds no Kubernetes object"));
        } else if files == 0 {
            let folders = args.paths.iter().map(|path| path.display().to_string());
            problems.extend(
                folders.map(|folder| FileError::in_file(&folder, "holds no .yaml, .yml or .json file")),
            );
        }
    }
    let requester = if user.is_some() { Requester::Known } else { Requester::Unnamed };
    skipped_rules(&catalog, requester).iter().for_each(note);
    baseline::apply(&mut catalog, &objects, &deleted, &names);

    let engine = Engine { config: &config, catalog: &catalog, now: Timestamp::now() };
    let judge = Judge { engine, user: user.as_ref(), names: &names };
    let writes =
        objects.par_iter().filter_map(|object| judge.write(object, base.before(object, &names)).transpose());
    let mut judged = writes.collect::<anyhow::Result<Vec<_>>>()?;
    let passed_over = objects.len() - judged.len();
    judged.extend(deleted.iter().filter_map(|object| judge.deletion(object)));
    Ok(Report { objects: judged, problems, passed_over, strict: args.strict }.print(args.output)?)
}
