//! A diff as a comment on a pull request: a summary first, then the details, folded.

use super::chapters::{Block, Chapter};
use crate::text::escape_commands;

/// GitHub takes 65,536 characters in a comment. The rest is left for the closing lines, and for a pipeline's own text.
const MOST_BYTES: usize = 60_000;
/// The summary has to fit on a screen.
const SUMMARY_LINES: usize = 20;
/// One large role must not take the room of all the others.
const MOST_ROWS: usize = 50;
/// A longer line or cell is cut.
const MOST_CHARACTERS: usize = 500;

pub(super) fn render(conclusion: &str, chapters: &[Chapter]) -> String {
    let mut text = format!("**{conclusion}**\n\n");
    for chapter in chapters.iter().take(SUMMARY_LINES) {
        text += &format!("- {}{}\n", if chapter.is_gain { "**Gain:** " } else { "" }, code(&chapter.title));
    }
    let rest = chapters.get(SUMMARY_LINES..).unwrap_or_default();
    if !rest.is_empty() {
        let gains = rest.iter().filter(|chapter| chapter.is_gain).count();
        text += &format!("- {} more changes follow, and {gains} of them count as gains.\n", rest.len());
    }
    let detailed =
        chapters.iter().enumerate().filter(|(index, it)| *index >= SUMMARY_LINES || !it.blocks.is_empty());
    let mut lines = detailed.flat_map(|(_, chapter)| details(chapter)).peekable();
    if lines.peek().is_none() {
        return text;
    }
    text += "\n<details>\n<summary>Details</summary>\n";
    while let Some(line) = lines.next_if(|line| text.len() + line.len() < MOST_BYTES) {
        text += &line;
        text.push('\n');
    }
    text += "\n</details>\n";
    if lines.peek().is_some() {
        text += "\nThe details are cut short to fit in a comment. Run `rolegate diff` without `--output` to see them all.\n";
    }
    text
}

fn details(chapter: &Chapter) -> Vec<String> {
    let row = |cells: [String; 3]| format!("| {} |", cells.join(" | "));
    let mut lines = vec![format!("\n### {}", code(&chapter.title))];
    for block in &chapter.blocks {
        lines.push(String::new());
        match block {
            Block::Lines(sentences) => lines.extend(sentences.iter().map(|it| format!("- {}", code(it)))),
            Block::Table { heading, header, rows } => {
                let rule = row(header.map(|_| "---".into()));
                lines.push(format!("{}\n\n{}\n{rule}", code(heading), row(header.map(String::from))));
                lines.extend(
                    rows.iter().take(MOST_ROWS).map(|cells| row(cells.each_ref().map(|it| code(it)))),
                );
                if rows.len() > MOST_ROWS {
                    lines.push(format!("\nThis table has {} more rows.", rows.len() - MOST_ROWS));
                }
            }
        }
    }
    lines
}

/// In a code span nothing is a link, a mention or HTML.
///
/// Two characters could end the span or its cell. They occur only inside quotes, where a JSON escape means the same.
fn code(escaped: &str) -> String {
    let safe = escape_commands(escaped).replace('`', r"\u0060").replace('|', r"\u007c");
    let cut = if safe.chars().nth(MOST_CHARACTERS).is_some() { "..." } else { "" };
    format!("`{safe:.MOST_CHARACTERS$}{cut}`")
}
