//! `rolegate role migrate`.

use std::process::ExitCode;

use anyhow::{anyhow, ensure};
use itertools::Itertools;

use super::input::Input;
use super::manifests::{ManifestFormat, Printout};
use crate::cli::layout::{ConfigArg, word};
use crate::cli::sections::tables;
use crate::cli::sources::Sources;
use crate::preview::role::{self, LimitedRules, MigrateError, MigrateOptions, Resolved};
use crate::rules::AcpVersion;
use crate::text::Quoted;

/// Rewrite a role for ACP 4.5, with aggregationRules instead of references to FunctionResources
///
/// It prints the role under the same name, and the ClusterRoles that it selects. If aggregation cannot express
/// where a rule applies, it prints nothing, lists those rules and exits with 2, until you choose --limited-rules.
#[derive(clap::Args)]
pub(super) struct Args {
    /// A RoleTemplate's name in the catalog, a file, a folder, or - for standard input. Every custom role in it
    /// is migrated
    role: String,
    #[command(flatten)]
    migration: MigrateFlags,
    #[command(flatten)]
    config: ConfigArg,
    #[command(flatten)]
    sources: Sources,
    /// How to print the result
    #[arg(long, short, default_value = "yaml")]
    output: ManifestFormat,
}

/// The flags that `role migrate` and `role trim` share.
#[derive(clap::Args)]
pub(super) struct MigrateFlags {
    /// For ACP 4.5: what to do with rules that are limited to some clusters, projects or namespaces, which
    /// aggregation cannot express
    #[arg(long, value_name = "CHOICE")]
    limited_rules: Option<LimitedRulesFlag>,
    /// For ACP 4.5: drop the rules of the scope kube-public, which ACP's published schema refuses
    #[arg(long)]
    without_kube_public: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LimitedRulesFlag {
    /// Leave them out, so the role grants less
    Drop,
    /// Grant them without their limits, so the role grants more. A rule that has no scope at all is dropped
    Widen,
}

impl MigrateFlags {
    pub(super) fn is_given(&self) -> bool {
        self.limited_rules.is_some() || self.without_kube_public
    }

    pub(super) fn options(&self) -> MigrateOptions {
        let limited_rules = self.limited_rules.map(|choice| match choice {
            LimitedRulesFlag::Drop => LimitedRules::Drop,
            LimitedRulesFlag::Widen => LimitedRules::Widen,
        });
        MigrateOptions { limited_rules, without_kube_public: self.without_kube_public }
    }
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut config = args.config.load()?.as_ref().clone();
    config.settings.acp_version = config.settings.acp_version.max(Some(AcpVersion::ENDS_REFERENCES));
    let settings = &config.settings;
    let input = Input::read_with_manifests(&args.role, &args.sources)?;
    let (built_in, custom): (Vec<_>, Vec<_>) =
        input.roles.values().partition(|role| settings.is_built_in(&role.template.metadata));
    ensure!(
        !custom.is_empty(),
        "{} holds no custom RoleTemplate; the platform migrates its built-in roles, and `role trim` makes a \
         custom copy of one",
        Quoted(&args.role)
    );

    let (mut printout, mut failures) = (Printout::default(), Vec::new());
    let skipped = built_in
        .iter()
        .map(|role| format!("note: {} is built in, so it is left out", word(role.template.name())));
    printout.remarks.extend(skipped);
    for source in &custom {
        let migrated = Resolved::new(&source.template, settings.default_level(), &input.catalog)
            .map_err(MigrateError::from)
            .and_then(|resolved| {
                role::migrate(&resolved, source.json.as_deref(), settings, args.migration.options())
            });
        let (title, start) =
            (format!("RoleTemplate {}", word(source.template.name())), printout.remarks.len());
        match migrated {
            Ok(migrated) => printout.add_migrated(migrated),
            Err(error) => failures.push(format!("{title}: {}", describe(error))),
        }
        if custom.len() > 1 && printout.remarks.len() > start {
            printout.remarks.insert(start, format!("{title}:"));
        }
    }
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    printout.check_and_print(args.output, &input.catalog, &config)
}

/// The error, with the rules that it is about.
pub(super) fn describe(error: MigrateError) -> anyhow::Error {
    match &error {
        MigrateError::Limited(rules) => anyhow!("{error}\n{}", tables("At", rules).join("\n")),
        _ => error.into(),
    }
}
