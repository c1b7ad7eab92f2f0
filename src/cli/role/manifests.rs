//! Prints the manifests that `role trim` and `role migrate` make, after checking them.

use std::process::ExitCode;

use anyhow::ensure;
use itertools::Itertools;
use jiff::Timestamp;
use serde::Serialize;
use serde_saphyr::{ser_options, to_string_with_options};

use crate::catalog::Catalog;
use crate::cli::layout::{self, word};
use crate::cli::sections::tables;
use crate::engine::Config;
use crate::offline;
use crate::preview::role::{Adjustment, Migrated, RoleManifest};
use crate::rules::Action;
use crate::text::{escape_commands, escaped_json};

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum ManifestFormat {
    Yaml,
    Json,
}

/// What goes to standard output and to standard error. Nothing is printed until all of it is known to be right.
#[derive(Default)]
pub(super) struct Printout {
    pub manifests: Vec<RoleManifest>,
    pub remarks: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ManifestList<'a> {
    api_version: &'static str,
    kind: &'static str,
    items: &'a [RoleManifest],
}

impl Printout {
    pub(super) fn explain(&mut self, adjustments: &[Adjustment], notes: &[String]) {
        self.remarks.extend(adjustments.iter().map(|it| format!("{}: {}", it.path, it.message)));
        self.remarks.extend(notes.iter().map(|note| format!("note: {note}")));
    }

    pub(super) fn add_migrated(&mut self, migrated: Migrated) {
        self.remarks.extend(tables("Dropped at", &migrated.dropped));
        self.remarks.extend(tables("Widened, no longer only at", &migrated.widened));
        self.explain(&migrated.adjustments, &migrated.notes);
        self.manifests.extend(migrated.manifests);
    }

    /// Puts the very text that is to be printed through `check`. Prints it only if nothing is denied.
    pub(super) fn check_and_print(
        self,
        output: ManifestFormat,
        catalog: &Catalog,
        config: &Config,
    ) -> anyhow::Result<ExitCode> {
        let text = match (output, self.manifests.as_slice()) {
            (ManifestFormat::Yaml, manifests) => yaml(manifests)?,
            (ManifestFormat::Json, [only]) => escaped_json(only)?,
            (ManifestFormat::Json, items) => {
                escaped_json(&ManifestList { api_version: "v1", kind: "List", items })?
            }
        };
        let reports = offline::judge_text("the result", &text, catalog, config, Timestamp::now())?;
        let lines = |action| {
            reports.iter().flat_map(move |report| {
                let found = report.findings.iter().filter(move |finding| finding.action == action);
                found.map(|it| format!("[{}] {} {}: {}", it.rule, word(&report.name), it.path, it.message))
            })
        };
        let denials = lines(Action::Deny).join("\n");
        ensure!(denials.is_empty(), "the result would be denied:\n{denials}");

        for remark in
            self.remarks.into_iter().chain(lines(Action::Warn).map(|line| format!("warning: {line}")))
        {
            anstream::eprintln!("{}", escape_commands(&remark));
        }
        layout::print(&text)?;
        Ok(ExitCode::SUCCESS)
    }
}

fn yaml(manifests: &[RoleManifest]) -> anyhow::Result<String> {
    // Each string stays on one line, so that no part of it can start a line, where a CI runner looks for commands.
    let document = |manifest| to_string_with_options(manifest, ser_options! { prefer_block_scalars: false });
    let text = manifests.iter().map(document).collect::<Result<Vec<_>, _>>()?.join("---\n");
    // JSON can escape all of these. In YAML they would be printed as they are.
    let reorders_text = |character| matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let has_command =
        escape_commands(&text) != text || text.lines().any(|line| line.trim_start().starts_with("::"));
    ensure!(
        !text.contains(reorders_text) && !has_command,
        "the role holds characters that reorder text, or a command for a CI runner; use --output json"
    );
    Ok(text)
}
