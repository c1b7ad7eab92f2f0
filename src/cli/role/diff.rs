//! `rolegate role diff`.

use std::collections::BTreeSet;
use std::process::ExitCode;

use anyhow::ensure;
use serde_json::json;

use super::input::{Input, Role};
use super::sections::{self, HEADER, tables};
use crate::cli::layout::{self, word};
use crate::cli::report::note;
use crate::cli::sources::Sources;
use crate::preview::Unanswerable;
use crate::preview::role::{self, Diff, Resolved, Section};
use crate::text::escaped_json;

const NO_CHANGE: &str = "No permission is gained or lost.";

/// List the permissions that a change gains and loses
///
/// Where either side holds several roles, they are paired by name. FunctionResources and ClusterRoles
/// beside the roles count for that side only.
#[derive(clap::Args)]
pub struct Args {
    /// The role before: a name in the catalog, a file, a folder, or - for standard input
    old: String,
    /// The role after, likewise
    new: String,
    /// Exit with 1 if any role gains a permission, or may as soon as another object is created
    #[arg(long)]
    fail_on_gain: bool,
    #[command(flatten)]
    sources: Sources,
    /// How to print the answer
    #[arg(long, short, default_value = "table")]
    output: Output,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Output {
    /// For people
    Table,
    /// For programs
    Json,
    /// For a pull request
    Markdown,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    ensure!(args.old != "-" || args.new != "-", "standard input can be only one of OLD and NEW");
    let catalog = args.sources.load()?;
    let (old, new) = (Input::read(&args.old, &catalog)?, Input::read(&args.new, &catalog)?);
    let names = BTreeSet::from_iter(old.roles.keys().chain(new.roles.keys()));
    if names.is_empty() {
        note("neither OLD nor NEW holds a RoleTemplate");
    }
    let pairs = match (old.only(), new.only()) {
        (Ok(before), Ok(after)) => vec![(Some(before), Some(after))],
        _ => names.into_iter().map(|name| (old.roles.get(name), new.roles.get(name))).collect(),
    };
    let mut diffs = Vec::new();
    for (before, after) in pairs {
        diffs.push(role::diff(resolve(before, &old)?.as_ref(), resolve(after, &new)?.as_ref())?);
    }
    diffs.retain(|diff| !diff.is_empty());

    layout::print(&match args.output {
        Output::Json => escaped_json(&json!({"roles": diffs}))?,
        _ if diffs.is_empty() => NO_CHANGE.into(),
        Output::Table => Vec::from_iter(diffs.iter().flat_map(table)).join("\n\n"),
        Output::Markdown => Vec::from_iter(diffs.iter().flat_map(markdown)).join("\n\n"),
    })?;
    Ok(ExitCode::from(u8::from(args.fail_on_gain && diffs.iter().any(Diff::may_gain))))
}

fn resolve<'a>(role: Option<&'a Role>, side: &'a Input) -> Result<Option<Resolved<'a>>, Unanswerable> {
    role.map(|role| Resolved::new(&role.template, &side.catalog)).transpose()
}

fn title(diff: &Diff, show: fn(&str) -> String) -> String {
    let [old, new] =
        [&diff.old, &diff.new].map(|name| name.as_ref().map(|name| show(&word(name).to_string())));
    let role = match (old, new) {
        (Some(old), Some(new)) if old != new => format!("{old} to {new}"),
        (Some(old), None) => format!("{old} (removed)"),
        (None, Some(new)) => format!("{new} (new)"),
        (_, new) => new.unwrap_or_default(),
    };
    let count = |sections: &[Section]| {
        sections.iter().flat_map(|section| &section.permissions).map(|row| row.verbs.len()).sum::<usize>()
    };
    format!("RoleTemplate {role}: {} gained, {} lost", count(&diff.gained), count(&diff.lost))
}

fn table(diff: &Diff) -> Vec<String> {
    let mut blocks = vec![title(diff, str::to_owned)];
    blocks.extend(diff.notes.iter().map(|note| format!("note: {note}")));
    blocks.extend(tables("Gained at", &diff.gained).chain(tables("Lost at", &diff.lost)));
    blocks
}

fn markdown(diff: &Diff) -> Vec<String> {
    let line = |cells: [String; 3]| format!("| {} |", cells.join(" | "));
    let mut blocks = vec![format!("### {}", title(diff, code))];
    blocks.extend(diff.notes.iter().map(|note| format!("**Note:** {}", code(note))));
    for (heading, sections) in [("Gained", &diff.gained), ("Lost", &diff.lost)] {
        for section in sections {
            blocks.push(format!("**{heading}** at {}", code(&sections::scope(&section.scope))));
            let rows = section.permissions.iter().map(|row| sections::cells(row).map(|cell| code(&cell)));
            let head = [HEADER.map(String::from), HEADER.map(|_| "---".into())];
            blocks.push(Vec::from_iter(head.into_iter().chain(rows).map(line)).join("\n"));
        }
    }
    blocks
}

/// In a code span nothing is a link, a mention or HTML. The two characters that could end the span or its
/// cell occur only inside quotes, where a JSON escape means the same.
fn code(escaped: &str) -> String {
    format!("`{}`", escaped.replace('`', r"\u0060").replace('|', r"\u007c"))
}
