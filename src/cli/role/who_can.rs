//! `rolegate role who-can`.

use std::process::ExitCode;

use itertools::Itertools;
use serde::Serialize;

use super::question::permission;
use crate::cli::layout::{ConfigArg, Output, columns, word, words};
use crate::cli::sections::{holder_cells, origin, scope};
use crate::cli::sources::Sources;
use crate::preview::role::{self, Permitted, PlaceFilter, WhoCan};
use crate::text::{Listed, Text};

const NOT_READ: &str = "Kubernetes' own RoleBindings are not read, so they may give this to others too.";
/// How many names of objects one cell shows. The JSON output has them all.
const SHOWN_NAMES: usize = 5;

/// List the users and groups that hold a permission, each with its binding, role and entry
///
/// It reads UserBindings and ClusterRoleBindings. Kubernetes' own RoleBindings are not read. The exit status is 1
/// if nobody is found.
#[derive(clap::Args)]
pub(super) struct Args {
    /// The verb, such as get
    verb: String,
    /// The resource, such as secrets, pods/log, deployments.apps or /healthz
    resource: String,
    /// Ask about the one object of this name
    #[arg(long, value_name = "NAME")]
    resource_name: Option<Text>,
    /// List only those who may hold it in this project
    #[arg(long)]
    project: Option<Text>,
    /// List only those who may hold it on this cluster
    #[arg(long, value_name = "CLUSTER")]
    on: Option<Text>,
    /// List only those who may hold it in this namespace
    #[arg(long, short)]
    namespace: Option<Text>,
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    config: ConfigArg,
    /// How to print the answer
    #[arg(long, short, default_value = "table")]
    output: Output,
}

#[derive(Serialize)]
struct WithNote {
    #[serde(flatten)]
    found: WhoCan,
    note: &'static str,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let wanted = permission(&args.verb, &args.resource, args.resource_name)?;
    let place = PlaceFilter { cluster: args.on, project: args.project, namespace: args.namespace };
    let (config, catalog) = (args.config.load()?, args.sources.load()?);
    let found = role::who_can(&wanted, &place, config.settings.default_level(), &catalog)?;
    let status = ExitCode::from(u8::from(found.subjects.is_empty()));
    args.output.print(&WithNote { found, note: NOT_READ }, |answer| table(&answer.found))?;
    Ok(status)
}

fn table(found: &WhoCan) -> String {
    let header = ["SUBJECT", "PLACE", "BINDING", "ROLE", "FROM", "APPLIES AT"];
    let mut blocks = vec![match found.subjects.as_slice() {
        [] => "No UserBinding or ClusterRoleBinding gives this to anybody.".into(),
        subjects => columns(header, subjects.iter().map(cells)),
    }];
    for (what, names) in [
        ("Bound roles", words(&found.missing_roles.iter().collect_vec())),
        ("References", words(&found.unresolved.iter().collect_vec())),
    ] {
        blocks.extend(
            (!names.is_empty())
                .then(|| format!("{what} that the catalog lacks, and this answer leaves out: {names}")),
        );
    }
    blocks.push(NOT_READ.into());
    blocks.join("\n\n")
}

fn cells(permitted: &Permitted) -> [String; 6] {
    let [subject, place, binding] = holder_cells(&permitted.holder);
    let mut from = origin(&permitted.entry, permitted.through.as_ref());
    if !permitted.resource_names.is_empty() {
        from += &format!(
            " (only {})",
            Listed::first(SHOWN_NAMES, permitted.resource_names.iter().map(|it| word(it)))
        );
    }
    [subject, place, binding, word(&permitted.role).to_string(), from, scope(&permitted.scope)]
}
