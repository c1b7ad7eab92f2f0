//! The walkthrough of docs/acp.md, run as it is printed.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::{Scratch, project_path, run};

#[test]
fn every_step_prints_what_the_page_shows() {
    let (page, scratch) = (fs::read_to_string(project_path("docs/acp.md")).unwrap(), Scratch::new());
    run(Command::new("cp").arg("-R").arg(project_path("examples/acp/.")).arg(scratch.path())).success();
    let programs = Path::new(env!("CARGO_BIN_EXE_rolegate")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let shell = |line: &str| {
        let mut command = Command::new("sh");
        run(command
            .current_dir(scratch.path())
            .env("PATH", &path)
            .arg("-c")
            .arg(format!("exec 2>&1; {line}")))
    };

    let sessions = page.split("```shell-session").skip(1).map(|rest| rest.split_once("\n```").unwrap().0);
    let sessions = String::from_iter(sessions).replace("\\\n", "");
    let steps = Vec::from_iter(sessions.split("\n$ ").skip(1));
    assert!(steps.len() > 6);
    for step in steps {
        let (line, expected) = step.split_once('\n').unwrap_or((step, ""));
        let finished = shell(line);
        assert_eq!(finished.stdout.trim_end(), expected, "{line}");
        assert_eq!(finished.succeeded(), !expected.starts_with("error: "), "{line}");
    }
    for (resource, code) in [("pods", 0), ("pods/exec", 1), ("secrets", 1)] {
        for file in ["roles/auditor.yaml", "migrated/auditor.yaml"] {
            let finished =
                shell(&format!("rolegate role show {file} --catalog platform --can get {resource}"));
            assert_eq!(finished.code, Some(code), "{finished:?}");
        }
    }
}
