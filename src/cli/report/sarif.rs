//! SARIF 2.1.0, for code scanning.

use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::Report;
use crate::manifests::{FileError, Location};
use crate::offline::{LocatedFinding, ObjectReport};
use crate::rules::Rule;
use crate::text::escaped_json;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

const ENCODED_IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub(super) fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let mut rules = Vec::from_iter(report.findings().map(|(_, finding)| finding.rule));
    rules.sort_unstable_by_key(|rule| rule.id());
    rules.dedup();
    let log = json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "rolegate",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Value::from_iter(rules.into_iter().map(rule)),
            }},
            "columnKind": "unicodeCodePoints",
            "invocations": [{
                "executionSuccessful": report.errors.is_empty(),
                "toolExecutionNotifications": Value::from_iter(report.errors.iter().map(notification)),
            }],
            "results": Value::from_iter(report.findings().map(|(object, finding)| result(report, object, finding))),
        }],
    });
    writeln!(out, "{}", escaped_json(&log)?)
}

fn rule(rule: Rule) -> Value {
    json!({
        "id": rule.id(),
        "shortDescription": message(rule.summary()),
        "fullDescription": message(format!("{} {}", rule.summary(), rule.details()).trim_end()),
        "help": message(&format!("Run `rolegate rules {}` for an example and its fix.", rule.id())),
    })
}

fn result(report: &Report, object: &ObjectReport, finding: &LocatedFinding) -> Value {
    json!({
        "ruleId": finding.rule.id(),
        "level": finding.level(),
        "message": message(&format!("{}: {}", object.describe(), finding.describe())),
        "locations": [place(&report.path_of(object), finding.location.as_ref())],
    })
}

fn notification(error: &FileError) -> Value {
    let locations = [place(&error.file, error.location.as_deref())];
    json!({"level": "error", "message": message(&error.message), "locations": locations})
}

/// Even in plain text, SARIF reads `{0}` as a placeholder and `[text](target)` as a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace("](", "] (")})
}

fn place(file: &str, location: Option<&Location>) -> Value {
    let artifact = json!({"uri": uri(file)});
    let Some(Location { line, column, excerpt }) = location else {
        // GitHub's code scanning requires a line.
        return json!({"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": 1}}});
    };
    let region = json!({"startLine": line, "startColumn": column, "endColumn": column + excerpt.marked.chars().count()});
    json!({"physicalLocation": {"artifactLocation": artifact, "region": region}})
}

fn uri(file: &str) -> String {
    let scheme = if file.starts_with('/') { "file://" } else { "" };
    format!("{scheme}{}", utf8_percent_encode(file, ENCODED_IN_PATH))
}
