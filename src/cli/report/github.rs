//! Workflow commands, which GitHub Actions shows on the lines of a pull request.

use std::io::{self, Write};

use super::{Report, disarm};
use crate::manifests::Location;

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    for (object, finding) in report.findings() {
        let place = place(object.file.as_deref().unwrap_or_default(), finding.location.as_ref());
        let message = data(&format!("{}: {}", object.describe(), finding.describe()));
        writeln!(out, "::{} {place},title={}::{message}", finding.level(), finding.rule.id())?;
    }
    for problem in &report.problems {
        let place = place(&problem.file, problem.location.as_deref());
        writeln!(out, "::error {place},title=not checked::{}", data(&problem.to_string()))?;
    }
    writeln!(out, "{}", report.summary())
}

fn place(file: &str, location: Option<&Location>) -> String {
    let file = data(file).replace(':', "%3A").replace(',', "%2C");
    match location {
        Some(Location { line, column, .. }) => format!("file={file},line={line},col={column}"),
        None => format!("file={file}"),
    }
}

fn data(text: &str) -> String {
    disarm(text).replace('%', "%25")
}
