//! Messages in the style of a compiler. The output stream removes the colours unless it is a terminal.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use itertools::Itertools;

use super::{Report, count, harmless};
use crate::manifests::Location;
use crate::offline::{LocatedFinding, ObjectReport};

const RENDERER: Renderer = Renderer::styled();
/// How many further warnings of one rule are listed for one object. Denials are always listed in full.
const FURTHER_WARNINGS: usize = 5;

pub(super) fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    for object in &report.objects {
        let key = |finding: &LocatedFinding| (finding.rule, finding.denies());
        for first in object.findings.iter().unique_by(|finding| key(finding)) {
            let further = object.findings.iter().filter(|finding| key(finding) == key(first)).skip(1);
            writeln!(out, "{}\n", RENDERER.render(&[folded(object, first, &Vec::from_iter(further))]))?;
        }
    }
    write_errors(report, out)?;
    writeln!(out, "{}", report.summary())
}

/// Shows the first finding of a rule in full, and each further one in a single line.
fn folded(object: &ObjectReport, first: &LocatedFinding, further: &[&LocatedFinding]) -> Group<'static> {
    let level = if first.denies() { Level::ERROR } else { Level::WARNING };
    let title = level.primary_title(harmless(&first.describe())).id(first.rule.id());
    let remark = |name, text: &str| Level::NOTE.with_name(name).message(harmless(text));
    let mut group = place(Group::with_title(title), object.file.as_deref(), first.location.as_ref())
        .element(remark("in", &object.describe()));

    let listed = if first.denies() { further.len() } else { FURTHER_WARNINGS };
    for finding in further.iter().take(listed) {
        let line = finding.location.as_ref().map(|at| format!("line {}: ", at.line)).unwrap_or_default();
        let text =
            if finding.message == first.message { finding.path.to_string() } else { finding.describe() };
        group = group.element(remark("also", &format!("{line}{text}")));
    }
    if further.len() > listed {
        let rest = count(further.len() - listed, "more warning");
        group = group.element(remark("also", &format!("{rest} of this rule; --output json lists them all")));
    }
    group
}

pub(super) fn write_errors(report: &Report, out: &mut impl Write) -> io::Result<()> {
    report.errors.iter().try_for_each(|error| {
        let group = Group::with_title(Level::ERROR.primary_title(harmless(&error.message)));
        writeln!(out, "{}\n", RENDERER.render(&[place(group, Some(&error.file), error.location.as_deref())]))
    })
}

fn place<'a>(group: Group<'a>, file: Option<&str>, location: Option<&Location>) -> Group<'a> {
    let Some(file) = file.map(harmless) else { return group };
    let Some(Location { line, column, excerpt }) = location else { return group.element(Origin::path(file)) };
    // Replacing characters moves the bytes after them, and a runner's command can span two parts. So the
    // offsets are measured again after each part is added.
    let mut source = String::new();
    let [start, end, _] = [&excerpt.before, &excerpt.marked, &excerpt.after].map(|part| {
        source = harmless(&format!("{source}{part}"));
        source.len()
    });
    let snippet =
        Snippet::source(source).line_start(*line).annotation(AnnotationKind::Primary.span(start..end));
    // The renderer counts the column itself. That goes wrong if the start of a long line was cut off.
    if excerpt.before.chars().count() + 1 == *column {
        group.element(snippet.path(file))
    } else {
        group.element(Origin::path(file).line(*line).char_column(*column)).element(snippet)
    }
}
