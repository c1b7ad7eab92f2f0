//! The same role without references to FunctionResources, which ACP 4.5 no longer supports.

mod form;

use itertools::Itertools;
use strum::VariantNames;

use self::form::{AggregatedForm, cluster_role_name};
use super::manifest::{Adjustment, RoleManifest, WrittenMetadata};
use super::metadata::{self, UnreadableMetadata};
use super::own_label::{OWN_LABEL, own_value};
use super::{PermissionRow, Resolved, Section};
use crate::model::{AggregationScope, AnyObject};
use crate::preview::{Unanswerable, budget, spend};
use crate::rbac::{Entry, Through, selecting_roles};
use crate::rules::Settings;
use crate::text::{Listed, Quoted, Text};

/// kubectl writes this annotation again, and its old value describes the old form.
const LEFT_OUT: [&str; 1] = ["kubectl.kubernetes.io/last-applied-configuration"];
/// How many other roles one note names.
const NAMED_ROLES: usize = 10;

/// How to migrate.
#[derive(Clone, Copy, Debug, Default)]
pub struct MigrateOptions {
    /// What to do with the rules that aggregation cannot express. Without a choice, they are an error.
    pub limited_rules: Option<LimitedRules>,
    /// Whether to drop the rules of the scope `kube-public`.
    pub without_kube_public: bool,
}

/// What to do with a rule that is limited in a way that aggregation cannot express.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LimitedRules {
    /// Leave them out, so the role grants less.
    Drop,
    /// Grant them without their limits, so the role grants more. A rule that has no scope at all is dropped.
    Widen,
}

/// The new form of a role, and how it differs from its source.
#[derive(Clone, Debug)]
pub struct Migrated {
    /// The ClusterRoles and then the RoleTemplate, which is the order to apply them in.
    pub manifests: Vec<RoleManifest>,
    /// The metadata and the references that were dropped although no permission is lost with them.
    pub adjustments: Vec<Adjustment>,
    /// The permissions of the source that are gone.
    pub dropped: Vec<Section>,
    /// The permissions of the source that now apply in more places.
    pub widened: Vec<Section>,
    /// What the user should know before applying it.
    pub notes: Vec<String>,
}

/// Why a role cannot be migrated as asked.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message says it")]
pub enum MigrateError {
    #[error(transparent)]
    Unanswerable(#[from] Unanswerable),
    #[error(transparent)]
    UnreadableMetadata(#[from] UnreadableMetadata),
    #[error(
        "aggregation cannot express where these rules apply; choose what to do with them with \
         --limited-rules drop or --limited-rules widen"
    )]
    Limited(Vec<Section>),
    #[error(
        "{0} is not a field that rolegate knows, and the role might grant more without it; remove it first"
    )]
    UnknownField(String),
    #[error("{0} refers to {name}, which is not allowed in a custom role; remove that entry first", name = Quoted(.1))]
    Forbidden(Entry, Text),
    #[error(
        "{0} has a fault that may keep it from being in force today; `rolegate check` says how to fix it"
    )]
    Faulty(String),
    #[error("the ClusterRole {} already exists, and was not made for this role; rename or relabel it first", Quoted(.0))]
    ClusterRoleInTheWay(Text),
    #[error("nothing would be left of the role")]
    NothingLeft,
}

/// Migrates `source`. `json` is its manifest, if there is one to take labels and annotations from.
pub fn migrate(
    source: &Resolved,
    json: Option<&str>,
    settings: &Settings,
    options: MigrateOptions,
) -> Result<Migrated, MigrateError> {
    let mut references = source.role.spec.references.iter().enumerate();
    if let Some((index, reference)) = references.find(|(_, reference)| settings.forbids(&reference.name)) {
        return Err(MigrateError::Forbidden(Entry::Rule(index), reference.name.clone()));
    }
    let mut adjustments = Vec::new();
    let metadata = metadata::copy(source.role, json, &LEFT_OUT, &mut adjustments)?;
    let mut migrated = rewrite(source, &metadata, options)?;
    migrated.adjustments.splice(..0, adjustments);
    Ok(migrated)
}

pub(super) fn rewrite(
    source: &Resolved,
    metadata: &WrittenMetadata,
    options: MigrateOptions,
) -> Result<Migrated, MigrateError> {
    require_understood(source)?;
    require_free_names(source)?;
    // A limited rule needs no decision if an unlimited one grants the same, so the result is compared, not the rules.
    let unlimited = AggregatedForm::new(source, metadata, |_, is_limited| !is_limited);
    let (gained, inexpressible) = unlimited.compare_with(source)?;
    let is_unwanted = |scope| options.without_kube_public && scope == AggregationScope::KubePublic;
    if !inexpressible.is_empty() && options.limited_rules.is_none() {
        return Err(MigrateError::Limited(inexpressible));
    }
    let widens = options.limited_rules == Some(LimitedRules::Widen);
    let (form, gained, dropped) = if widens || options.without_kube_public {
        let form = AggregatedForm::new(source, metadata, |scope, is_limited| {
            (widens || !is_limited) && !is_unwanted(scope)
        });
        let (gained, dropped) = form.compare_with(source)?;
        (form, gained, dropped)
    } else {
        (unlimited, gained, inexpressible.clone())
    };
    let is_intended = |row: &PermissionRow| {
        widens && form.cluster_roles.iter().any(|it| Some(&it.metadata.name) == row.through.as_ref())
    };
    if let Some(row) = Section::rows(&gained).find(|row| !is_intended(row)) {
        return Err(MigrateError::ClusterRoleInTheWay(row.through.clone().unwrap_or_default()));
    }
    let spec = &source.role.spec;
    if form.cluster_roles.is_empty() && spec.custom_rules.is_empty() && !spec.references.is_empty() {
        return Err(MigrateError::NothingLeft);
    }
    let is_widened = |section: &Section| dropped.iter().all(|gone| gone.scope != section.scope);
    let dead = source.resolution.unresolved.iter().zip(source.unresolved()).map(|(index, name)| {
        let message =
            format_args!("dropped {}: the catalog has no FunctionResource of this name", Quoted(&name));
        Adjustment::new(Entry::Rule(*index), message)
    });
    Ok(Migrated {
        adjustments: dead.collect(),
        widened: inexpressible.into_iter().filter(|section| widens && is_widened(section)).collect(),
        dropped,
        notes: notes(source, &form)?,
        manifests: form.cluster_roles.into_iter().chain([form.role]).collect(),
    })
}

/// An unknown field may be a limit, and a faulty rule may grant nothing today. The new form would grant it in full.
fn require_understood(source: &Resolved) -> Result<(), MigrateError> {
    if let Some(unknown) = source.role.schema_errors.first() {
        return Err(MigrateError::UnknownField(unknown.path.to_string()));
    }
    let spec = &source.role.spec;
    if !spec.references.is_empty() && !spec.aggregation_rules.is_empty() {
        return Err(MigrateError::Faulty("spec.aggregationRules".into()));
    }
    for grant in &source.resolution.grants {
        let Through::Function(function) = grant.through else { continue };
        let name = Quoted(function.name());
        if let Some(unknown) = function.schema_errors.first() {
            return Err(MigrateError::UnknownField(format!(
                "{} of the FunctionResource {name}",
                unknown.path
            )));
        }
        if !grant.defects.is_empty() {
            return Err(MigrateError::Faulty(format!("the FunctionResource {name}")));
        }
    }
    Ok(())
}

/// Applying the result must not overwrite somebody else's ClusterRole.
fn require_free_names(source: &Resolved) -> Result<(), MigrateError> {
    let (role, all) = (source.role.name(), source.catalog.cluster_roles());
    let mut existing =
        AggregationScope::VARIANTS.iter().filter_map(|scope| all?.get(&cluster_role_name(role, scope)));
    let foreign = existing.find(|it| it.metadata.label(OWN_LABEL) != Some(&own_value(role)));
    foreign.map_or(Ok(()), |it| Err(MigrateError::ClusterRoleInTheWay(it.name().into())))
}

fn notes(source: &Resolved, form: &AggregatedForm) -> Result<Vec<String>, Unanswerable> {
    let (name, budget, mut notes) = (source.role.name(), budget(), Vec::new());
    if source.role.spec.references.is_empty() {
        notes.push("the role refers to no FunctionResource, so it is printed as it is".into());
    }
    let in_kube_public = cluster_role_name(name, AggregationScope::KubePublic.into());
    if form.cluster_roles.iter().any(|made| made.metadata.name == in_kube_public) {
        notes.push(
            "the role uses the scope kube-public, which ACP's guide lists but its published schema refuses; \
             if your cluster refuses it, add --without-kube-public"
                .into(),
        );
    }
    let mut others = Vec::new();
    for made in form.cluster_roles.iter().map(RoleManifest::to_object) {
        if let AnyObject::ClusterRole(made) = made {
            let selecting = selecting_roles(&made.metadata, source.catalog, &budget);
            others.extend(selecting.iter().map(|role| Text::from(role.name())).filter(|other| other != name));
        }
    }
    spend(&budget, 0)?;
    if !others.is_empty() {
        let others = Vec::from_iter(others.iter().sorted().dedup().map(|other| Quoted(other)));
        let others = Listed::first(NAMED_ROLES, others.iter());
        notes.push(format!(
            "the new ClusterRoles are also selected by {others}; `rolegate diff` shows what they gain"
        ));
    }
    Ok(notes)
}
