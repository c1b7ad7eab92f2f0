//! `rolegate role show`.

use std::process::ExitCode;

use super::input::Input;
use super::question::permission;
use crate::cli::layout::{ConfigArg, Output, columns, word, words};
use crate::cli::sections::{HOLDER_HEADER, holder_cells, tables};
use crate::cli::sources::Sources;
use crate::preview::role::{self, Can, Resolved, RoleOverview};
use crate::text::Text;

/// List what a role grants, which entry each permission comes from, and whom the role is bound to
#[derive(clap::Args)]
pub(super) struct Args {
    /// A RoleTemplate's name in the catalog, a file that holds one, or - for standard input
    role: String,
    /// Ask whether the role grants one thing, such as `get secrets` or `update deployments.apps/scale`. The exit
    /// status is 1 for no
    #[arg(long, num_args = 2, value_names = ["VERB", "RESOURCE"], action = clap::ArgAction::Set)]
    can: Vec<String>,
    /// Ask about the one object of this name
    #[arg(long, value_name = "NAME", requires = "can")]
    resource_name: Option<Text>,
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    config: ConfigArg,
    /// How to print the answer
    #[arg(long, short, default_value = "table")]
    output: Output,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let wanted = match args.can.as_slice() {
        [verb, resource] => Some(permission(verb, resource, args.resource_name)?),
        _ => None,
    };
    let input = Input::read(&args.role, &args.sources.load()?)?;
    let config = args.config.load()?;
    let role = Resolved::new(&input.only()?.template, config.settings.default_level(), &input.catalog)?;
    let Some(wanted) = wanted else {
        args.output.print(&role::show(&role)?, shown_table)?;
        return Ok(ExitCode::SUCCESS);
    };
    role::require_no_typo(&role, &wanted.target)?;
    let can = role::can(&role, &wanted)?;
    args.output.print(&can, can_table)?;
    Ok(ExitCode::from(u8::from(!can.allowed)))
}

fn shown_table(shown: &RoleOverview) -> String {
    let mut blocks = vec![format!("RoleTemplate {}, level {}", word(&shown.role), word(&shown.level))];
    blocks.extend(shown.scopes.is_empty().then(|| "It grants nothing.".into()));
    blocks.extend(tables("At", &shown.scopes));
    blocks.extend(unresolved(&shown.unresolved));
    blocks.extend(list("Generated ClusterRoles", &shown.generated_cluster_roles));
    if !shown.bound_to.is_empty() {
        blocks.push(format!("Bound to\n{}", columns(HOLDER_HEADER, shown.bound_to.iter().map(holder_cells))));
    }
    blocks.join("\n\n")
}

fn can_table(can: &Can) -> String {
    let mut blocks = vec![if can.allowed { "yes" } else { "no" }.to_owned()];
    blocks.extend(tables("At", &can.scopes));
    blocks.extend(tables("Only for some names, at", &can.named_only));
    blocks.extend(unresolved(&can.unresolved));
    blocks.join("\n\n")
}

fn unresolved(names: &[Text]) -> Option<String> {
    list("References that the catalog lacks, and this answer leaves out", names)
}

fn list(heading: &str, names: &[Text]) -> Option<String> {
    (!names.is_empty()).then(|| format!("{heading}: {}", words(names)))
}
