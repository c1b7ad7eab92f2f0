//! Templates of Helm, and of other tools that write `{{ }}` or `{% %}`.

use std::path::Path;

use super::{check_rendered, mention, pipe, shell_word};
use crate::manifests::file_error::{FileError, SpanError};
use crate::manifests::limits::AliasBudget;
use crate::manifests::parse;
use crate::manifests::source::Source;
use crate::manifests::split::Part;
use crate::manifests::walk::is_manifest;

/// The folder of the Helm chart that has `file` among its templates.
pub(crate) fn chart_of(file: &Path) -> Option<&Path> {
    if !file.to_string_lossy().contains("templates") {
        return None;
    }
    let folders = file.ancestors().skip(1).filter(|folder| folder.ends_with("templates"));
    folders.filter_map(Path::parent).find(|chart| chart.join("Chart.yaml").is_file())
}

/// Returns true for a file such as `_helpers.tpl`. It can define whole objects for other templates to include.
pub(crate) fn is_chart_helper(file: &Path) -> bool {
    file.extension().is_some_and(|ending| ending == "tpl") && chart_of(file).is_some()
}

/// The first line of `text` that has a template's marker and is not a comment.
pub(crate) fn marker_in(text: &str) -> Option<&str> {
    text.lines()
        .find(|line| (line.contains("{{") || line.contains("{%")) && !line.trim_start().starts_with('#'))
}

/// Returns true if the document at `part`, which could not be read, is a template.
///
/// What comes through a pipe has been rendered already, so there the error stands.
pub(crate) fn is_cause_of_error(source: &Source, part: &Part) -> bool {
    let parses = || {
        let budget = AliasBudget::for_file(source.text().len());
        parse::document(source.text(), part, &budget).is_ok()
    };
    is_manifest(Path::new(source.name()))
        && source.text().get(part.range.clone()).and_then(marker_in).is_some()
        && !parses()
}

/// The error for a template, if it names a kind that rolegate knows.
pub(crate) fn error(source: &Source, chart: Option<&Path>) -> Option<FileError> {
    let (span, kind) = mention::find(source.text())?;
    let message = match chart {
        Some(chart) => {
            let advice = pipe(&format!("helm template {}", shell_word(chart)));
            format!("this {kind} is in a Helm template, which must be rendered first; {advice}")
        }
        None => format!("this {kind} is in a template, which must be rendered first; {}", check_rendered()),
    };
    Some(FileError::at(source, SpanError::new(span, message)))
}
