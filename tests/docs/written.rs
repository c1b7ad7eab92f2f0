//! The pages that are written by hand: their examples, links and references.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::support::{project_path, rolegate_command, run};

fn files(folder: &str, ending: &str) -> Vec<(PathBuf, String)> {
    let paths = WalkDir::new(project_path(folder)).into_iter().map(|entry| entry.unwrap().into_path());
    let wanted = paths.filter(|path| path.extension().is_some_and(|it| it == ending));
    wanted.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn pages() -> Vec<(PathBuf, String)> {
    ["README.md", "docs", "certs", "examples"].into_iter().flat_map(|folder| files(folder, "md")).collect()
}

/// The anchors that GitHub gives a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        words.replace(|character: char| !character.is_alphanumeric() && character != '-', "")
    };
    fs::read_to_string(page).unwrap().lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

#[test]
fn every_console_example_is_current() {
    let text = String::from_iter(pages().into_iter().map(|(_, text)| text));
    let examples = Vec::from_iter(text.split("```console\n$ rolegate ").skip(1));
    assert!(!examples.is_empty() && examples.len() == text.matches("```console").count());
    for example in examples {
        let example = example.split("```").next().unwrap().replace("\\\n", "");
        let (line, expected) = example.split_once('\n').unwrap();
        let finished = run(rolegate_command().current_dir(project_path("")).args(line.split_whitespace()));
        assert_eq!(format!("{}{}", finished.stderr, finished.stdout), expected, "{line}");
    }
}

#[test]
fn every_link_leads_somewhere() {
    let mut broken = Vec::new();
    // The generated reference has its own scheme of anchors.
    for (page, text) in pages().into_iter().filter(|(page, _)| !page.ends_with("cli.md")) {
        for link in text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0)) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            if !target.exists() || !anchor.is_empty() && !anchors(&target).iter().any(|it| it == anchor) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn every_failure_mode_names_tests_that_exist() {
    let tests = String::from_iter(files("tests", "rs").into_iter().map(|(_, text)| text));
    let page = fs::read_to_string(project_path("docs/failure-modes.md")).unwrap();
    let rows = Vec::from_iter(page.lines().filter(|line| line.starts_with("| ")).skip(1));
    assert!(!rows.is_empty());
    for name in rows.iter().flat_map(|row| row.rsplit('|').nth(1).unwrap().split(',')) {
        assert!(tests.contains(&format!("fn {}()", name.trim_matches([' ', '`']))), "no test {name}");
    }
}
