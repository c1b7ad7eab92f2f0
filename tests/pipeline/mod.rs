//! Manifest files, and the commands that check them.

mod changes;
mod check;
mod cluster;
mod copies;
mod formats;
mod install;
mod reader;
mod repositories;
mod with_tools;

use std::path::PathBuf;

use serde_json::Value;

use crate::support::{Finished, Scratch, project_path, rolegate_command, run};

/// A role whose one fault is the verb at line 8, column 20.
const MISSPELT: &str = "\
apiVersion: auth.alauda.io/v1beta1
kind: RoleTemplate
metadata:
  name: team-dev
spec:
  rules:
    - functionResourceRef: acp-app
      verbs: [get, lsit]
";

/// `rolegate check` with `arguments`, split at spaces, in a folder that holds `files` and the example `catalog`.
fn check(files: &[(&str, &str)], arguments: &str) -> Finished {
    let scratch = Scratch::new();
    for (name, contents) in files {
        scratch.write(name, contents);
    }
    let catalog = project_path("examples/catalog");
    let arguments =
        arguments.split(' ').map(|word| if word == "catalog" { catalog.as_os_str() } else { word.as_ref() });
    run(rolegate_command().current_dir(scratch.path()).arg("check").args(arguments))
}

/// The folder of one of the small repositories in `cases`.
fn case(name: &str) -> PathBuf {
    project_path("tests/pipeline/cases").join(name)
}

/// Runs `rolegate check` with `arguments`, split at spaces, in the folder of a [`case`].
fn check_case(name: &str, arguments: &str) -> Finished {
    run(rolegate_command().current_dir(case(name)).arg("check").args(arguments.split(' ')))
}

/// Asserts that a run with `--output json` exits with 2, and that its errors are in these files with these words.
#[track_caller]
fn assert_errors(finished: &Finished, expected: &[(&str, &str)]) {
    assert_eq!(finished.code, Some(2), "{finished:?}");
    let report = finished.json();
    let errors = report["errors"].as_array().unwrap();
    assert_eq!(errors.len(), expected.len(), "{report:#}");
    for (error, (file, words)) in errors.iter().zip(expected) {
        assert!(error["file"] == *file && error["message"].as_str().unwrap().contains(words), "{error:#}");
    }
}

/// The exit status, and `name action rule` for each finding.
fn verdict(files: &[(&str, &str)], arguments: &str) -> (i32, Vec<String>) {
    verdict_of(&check(files, &format!("{arguments} --output json")))
}

fn verdict_of(finished: &Finished) -> (i32, Vec<String>) {
    let report = finished.json();
    let describe = |(object, finding): (&Value, &Value)| {
        [&object["name"], &finding["action"], &finding["rule"]].map(|text| text.as_str().unwrap()).join(" ")
    };
    (finished.code.unwrap(), findings(&report).map(describe).collect())
}

/// Each finding of a JSON report, with its object.
fn findings(report: &Value) -> impl Iterator<Item = (&Value, &Value)> {
    let objects = report["objects"].as_array().unwrap().iter();
    objects.flat_map(|object| {
        object["findings"].as_array().unwrap().iter().map(move |finding| (object, finding))
    })
}

/// Asserts the exit status and the findings of [`verdict`].
#[track_caller]
fn assert_verdict(files: &[(&str, &str)], arguments: &str, status: i32, expected: &[&str]) {
    let (code, found) = verdict(files, arguments);
    assert_eq!(
        (code, Vec::from_iter(found.iter().map(String::as_str))),
        (status, expected.to_vec()),
        "{arguments}"
    );
}
