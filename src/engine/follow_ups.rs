//! Findings that only follow from a malformed field.

use foldhash::HashSet;

use super::{Finding, Leniency};
use crate::model::{FieldPath, Metadata, Path, labels};
use crate::rules::{Action, Rule};

/// Drops what rules said about the default values that stand in for malformed fields.
///
/// A malformed field silences other findings only if it denies, so this never turns a denial into an allow.
pub(super) fn drop_follow_ups(findings: &mut Vec<Finding>, object: &Metadata) {
    use Rule::*;
    let is_cause = |it: &&Finding| {
        it.rule == MalformedObject && (it.action == Action::Deny || it.leniency == Some(Leniency::AuditMode))
    };
    let causes = Vec::from_iter(findings.iter().filter(is_cause).map(|finding| finding.path.clone()));
    if causes.is_empty() {
        return;
    }
    let malformed = HashSet::from_iter(causes.iter().map(FieldPath::steps));
    let around_malformed = HashSet::from_iter(causes.iter().flat_map(FieldPath::ancestors));
    let spec = FieldPath::from(Path::SPEC);
    findings.retain(|finding| {
        let is_about_absence = matches!(
            finding.rule,
            EmptyRole
                | InvalidCustomRule
                | SelectorMatchesEverything
                | InvalidResourceRule
                | NoSubjects
                | EmptyClusterSelector
                | IneffectiveFilter
        );
        // Mutation skips a malformed object, so it has not been given its default level.
        let is_follow_up = finding.rule == InvalidLevel && object.label(labels::LEVEL).is_none()
            || finding.path.ancestors().any(|path| malformed.contains(path))
            || is_about_absence && around_malformed.contains(finding.path.steps());
        finding.rule == MalformedObject || !is_follow_up || finding.path == spec && !is_about_absence
    });
}
