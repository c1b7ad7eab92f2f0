//! A GitLab Code Quality report, which a merge request shows on its changed lines.

use std::io::{self, Write};

use foldhash::HashMap;
use md5::{Digest, Md5};
use serde_json::{Value, json};

use super::{Report, harmless};
use crate::manifests::Location;
use crate::text::escaped_json;

pub(super) fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let mut issues = Issues::default();
    for error in &report.errors {
        issues.add("not-checked", "blocker", &error.message, &error.file, error.location.as_deref());
    }
    for (object, finding) in report.findings() {
        let severity = if finding.denies() { "critical" } else { "minor" };
        let description = format!("[{}] {}: {}", finding.rule, object.describe(), finding.describe());
        issues.add(
            finding.rule.id(),
            severity,
            &description,
            &report.path_of(object),
            finding.location.as_ref(),
        );
    }
    writeln!(out, "{}", escaped_json(&issues.list)?)
}

#[derive(Default)]
struct Issues {
    list: Vec<Value>,
    occurrences: HashMap<String, usize>,
}

impl Issues {
    fn add(
        &mut self,
        check: &str,
        severity: &str,
        description: &str,
        path: &str,
        location: Option<&Location>,
    ) {
        // GitLab follows an issue from commit to commit by its fingerprint, so the line is not part of it.
        // It shows only one issue for each fingerprint, so equal issues are numbered.
        let identity = format!("{path}\n{description}");
        let occurrence = self.occurrences.entry(identity.clone()).and_modify(|it| *it += 1).or_default();
        let fingerprint = u128::from_be_bytes(Md5::digest(format!("{identity}\n{occurrence}")).into());
        self.list.push(json!({
            "check_name": check,
            "description": harmless(description),
            "fingerprint": format!("{fingerprint:032x}"),
            "severity": severity,
            "location": {"path": path, "lines": {"begin": location.map_or(1, |at| at.line)}},
        }));
    }
}
