//! Findings that only follow from a malformed field.

use foldhash::HashSet;

use super::{Finding, Leniency};
use crate::model::{Metadata, labels};
use crate::rules::{Action, Rule, ancestors};

/// Drops what rules said about the defaults that stand in for malformed fields.
///
/// Only a malformed field that itself denies silences anything, so this never turns a denial into an allow.
pub fn drop_echoes(findings: &mut Vec<Finding>, object: &Metadata) {
    use Rule::*;
    let is_cause = |it: &&Finding| {
        it.rule == MalformedObject && (it.action == Action::Deny || it.leniency == Some(Leniency::AuditMode))
    };
    let malformed: HashSet<String> =
        findings.iter().filter(is_cause).map(|finding| finding.path.to_string()).collect();
    if malformed.is_empty() {
        return;
    }
    let around_malformed: HashSet<&str> = malformed.iter().flat_map(|path| ancestors(path)).collect();
    findings.retain(|finding| {
        let path = finding.path.to_string();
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
        // Mutation passes a malformed object by, so it has not been given its default level.
        let is_echo = finding.rule == InvalidLevel && object.label(labels::LEVEL).is_none()
            || ancestors(&path).any(|path| malformed.contains(path))
            || is_about_absence && around_malformed.contains(path.as_str());
        finding.rule == MalformedObject || !is_echo || path == "spec" && !is_about_absence
    });
}
