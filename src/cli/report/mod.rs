//! What `check` and `audit` found, and the formats that it is printed in: one file a format.

mod github;
mod json;
mod sarif;
mod text;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use crate::engine::Finding;
use crate::manifests::{FileError, Location};
use crate::rules::{Action, Rule};
use crate::text::{Quoted, Text, break_commands, prints};

/// How to print a report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Compiler-style diagnostics
    #[default]
    Text,
    /// Every object with its findings
    Json,
    /// GitHub Actions annotations
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
}

#[derive(Default)]
pub struct Report {
    pub objects: Vec<ObjectReport>,
    /// What kept the job from being done in full.
    pub problems: Vec<FileError>,
    /// Objects of kinds that are not judged.
    pub passed_over: usize,
    /// Whether a warning fails the run.
    pub strict: bool,
}

/// An object and its findings.
pub struct ObjectReport {
    /// `None` for one from the cluster.
    pub file: Option<String>,
    pub kind: Text,
    pub namespace: Option<Text>,
    pub name: Text,
    pub findings: Vec<LocatedFinding>,
}

pub struct LocatedFinding {
    pub rule: Rule,
    pub action: Action,
    pub path: String,
    pub message: String,
    pub location: Option<Location>,
}

impl From<Finding> for LocatedFinding {
    fn from(Finding { rule, action, path, message, .. }: Finding) -> Self {
        Self { rule, action, path: path.to_string(), message, location: None }
    }
}

impl LocatedFinding {
    fn denies(&self) -> bool {
        self.action == Action::Deny
    }

    /// The level's name in both GitHub's and SARIF's terms.
    fn level(&self) -> &'static str {
        if self.denies() { "error" } else { "warning" }
    }

    fn describe(&self) -> String {
        if self.path.is_empty() { self.message.clone() } else { format!("{}: {}", self.path, self.message) }
    }
}

impl ObjectReport {
    fn allowed(&self) -> bool {
        !self.findings.iter().any(LocatedFinding::denies)
    }

    fn describe(&self) -> String {
        let kind = if self.kind.is_empty() { "object".to_owned() } else { disarm(&self.kind) };
        match &self.namespace {
            Some(namespace) => format!("{kind} {} in {}", Quoted(&self.name), Quoted(namespace)),
            None => format!("{kind} {}", Quoted(&self.name)),
        }
    }
}

impl Report {
    /// Prints the report and gives the exit status. Only `format` goes to standard output.
    pub fn print(&self, format: Format) -> io::Result<ExitCode> {
        let mut out = BufWriter::new(anstream::stdout().lock());
        let written = match format {
            Format::Text => text::write(self, &mut out),
            Format::Json => json::write(self, &mut out),
            Format::Github => github::write(self, &mut out),
            Format::Sarif => sarif::write(self, &mut out),
        };
        match written.and_then(|()| out.flush()) {
            // `| head` has seen enough, and the verdict stands.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => return Err(error),
            _ => {}
        }
        if matches!(format, Format::Json | Format::Sarif) {
            text::write_problems(self, &mut anstream::stderr())?;
            if self.objects.is_empty() {
                note(self.summary());
            }
        }
        Ok(ExitCode::from(self.status()))
    }

    fn status(&self) -> u8 {
        let fails = |(_, finding): (_, &LocatedFinding)| self.strict || finding.denies();
        if self.problems.is_empty() { u8::from(self.findings().any(fails)) } else { 2 }
    }

    fn findings(&self) -> impl Iterator<Item = (&ObjectReport, &LocatedFinding)> {
        self.objects.iter().flat_map(|object| object.findings.iter().map(move |finding| (object, finding)))
    }

    fn summary(&self) -> String {
        let denied = self.objects.iter().filter(|object| !object.allowed()).count();
        let warnings = self.findings().filter(|(_, finding)| !finding.denies()).count();
        let (objects, admitted) = (count(self.objects.len(), "object"), self.objects.len() - denied);
        let mut summary = match self.objects.len() {
            0 => {
                "Nothing to check: found no RoleTemplate, FunctionResource or MonitorAccessPolicy".to_owned()
            }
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
        if !self.problems.is_empty() {
            summary += &format!(". {} left the check incomplete", count(self.problems.len(), "error"));
        }
        summary + "."
    }
}

/// Remarks on the run itself, on standard error whatever the format.
pub fn note(message: impl AsRef<str>) {
    // With standard error closed there is nobody to tell.
    let _ = writeln!(anstream::stderr(), "note: {}", disarm(message.as_ref()));
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `text` with nothing left that a terminal or a CI runner would act on.
fn disarm(text: &str) -> String {
    break_commands(&text.replace(|c| c != '\t' && !prints(c), "\u{fffd}"), "\u{fffd}")
}
