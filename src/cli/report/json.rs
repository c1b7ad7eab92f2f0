//! Every object with its findings, for scripts.

use std::io::{self, Write};

use serde::Serialize;

use super::Report;
use crate::manifests::{FileError, Location};
use crate::model::FieldPath;
use crate::offline::{Involvement, LocatedFinding, ObjectReport};
use crate::text::escaped_json;

#[derive(Serialize)]
struct JsonReport<'a> {
    objects: Vec<JsonObject<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    errors: Vec<JsonFileError<'a>>,
}

#[derive(Serialize)]
struct JsonObject<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    kind: &'a str,
    namespace: Option<&'a str>,
    name: &'a str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    deleted: bool,
    allowed: bool,
    findings: Vec<JsonFinding<'a>>,
}

#[derive(Serialize)]
struct JsonFinding<'a> {
    rule: &'static str,
    action: &'static str,
    path: &'a FieldPath,
    message: &'a str,
    #[serde(flatten)]
    position: Option<Position>,
}

#[derive(Serialize)]
struct JsonFileError<'a> {
    file: &'a str,
    message: &'a str,
    #[serde(flatten)]
    position: Option<Position>,
}

#[derive(Serialize)]
struct Position {
    line: usize,
    column: usize,
}

pub(super) fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let objects = report.objects.iter().map(object).collect();
    let errors = report.errors.iter().map(error).collect();
    writeln!(out, "{}", escaped_json(&JsonReport { objects, errors })?)
}

fn object(object: &ObjectReport) -> JsonObject<'_> {
    JsonObject {
        file: object.file.as_deref(),
        kind: &object.kind,
        namespace: object.namespace.as_deref(),
        name: &object.name,
        deleted: object.involvement == Involvement::Deleted,
        allowed: object.allowed(),
        findings: object.findings.iter().map(finding).collect(),
    }
}

fn finding(finding: &LocatedFinding) -> JsonFinding<'_> {
    JsonFinding {
        rule: finding.rule.id(),
        action: if finding.denies() { "deny" } else { "warn" },
        path: &finding.path,
        message: &finding.message,
        position: finding.location.as_ref().map(position),
    }
}

fn error(error: &FileError) -> JsonFileError<'_> {
    JsonFileError {
        file: &error.file,
        message: &error.message,
        position: error.location.as_deref().map(position),
    }
}

fn position(location: &Location) -> Position {
    Position { line: location.line, column: location.column }
}
