//! Compiler-style diagnostics. The stream that they are written to drops the colours unless it is a terminal.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{Report, disarm};
use crate::manifests::Location;

const RENDERER: Renderer = Renderer::styled();

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    for (object, finding) in report.findings() {
        let level = if finding.denies() { Level::ERROR } else { Level::WARNING };
        let title = level.primary_title(disarm(&finding.describe())).id(finding.rule.id());
        let group = place(Group::with_title(title), object.file.as_deref(), finding.location.as_ref());
        let group = group.element(Level::NOTE.with_name("in").message(disarm(&object.describe())));
        writeln!(out, "{}\n", RENDERER.render(&[group]))?;
    }
    write_problems(report, out)?;
    writeln!(out, "{}", report.summary())
}

pub fn write_problems(report: &Report, out: &mut impl Write) -> io::Result<()> {
    report.problems.iter().try_for_each(|problem| {
        let group = Group::with_title(Level::ERROR.primary_title(disarm(&problem.message)));
        writeln!(
            out,
            "{}\n",
            RENDERER.render(&[place(group, Some(&problem.file), problem.location.as_deref())])
        )
    })
}

fn place<'a>(group: Group<'a>, file: Option<&str>, location: Option<&Location>) -> Group<'a> {
    let Some(file) = file.map(disarm) else { return group };
    let Some(Location { line, column, excerpt }) = location else { return group.element(Origin::path(file)) };
    // Disarming moves bytes, and a command may straddle the parts, so the line is measured as it grows.
    let mut source = String::new();
    let [start, end, _] = [&excerpt.before, &excerpt.marked, &excerpt.after].map(|part| {
        source = disarm(&format!("{source}{part}"));
        source.len()
    });
    let snippet =
        Snippet::source(source).line_start(*line).annotation(AnnotationKind::Primary.span(start..end));
    // The renderer counts the column itself, which it cannot where a long line was cut.
    if excerpt.before.chars().count() + 1 == *column {
        group.element(snippet.path(file))
    } else {
        group.element(Origin::path(file).line(*line).char_column(*column)).element(snippet)
    }
}
