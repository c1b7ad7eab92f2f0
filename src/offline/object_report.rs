//! What was found in one object, and where.

use crate::engine::{Audited, Finding};
use crate::manifests::{Location, Manifest};
use crate::model::FieldPath;
use crate::rules::{Action, Rule};
use crate::text::Text;

/// An object and its findings.
pub(crate) struct ObjectReport {
    /// It is `None` for an object from a catalog or a cluster.
    pub file: Option<String>,
    pub kind: Text,
    pub namespace: Option<Text>,
    pub name: Text,
    pub involvement: Involvement,
    pub findings: Vec<LocatedFinding>,
}

/// Why an object is in a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Involvement {
    /// It is one of the objects that the command was asked to check.
    Checked,
    /// The change deletes it. Its file may not exist any more.
    Deleted,
    /// It is not in the checked files, but it depends on an object that changes.
    Affected,
}

/// A finding, with its place if the object is in a checked file.
pub(crate) struct LocatedFinding {
    pub rule: Rule,
    pub action: Action,
    pub path: FieldPath,
    pub message: String,
    pub location: Option<Location>,
}

impl LocatedFinding {
    pub(super) fn in_manifest(finding: Finding, object: &Manifest) -> Self {
        let is_about_key = finding.rule == Rule::UnknownField;
        let location =
            if is_about_key { object.locate_key(&finding.path) } else { object.locate(&finding.path) };
        Self { location: Some(location), ..finding.into() }
    }
}

impl From<Finding> for LocatedFinding {
    fn from(Finding { rule, action, path, message, .. }: Finding) -> Self {
        Self { rule, action, path, message, location: None }
    }
}

impl ObjectReport {
    pub(super) fn of_manifest(object: &Manifest, mut findings: Vec<LocatedFinding>) -> Self {
        findings.sort_by_key(|finding| finding.location.as_ref().map(|at| (at.line, at.column)));
        Self {
            file: Some(object.file().to_owned()),
            kind: object.kind.clone().unwrap_or_default(),
            namespace: object.namespace.clone(),
            name: object.name.clone().or_else(|| object.generate_name.clone()).unwrap_or_default(),
            involvement: Involvement::Checked,
            findings,
        }
    }
}

impl From<Audited<'_>> for ObjectReport {
    fn from(Audited { kind, metadata, verdict, .. }: Audited<'_>) -> Self {
        Self {
            file: None,
            kind: kind.name().into(),
            namespace: Some(metadata.namespace.clone()).filter(|namespace| !namespace.is_empty()),
            name: metadata.name.clone(),
            involvement: Involvement::Checked,
            findings: verdict.findings.into_iter().map(Into::into).collect(),
        }
    }
}
