//! JUnit XML, with one test case for each object and one for each error.

use std::io::{self, Write};

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{Report, harmless};
use crate::manifests::FileError;
use crate::offline::{LocatedFinding, ObjectReport};

pub(super) fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let mut suite = TestSuite::new("rolegate");
    suite.add_test_cases(report.objects.iter().map(|object| of_object(object, report)));
    suite.add_test_cases(report.errors.iter().map(of_error));
    let mut suites = quick_junit::Report::new("rolegate");
    let xml = suites.add_test_suite(suite).to_string().map_err(io::Error::other)?;
    writeln!(out, "{}", xml.trim_end())
}

fn of_object(object: &ObjectReport, report: &Report) -> TestCase {
    let (failures, warnings): (Vec<_>, Vec<_>) = object.findings.iter().partition(|it| report.fails_on(it));
    let lines = |findings: &[&LocatedFinding]| {
        Vec::from_iter(findings.iter().map(|finding| object.one_line(finding))).join("\n")
    };
    let mut status = TestCaseStatus::success();
    if let Some(first) = failures.first() {
        status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status
            .set_type(first.rule.id())
            .set_message(harmless(&first.describe()))
            .set_description(lines(&failures));
    }
    let mut case = TestCase::new(harmless(&object.describe()), status);
    case.set_classname(harmless(object.file.as_deref().unwrap_or(&object.kind)));
    if !warnings.is_empty() {
        case.set_system_out(lines(&warnings));
    }
    case
}

fn of_error(error: &FileError) -> TestCase {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
    status.set_type("not-checked").set_message(harmless(&error.message));
    status.set_description(harmless(&error.to_string()));
    // Report viewers merge the cases that have the same name.
    let line = error.location.as_ref().map(|at| format!(" from line {}", at.line));
    let mut case = TestCase::new(format!("not checked{}", line.unwrap_or_default()), status);
    case.set_classname(harmless(&error.file));
    case
}
