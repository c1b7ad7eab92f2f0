//! Workflow commands, which GitHub Actions shows on the lines of a pull request.
//!
//! GitHub keeps only ten annotations of each level for a step, and its log shows only their messages. So each
//! message repeats the file, the line and the rule.

use std::io::{self, Write};

use super::{Report, harmless};
use crate::manifests::Location;
use crate::offline::Involvement;

pub(super) fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    for error in &report.errors {
        let place = place(Some(&error.file), error.location.as_deref());
        writeln!(out, "::error {place}title=not checked::{}", data(&error.to_string()))?;
    }
    for (object, finding) in report.findings() {
        let file = object.file.as_deref().filter(|_| object.involvement == Involvement::Checked);
        let (place, message) = (place(file, finding.location.as_ref()), data(&object.one_line(finding)));
        writeln!(out, "::{} {place}title={}::{message}", finding.level(), finding.rule.id())?;
    }
    writeln!(out, "{}", report.summary())
}

fn place(file: Option<&str>, location: Option<&Location>) -> String {
    // A pipe is not a file of the repository.
    let Some(file) = file.filter(|file| *file != "<stdin>" && !file.starts_with("/dev/")) else {
        return String::new();
    };
    let file = data(file).replace(':', "%3A").replace(',', "%2C");
    match location {
        Some(Location { line, column, .. }) => format!("file={file},line={line},col={column},"),
        None => format!("file={file},"),
    }
}

fn data(text: &str) -> String {
    harmless(text).replace('%', "%25")
}
