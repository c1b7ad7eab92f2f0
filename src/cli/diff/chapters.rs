//! A diff as titles, lines and tables. The table output and the Markdown output both print these.

use itertools::Itertools;

use crate::cli::layout::word;
use crate::cli::sections::{HEADER, HOLDER_HEADER, cells, holder_cells, scope};
use crate::model::Kind;
use crate::preview::diff::{BindingDiff, Diff, RoleDiff, VisibilityDiff};
use crate::preview::role::Section;
use crate::text::{Listed, Text, prints};
use crate::visibility::gain::Target;

/// How many subjects a title names. The JSON output has them all.
const NAMED_SUBJECTS: usize = 5;

/// One line of the summary, with its details. Users' text in it is already escaped.
pub(super) struct Chapter {
    pub title: String,
    pub is_gain: bool,
    pub blocks: Vec<Block>,
}

pub(super) enum Block {
    Lines(Vec<String>),
    Table { heading: String, header: [&'static str; 3], rows: Vec<[String; 3]> },
}

/// The chapters of `diff`. Those with a gain come first.
pub(super) fn of(diff: &Diff) -> Vec<Chapter> {
    let line = |is_gain, title| Chapter { title, is_gain, blocks: Vec::new() };
    let undecided =
        diff.undecided.iter().map(|it| line(true, format!("Not decided: {}: {}", it.object, it.cause)));
    let mut chapters = Vec::from_iter(undecided);
    chapters.extend(diff.roles.iter().map(|it| role(Kind::RoleTemplate, it)));
    chapters.extend(diff.cluster_roles.iter().map(|it| role(Kind::ClusterRole, it)));
    chapters.extend(
        bindings(&diff.bindings.gained, true).into_iter().chain(bindings(&diff.bindings.lost, false)),
    );
    chapters.extend(diff.visibility.gained.iter().map(|it| visibility(it, true)));
    chapters.extend(diff.visibility.lost.iter().map(|it| visibility(it, false)));
    chapters.extend(diff.remarks.iter().map(|remark| line(false, format!("Note: {remark}"))));
    chapters.sort_by_key(|chapter| !chapter.is_gain);
    chapters
}

/// One sentence that says whether anybody gains. It holds none of the users' text.
pub(super) fn conclusion(diff: &Diff) -> String {
    let is_certain = diff.roles.iter().chain(&diff.cluster_roles).any(|role| !role.gained.is_empty())
        || !diff.bindings.gained.is_empty()
        || !diff.visibility.gained.is_empty();
    let sentence = if is_certain {
        "This change gives more access."
    } else if diff.may_gain() {
        "This change may give more access."
    } else if *diff == Diff::default() {
        "No permission is gained or lost."
    } else {
        "No permission is gained."
    };
    sentence.into()
}

fn in_file(file: Option<&String>) -> String {
    file.map(|file| format!(" (in {})", word(file))).unwrap_or_default()
}

fn role(kind: Kind, diff: &RoleDiff) -> Chapter {
    let name = match [&diff.old, &diff.new].map(|name| name.as_deref().map(|name| word(name).to_string())) {
        [Some(old), Some(new)] if old != new => format!("{old} to {new}"),
        [Some(old), None] => format!("{old} (removed)"),
        [None, Some(new)] => format!("{new} (new)"),
        [_, new] => new.unwrap_or_default(),
    };
    let (gained, lost) = (Section::count(&diff.gained), Section::count(&diff.lost));
    let more = if diff.notes.is_empty() { "" } else { ", and it may gain more" };
    let title = format!("{kind} {name}{}: {gained} gained, {lost} lost{more}", in_file(diff.file.as_ref()));

    let notes = Vec::from_iter(diff.notes.iter().map(|note| format!("note: {note}")));
    let mut blocks = Vec::from_iter((!notes.is_empty()).then_some(Block::Lines(notes)));
    for (verb, sections) in [("Gained", &diff.gained), ("Lost", &diff.lost)] {
        blocks.extend(sections.iter().map(|section| Block::Table {
            heading: if section.scope.is_empty() {
                verb.into()
            } else {
                format!("{verb} at {}", scope(&section.scope))
            },
            header: HEADER,
            rows: section.permissions.iter().map(cells).collect(),
        }));
    }
    if !diff.bound_to.is_empty() {
        let rows = diff.bound_to.iter().map(holder_cells).collect();
        blocks.push(Block::Table { heading: "Bound to".into(), header: HOLDER_HEADER, rows });
    }
    Chapter { title, is_gain: diff.may_gain(), blocks }
}

/// One chapter for each role that somebody gets or loses.
fn bindings(changes: &[BindingDiff], is_gain: bool) -> Vec<Chapter> {
    let by_role = changes.iter().into_group_map_by(|it| (it.role_kind, &it.role, it.file.as_ref()));
    let chapter = |((kind, role, file), changes): ((Kind, &Text, _), Vec<&BindingDiff>)| {
        let rows = Vec::from_iter(changes.iter().map(|change| holder_cells(&change.holder)));
        let subjects = Listed::first(NAMED_SUBJECTS, rows.iter().map(|[subject, ..]| subject).dedup());
        let (verb, heading) = if is_gain { ("given to", "Gained by") } else { ("taken from", "Lost by") };
        let title = format!("{kind} {}{} is {verb} {subjects}", word(role), in_file(file));
        Chapter {
            title,
            is_gain,
            blocks: vec![Block::Table { heading: heading.into(), header: HOLDER_HEADER, rows }],
        }
    };
    by_role.into_iter().sorted_by_key(|(key, _)| *key).map(chapter).collect()
}

fn visibility(diff: &VisibilityDiff, is_gain: bool) -> Chapter {
    let users = diff.users.iter().map(|name| format!("user {}", word(name)));
    let subjects = users.chain(diff.groups.iter().map(|name| format!("group {}", word(name))));
    let subjects = Listed::first(NAMED_SUBJECTS, subjects);
    let (shown, hidden, side) = if is_gain { ("after", "before", "NEW") } else { ("before", "after", "OLD") };
    let what = match (&diff.target, is_gain) {
        (Target::Cluster, true) => "more clusters".into(),
        (Target::Cluster, false) => "fewer clusters".into(),
        (target, true) => format!("more of {target}"),
        (target, false) => format!("less of {target}"),
    };
    let title = format!("ClusterPulse{} shows {what} to {subjects}", in_file(diff.file.as_ref()));

    let cause = match &diff.hidden_by {
        Some(policy) => format!("hidden by {}", word(policy)),
        None => "no policy shows it".into(),
    };
    let mut lines = vec![
        format!("example: {}", diff.example),
        format!("{shown} the change: shown by {} at {}", word(&diff.policy), diff.path),
        format!("{hidden} the change: {cause}"),
    ];
    if !diff.includes.is_empty() {
        lines.push(format!("with it: {}", diff.includes.iter().join(", ")));
    }
    let arguments: Option<Vec<_>> =
        diff.access_arguments.iter().map(|argument| shell_word(argument)).collect();
    lines
        .extend(arguments.map(|it| format!("to confirm: rolegate access {} --catalog {side}", it.join(" "))));
    Chapter { title, is_gain, blocks: vec![Block::Lines(lines)] }
}

/// Quotes `text` for a shell. Returns `None` if it cannot be shown so that it is safe to paste.
fn shell_word(text: &str) -> Option<String> {
    if !text.is_empty() && text.chars().all(|it| it.is_ascii_alphanumeric() || "-_./:=@".contains(it)) {
        return Some(text.into());
    }
    text.chars().all(|it| prints(it) && !"'`|[".contains(it)).then(|| format!("'{text}'"))
}
