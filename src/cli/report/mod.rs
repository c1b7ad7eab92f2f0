//! Prints what `check` and `audit` found. Each format has its own file.

mod github;
mod gitlab;
mod json;
mod junit;
mod sarif;
mod text;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use crate::manifests::{FileError, Location};
use crate::offline::{Involvement, LocatedFinding, ObjectReport};
use crate::rules::Action;
use crate::text::{Quoted, break_commands, prints};

/// How to print a report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Format {
    /// Messages for people, with the lines that they are about
    #[default]
    Text,
    /// Every object with its findings
    Json,
    /// Annotations for GitHub Actions
    Github,
    /// A GitLab Code Quality report
    Gitlab,
    /// JUnit XML, with one test case for each object
    Junit,
    /// SARIF 2.1.0, for code scanning
    Sarif,
}

#[derive(Default)]
pub(super) struct Report {
    pub objects: Vec<ObjectReport>,
    /// What could not be checked.
    pub errors: Vec<FileError>,
    /// How many objects have a kind that is not judged.
    pub passed_over: usize,
    /// Whether a warning fails the run.
    pub strict: bool,
    /// One of the changed files. Formats that need a file use it for the objects that have none.
    pub fallback_file: Option<String>,
}

impl LocatedFinding {
    fn denies(&self) -> bool {
        self.action == Action::Deny
    }

    /// GitHub and SARIF use the same names for the levels.
    fn level(&self) -> &'static str {
        if self.denies() { "error" } else { "warning" }
    }

    fn describe(&self) -> String {
        if self.path.steps().is_empty() {
            self.message.clone()
        } else {
            format!("{}: {}", self.path, self.message)
        }
    }
}

impl ObjectReport {
    fn allowed(&self) -> bool {
        !self.findings.iter().any(LocatedFinding::denies)
    }

    fn describe(&self) -> String {
        let kind = if self.kind.is_empty() { "object".to_owned() } else { harmless(&self.kind) };
        let namespace = self.namespace.as_ref().map(|namespace| format!(" in {}", Quoted(namespace)));
        let involvement = match self.involvement {
            Involvement::Checked => "",
            Involvement::Deleted => " (deleted)",
            Involvement::Affected => " (not in the checked files, but affected by the change)",
        };
        format!("{kind} {}{}{involvement}", Quoted(&self.name), namespace.unwrap_or_default())
    }

    /// Describes `finding` in one line, for a reader who sees nothing else: its place, rule, object and message.
    fn one_line(&self, finding: &LocatedFinding) -> String {
        let place = match (&self.file, &finding.location) {
            (Some(file), Some(Location { line, column, .. })) => format!("{file}:{line}:{column}: "),
            (Some(file), None) => format!("{file}: "),
            (None, _) => String::new(),
        };
        harmless(&format!("{place}[{}] {}: {}", finding.rule, self.describe(), finding.describe()))
    }
}

impl Report {
    /// Prints the report and returns the exit status. Standard output gets nothing but `format`.
    pub(super) fn print(&self, format: Format) -> io::Result<ExitCode> {
        let mut out = BufWriter::new(anstream::stdout().lock());
        let written = match format {
            Format::Text => text::write(self, &mut out),
            Format::Json => json::write(self, &mut out),
            Format::Github => github::write(self, &mut out),
            Format::Gitlab => gitlab::write(self, &mut out),
            Format::Junit => junit::write(self, &mut out),
            Format::Sarif => sarif::write(self, &mut out),
        };
        match written.and_then(|()| out.flush()) {
            // A reader such as `head` has seen enough. That does not change the verdict.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => return Err(error),
            _ => {}
        }
        if !matches!(format, Format::Text | Format::Github) {
            text::write_errors(self, &mut anstream::stderr())?;
            // These two go to a file in CI, and the job's log would otherwise be empty.
            if self.objects.is_empty() || matches!(format, Format::Gitlab | Format::Junit) {
                note(self.summary());
            }
        }
        Ok(ExitCode::from(self.status()))
    }

    fn fails_on(&self, finding: &LocatedFinding) -> bool {
        self.strict || finding.denies()
    }

    fn status(&self) -> u8 {
        let fails = self.findings().any(|(_, finding)| self.fails_on(finding));
        if self.errors.is_empty() { u8::from(fails) } else { 2 }
    }

    fn findings(&self) -> impl Iterator<Item = (&ObjectReport, &LocatedFinding)> {
        self.objects.iter().flat_map(|object| object.findings.iter().map(move |finding| (object, finding)))
    }

    /// A path for the formats that require one. An object in a cluster gets `Kind/namespace/name`.
    fn path_of(&self, object: &ObjectReport) -> String {
        object.file.clone().or_else(|| self.fallback_file.clone()).unwrap_or_else(|| {
            let parts = [Some(&object.kind), object.namespace.as_ref(), Some(&object.name)];
            Vec::from_iter(parts.into_iter().flatten().map(|part| part.as_str())).join("/")
        })
    }

    fn summary(&self) -> String {
        let denied = self.objects.iter().filter(|object| !object.allowed()).count();
        let warnings = self.findings().filter(|(_, finding)| !finding.denies()).count();
        let (objects, admitted) = (count(self.objects.len(), "object"), self.objects.len() - denied);
        let mut summary = match self.objects.len() {
            0 if !self.errors.is_empty() => "No object was checked".to_owned(),
            0 => "Nothing to check: found no object of a kind that rolegate judges".to_owned(),
            _ => format!(
                "Checked {objects}: {admitted} admitted, {denied} denied, {}",
                count(warnings, "warning")
            ),
        };
        if self.strict && warnings > 0 {
            summary += " (a failure under --strict)";
        }
        if self.passed_over > 0 {
            summary += &format!(". Passed over {} of other kinds", count(self.passed_over, "object"));
        }
        if !self.errors.is_empty() {
            summary += &format!(". The check is incomplete because of {}", count(self.errors.len(), "error"));
        }
        summary + "."
    }
}

/// Prints a remark about the run itself. It goes to standard error in every format.
pub(super) fn note(message: impl AsRef<str>) {
    // If standard error is closed, there is nobody to tell.
    let _ = writeln!(anstream::stderr(), "note: {}", harmless(message.as_ref()));
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Replaces everything in `text` that a terminal or a CI runner would act on.
fn harmless(text: &str) -> String {
    break_commands(&text.replace(|c| c != '\t' && !prints(c), "\u{fffd}"), "\u{fffd}")
}
