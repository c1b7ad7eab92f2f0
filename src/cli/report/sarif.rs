//! SARIF 2.1.0, for code scanning.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::{LocatedFinding, ObjectReport, Report};
use crate::manifests::{FileError, Location};
use crate::rules::Rule;
use crate::text::escaped_json;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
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
                "executionSuccessful": report.problems.is_empty(),
                "toolExecutionNotifications": Value::from_iter(report.problems.iter().map(notification)),
            }],
            "results": Value::from_iter(report.findings().map(result)),
        }],
    });
    writeln!(out, "{}", escaped_json(&log)?)
}

fn rule(rule: Rule) -> Value {
    json!({
        "id": rule.id(),
        "shortDescription": message(rule.summary()),
        "help": message(&format!("Run `rolegate rules {}` for an example and its fix.", rule.id())),
    })
}

fn result((object, finding): (&ObjectReport, &LocatedFinding)) -> Value {
    json!({
        "ruleId": finding.rule.id(),
        "level": finding.level(),
        "message": message(&format!("{}: {}", object.describe(), finding.describe())),
        "locations": [place(object.file.as_deref().unwrap_or_default(), finding.location.as_ref())],
    })
}

fn notification(problem: &FileError) -> Value {
    let locations = [place(&problem.file, problem.location.as_deref())];
    json!({"level": "error", "message": message(&problem.message), "locations": locations})
}

/// Even in plain text SARIF reads `{0}` as a placeholder and `[text](target)` as a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace("](", "] (")})
}

fn place(file: &str, location: Option<&Location>) -> Value {
    let artifact = json!({"uri": uri(file)});
    let Some(Location { line, column, excerpt }) = location else {
        return json!({"physicalLocation": {"artifactLocation": artifact}});
    };
    let region = json!({"startLine": line, "startColumn": column, "endColumn": column + excerpt.marked.chars().count()});
    json!({"physicalLocation": {"artifactLocation": artifact, "region": region}})
}

fn uri(file: &str) -> String {
    let encode = |byte: u8| match byte {
        b'/' | b'-' | b'.' | b'_' | b'~' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => {
            char::from(byte).to_string()
        }
        _ => format!("%{byte:02X}"),
    };
    let scheme = if file.starts_with('/') { "file://" } else { "" };
    format!("{scheme}{}", String::from_iter(file.bytes().map(encode)))
}
