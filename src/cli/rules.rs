//! `rolegate rules`.

use std::process::ExitCode;

use strum::VariantArray;

use super::layout::{self, columns};
use crate::rules::{Rule, Version};
use crate::text::Listed;

/// List the rules, or explain one with a failing and a fixed example
#[derive(clap::Args)]
pub(super) struct Args {
    /// A rule's id, such as forbidden-reference
    #[arg(value_parser = Rule::named)]
    rule: Option<Rule>,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    layout::print(&args.rule.map_or_else(table, explanation))?;
    Ok(ExitCode::SUCCESS)
}

fn table() -> String {
    let row = |rule: &Rule| {
        [rule.id(), rule.default_action_in_words(), &rule.needs().to_string(), rule.summary()]
            .map(String::from)
    };
    columns(["RULE", "ACTION", "NEEDS", "FIRES WHEN"], Rule::VARIANTS.iter().map(row))
}

fn explanation(rule: Rule) -> String {
    let (action, kinds) = (rule.default_action_in_words(), Listed::first(usize::MAX, rule.kinds()));
    let mut blocks = vec![
        format!("{rule}: {}", rule.summary()),
        format!("Action: {action}. Kinds: {kinds}. Needs: {}.", rule.needs()),
        rule.details(),
    ];
    if let Some(example) = rule.example() {
        blocks.push(example.circumstances());
        for version in [Version::Failing, Version::Fixed] {
            let indented = example.manifests(version).trim_end().replace('\n', "\n    ");
            blocks.push(format!("{version}:\n\n    {indented}"));
        }
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n")
}
