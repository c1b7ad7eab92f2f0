//! `rolegate role diff`: the part of `rolegate diff` that is about RoleTemplates.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{bail, ensure};
use itertools::Itertools;
use serde_json::json;

use super::input::{Input, is_path};
use crate::catalog::Catalog;
use crate::cli::diff::DiffArgs;
use crate::engine::Config;
use crate::model::{AnyObject, Kind};
use crate::preview::diff::{Diff, RolePair, States};

/// List the permissions that roles gain and lose through a change
///
/// This is `rolegate diff`, limited to RoleTemplates. If each side holds one role, the two are compared whatever
/// their names are. Otherwise roles are paired by name.
#[derive(clap::Args)]
pub(super) struct Args {
    /// The role before the change: a name in the catalog, a file, a folder, or - for standard input
    old: String,
    /// The role after the change, given in the same way
    new: String,
    #[command(flatten)]
    options: DiffArgs,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    ensure!(args.old != "-" || args.new != "-", "standard input can be only one of OLD and NEW");
    let config = args.options.config.load()?;
    let compared = if is_path(&args.old) && is_path(&args.new) {
        of_trees(&args, &config)?
    } else {
        of_named(&args, &config)?
    };
    let mut diff = Diff::default();
    for (states, pairs) in &compared {
        states.require_lookups(pairs)?;
        diff.append(states.diff_roles(pairs));
    }
    if let Some(undecided) = diff.undecided.first() {
        bail!("{} cannot be compared: {}", undecided.object, undecided.cause);
    }
    args.options.print(&diff, &json!({"roles": diff.roles}))
}

type Compared<'a> = Vec<(States<'a>, Vec<RolePair>)>;

/// Compares two paths. A role of the catalog is included if the change affects it.
fn of_trees<'a>(args: &Args, config: &'a Config) -> anyhow::Result<Compared<'a>> {
    let trees = args.options.read_trees(Path::new(&args.old), Path::new(&args.new))?;
    if let Some(error) = trees.left_out.first() {
        return Err(error.clone().into());
    }
    let [old, new] = [&trees.old, &trees.new].map(|tree| {
        let roles = tree.objects.iter().filter(|object| object.known_kind == Some(Kind::RoleTemplate));
        roles.exactly_one().ok().map(|role| role.stored_name())
    });
    let renamed =
        old.zip(new).filter(|(old, new)| old != new).map(|(old, new)| RolePair { old, new, file: None });
    let with_pairs = |states: States<'a>| {
        let mut pairs = states.affected_roles();
        if let Some(renamed) = &renamed {
            pairs.retain(|pair| pair.old != renamed.old && pair.new != renamed.new);
            pairs.insert(0, renamed.clone());
        }
        (states, pairs)
    };
    Ok(args.options.states(&trees, config)?.into_iter().map(with_pairs).collect())
}

/// Compares two sides of which at least one is the name of a role in the catalog.
fn of_named<'a>(args: &Args, config: &'a Config) -> anyhow::Result<Compared<'a>> {
    let catalog = args.options.sources.load()?;
    let (old, new) = (Input::read(&args.old, &catalog)?, Input::read(&args.new, &catalog)?);
    let names = match (old.roles.keys().exactly_one(), new.roles.keys().exactly_one()) {
        (Ok(old), Ok(new)) => BTreeSet::from([(old, new)]),
        _ => old.roles.keys().chain(new.roles.keys()).map(|name| (name, name)).collect(),
    };
    let pairs =
        names.into_iter().map(|(old, new)| RolePair { old: old.clone(), new: new.clone(), file: None });
    let states =
        States::new(&own_roles(&old), &own_roles(&new), BTreeMap::new(), config.settings.default_level());
    Ok(vec![(states, pairs.collect())])
}

/// The catalog of `input`, with no other roles than those that it stands for.
fn own_roles(input: &Input) -> Catalog {
    let mut catalog = input.catalog.clone();
    catalog.retain(Kind::RoleTemplate, |_| false);
    for role in input.roles.values() {
        catalog.insert(AnyObject::RoleTemplate(role.template.clone()));
    }
    catalog
}
