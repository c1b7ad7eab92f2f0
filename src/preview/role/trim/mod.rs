//! A smaller copy of a role, to start a custom one from.

mod manifest;
mod metadata;
mod rules;

use std::fmt::Display;

pub use self::manifest::RoleManifest;
use self::rules::Trimmer;
use super::excess::excess;
use super::show::allows_some_objects;
use super::{Resolved, UnknownResource, require_no_typo, spell_target};
use crate::preview::Unanswerable;
use crate::rbac::{Permission, Target};
use crate::text::{Listed, Quoted, Text};

/// Subresources on which `get` does more than read: over WebSockets it is enough to open a session.
const SESSIONS: [&str; 4] = ["pods/exec", "pods/attach", "pods/portforward", "nodes/proxy"];

/// How to trim.
#[derive(Clone, Debug, Default)]
pub struct TrimOptions {
    /// The copy's name.
    pub name: Text,
    /// The copy's name in the console.
    pub display_name: Option<String>,
    /// Whether to keep only `get`, `list` and `watch`.
    pub read_only: bool,
    /// FunctionResources to leave out; `*` and `?` are wildcards.
    pub without: Vec<String>,
    /// Resources that the copy must not reach.
    pub without_resources: Vec<Target>,
    /// Label keys to replace in selectors: the old, then the new.
    pub swap_labels: Vec<(Text, Text)>,
    /// The FunctionResources that no custom role may refer to.
    pub forbidden: Vec<Text>,
}

/// The copy, and how it differs from its source.
#[derive(Clone, Debug)]
pub struct Trimmed {
    /// The copy.
    pub manifest: RoleManifest,
    /// What was dropped or replaced.
    pub changes: Vec<Change>,
    /// What it still grants that may come as a surprise.
    pub notes: Vec<String>,
}

/// One thing that was dropped or replaced.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// Its field path in the source.
    pub path: String,
    /// What was done, and why.
    pub message: String,
}

impl Change {
    fn new(path: impl Display, message: impl Display) -> Self {
        Self { path: path.to_string(), message: message.to_string() }
    }
}

/// Why a role cannot be trimmed as asked.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says it")]
pub enum TrimError {
    #[error(transparent)]
    Unanswerable(#[from] Unanswerable),
    #[error("the copy needs a name of its own, or applying it would replace its source")]
    SameName,
    #[error(
        "{0} is not a field that rolegate knows, and a copy without it might grant more; remove it first"
    )]
    UnknownField(String),
    #[error("the source's metadata cannot be read: labels and annotations must be maps of strings")]
    UnreadableMetadata,
    #[error(
        "--read-only cannot trim an aggregating role: its verbs are in the ClusterRoles that it selects. \
         Label read-only ClusterRoles and select those with --swap-label"
    )]
    ReadOnlyAggregation,
    #[error("--without-resource: {0}")]
    MistypedResource(#[from] UnknownResource),
    #[error("--without {0}")]
    NoSuchReference(String),
    #[error("--swap-label: no selector of the role uses the label {}", Quoted(.0))]
    NoSuchLabel(Text),
    #[error("{0}; select other ClusterRoles with --swap-label")]
    StillReaches(String),
    #[error("the copy would grant more than its source: {0}")]
    GrantsMore(String),
    #[error("nothing is left of the role")]
    NothingLeft,
}

/// Trims `source`. `json` is its manifest, if there is one to take labels and annotations from.
pub fn trim(source: &Resolved, json: Option<&str>, options: &TrimOptions) -> Result<Trimmed, TrimError> {
    if options.name == source.role.name() {
        return Err(TrimError::SameName);
    }
    if let Some(unknown) = source.role.schema_errors.first() {
        return Err(TrimError::UnknownField(unknown.path.to_string()));
    }
    options.without_resources.iter().try_for_each(|target| require_no_typo(source, target))?;
    let mut changes = Vec::new();
    let metadata = metadata::copy(source.role, json, options, &mut changes)?;
    let spec = Trimmer { options, changes: &mut changes }.spec(source)?;
    let manifest = RoleManifest::new(metadata, spec);

    // What follows judges the manifest as it will be read back, not the way in which it was made.
    let copy = manifest.read_back();
    let copy = Resolved::new(&copy, source.level(), source.catalog)?;
    require_within(&copy, source)?;
    require_out_of_reach(&copy, &options.without_resources)?;
    let mut notes = if options.read_only { sessions(&copy) } else { Vec::new() };
    notes.extend(never_granted(source, &options.without_resources));
    Ok(Trimmed { manifest, changes, notes })
}

fn require_within(copy: &Resolved, source: &Resolved) -> Result<(), TrimError> {
    let gained = excess(&copy.resolution, &source.resolution)?.sections;
    let rows = gained.iter().flat_map(|section| &section.permissions);
    let described = rows.flat_map(|row| {
        row.verbs.iter().map(|verb| {
            let permission = Permission { target: row.target.clone(), verb: verb.clone() };
            format!("{permission} through {}", Quoted(row.through.as_deref().unwrap_or(&row.entry)))
        })
    });
    if gained.is_empty() {
        Ok(())
    } else {
        Err(TrimError::GrantsMore(Listed::first(3, described).to_string()))
    }
}

/// Nothing can be subtracted from a ClusterRole that a selector brings in.
fn require_out_of_reach(copy: &Resolved, unwanted: &[Target]) -> Result<(), TrimError> {
    for grant in &copy.resolution.grants {
        if let Some(target) = rules::first_reached(grant.permissions.targets, unwanted) {
            let (through, target) = (Quoted(grant.through.name().unwrap_or_default()), spell_target(target));
            let cause = format!("{} selects {through}, which grants {}", grant.entry, Quoted(&target));
            return Err(TrimError::StillReaches(cause));
        }
    }
    Ok(())
}

fn never_granted(source: &Resolved, unwanted: &[Target]) -> impl Iterator<Item = String> {
    let is_granted = |target| {
        source.resolution.grants.iter().any(|grant| rules::reaches(grant.permissions.targets, target))
    };
    unwanted.iter().filter(move |target| !is_granted(target)).map(|target| {
        format!(
            "--without-resource {} dropped nothing: the source does not grant it",
            Quoted(&spell_target(target))
        )
    })
}

fn sessions(copy: &Resolved) -> Vec<String> {
    let is_granted = |resource: &&str| {
        let wanted = Permission::on("get", "", resource);
        copy.resolution.grants.iter().any(|grant| allows_some_objects(grant.permissions, &wanted))
    };
    let note = |resource| {
        format!(
            "get on {resource} can open a session over WebSockets; drop it with --without-resource {resource}"
        )
    };
    SESSIONS.into_iter().filter(is_granted).map(note).collect()
}
