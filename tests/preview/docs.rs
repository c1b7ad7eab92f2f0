//! The examples of docs/previews.md print what the page says.

use crate::support::{project_path, rolegate_command, run};

#[test]
fn every_console_example_is_current() {
    let page = std::fs::read_to_string(project_path("docs/previews.md")).unwrap();
    let examples = Vec::from_iter(page.split("```console\n$ rolegate ").skip(1));
    assert_eq!(examples.len(), page.matches("```console").count());
    assert!(!examples.is_empty());
    for example in examples {
        let example = example.split("```").next().unwrap().replace("\\\n", "");
        let (line, expected) = example.split_once('\n').unwrap();
        let finished = run(rolegate_command().current_dir(project_path("")).args(line.split_whitespace()));
        assert_eq!(format!("{}{}", finished.stderr, finished.stdout), expected, "{line}");
    }
}
