//! A smaller copy of a role, to start a custom one from.

mod rules;
mod touch;

use self::rules::Trimmer;
use super::excess::excess;
use super::manifest::{Adjustment, RoleManifest};
use super::metadata::{self, UnreadableMetadata};
use super::migrate::{MigrateError, MigrateOptions, Migrated, rewrite};
use super::{Resolved, Section, UnknownResource, require_no_typo, spell_target};
use crate::model::labels;
use crate::preview::Unanswerable;
use crate::rbac::{Permission, Target};
use crate::rules::PermissionBan;
use crate::text::{Listed, Quoted, Text};

/// The subresources on which `get` does more than read. Over WebSockets it is enough to open a session.
const SESSIONS: [&str; 7] = [
    "pods/exec",
    "pods/root-exec",
    "pods/attach",
    "pods/portforward",
    "pods/proxy",
    "services/proxy",
    "nodes/proxy",
];

const DISPLAY_NAME: &str = "cpaas.io/display-name";

/// The starts of the label and annotation keys that would not be true of a copy.
const NOT_COPIED: [&str; 15] = [
    labels::OFFICIAL,
    DISPLAY_NAME,
    "auth.cpaas.io/role.id",
    "auth.cpaas.io/creator",
    "cpaas.io/creator",
    "cpaas.io/operator",
    "cpaas.io/updated-at",
    "helm.sh/",
    "meta.helm.sh/",
    "app.kubernetes.io/managed-by",
    "app.kubernetes.io/instance",
    "kubectl.kubernetes.io/",
    "argocd.argoproj.io/tracking-id",
    "helm.toolkit.fluxcd.io/",
    "kustomize.toolkit.fluxcd.io/name",
];

/// How to trim.
#[derive(Clone, Debug, Default)]
pub struct TrimOptions {
    /// The copy's name.
    pub name: Text,
    /// The copy's name in the console.
    pub display_name: Option<String>,
    /// Whether to keep only `get`, `list` and `watch`.
    pub read_only: bool,
    /// Whether a read-only copy keeps `get` on the subresources that open a session, such as `pods/exec`.
    pub keep_sessions: bool,
    /// FunctionResources to leave out; `*` and `?` are wildcards.
    pub without: Vec<String>,
    /// Resources that the copy must not reach.
    pub without_resources: Vec<Target>,
    /// Label keys to replace in selectors: the old, then the new.
    pub swap_labels: Vec<(Text, Text)>,
    /// The FunctionResources that no custom role may refer to.
    pub forbidden: Vec<Text>,
    /// What custom roles may not grant.
    pub forbidden_permissions: Vec<PermissionBan>,
}

impl TrimOptions {
    /// The bans that hold for the copy.
    fn bans(&self) -> impl Iterator<Item = &PermissionBan> {
        self.forbidden_permissions.iter().filter(|ban| ban.applies_to(&self.name))
    }
}

/// The copy, and how it differs from its source.
#[derive(Clone, Debug)]
pub struct Trimmed {
    /// The copy.
    pub manifest: RoleManifest,
    /// What was dropped or replaced.
    pub adjustments: Vec<Adjustment>,
    /// What the user should know before applying it.
    pub notes: Vec<String>,
}

impl Trimmed {
    /// The copy in the form that ACP 4.5 needs. `source` is the role that it was trimmed from.
    pub fn migrated(&self, source: &Resolved, options: MigrateOptions) -> Result<Migrated, MigrateError> {
        let copy = self.manifest.read_back();
        rewrite(&Resolved::new(&copy, source.level(), source.catalog)?, &self.manifest.metadata, options)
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
    #[error(transparent)]
    UnreadableMetadata(#[from] UnreadableMetadata),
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
    let mut adjustments = Vec::new();
    let mut metadata = metadata::copy(source.role, json, &NOT_COPIED, &mut adjustments)?;
    metadata.name = options.name.clone();
    metadata.annotations.extend(options.display_name.clone().map(|name| (DISPLAY_NAME.into(), name)));
    let trimmer = Trimmer {
        options,
        sessions: if options.read_only && !options.keep_sessions { sessions() } else { Vec::new() },
        bans: options.bans().collect(),
        adjustments: &mut adjustments,
    };
    let manifest = RoleManifest::template(metadata, trimmer.spec(source)?);

    // These checks read the finished manifest, so they do not depend on how it was made.
    let copy = manifest.read_back();
    let copy = Resolved::new(&copy, source.level(), source.catalog)?;
    require_within(&copy, source)?;
    require_out_of_reach(&copy, options)?;
    let mut notes = if options.read_only { kept_sessions(&copy) } else { Vec::new() };
    notes.extend(never_granted(source, &options.without_resources));
    Ok(Trimmed { manifest, adjustments, notes })
}

fn require_within(copy: &Resolved, source: &Resolved) -> Result<(), TrimError> {
    let gained = excess(&copy.resolution, &source.resolution)?.sections;
    let rows = Section::rows(&gained);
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
fn require_out_of_reach(copy: &Resolved, options: &TrimOptions) -> Result<(), TrimError> {
    for grant in &copy.resolution.grants {
        let banned = || options.bans().find_map(|ban| Some(ban.first_granted(grant.permissions)?.1));
        if let Some(target) =
            touch::first_reached(grant.permissions.targets, &options.without_resources).or_else(banned)
        {
            let (through, target) = (Quoted(grant.through.name().unwrap_or_default()), spell_target(target));
            let cause = format!("{} selects {through}, which grants {}", grant.entry, Quoted(&target));
            return Err(TrimError::StillReaches(cause));
        }
    }
    Ok(())
}

fn never_granted(source: &Resolved, unwanted: &[Target]) -> impl Iterator<Item = String> {
    let is_granted = |target| {
        source.resolution.grants.iter().any(|grant| touch::reaches(grant.permissions.targets, target))
    };
    unwanted.iter().filter(move |target| !is_granted(target)).map(|target| {
        format!(
            "--without-resource {} dropped nothing: the source does not grant it",
            Quoted(&spell_target(target))
        )
    })
}

fn sessions() -> Vec<Target> {
    SESSIONS.into_iter().map(|resource| Permission::on("get", "", resource).target).collect()
}

fn kept_sessions(copy: &Resolved) -> Vec<String> {
    let is_granted = |target: &Target| {
        copy.resolution.grants.iter().any(|grant| touch::reaches(grant.permissions.targets, target))
    };
    let note = |target| format!("get on {} can open a session over WebSockets", spell_target(&target));
    sessions().into_iter().filter(is_granted).map(note).collect()
}
