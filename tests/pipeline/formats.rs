//! The report formats.

use serde_json::json;

use super::{MISSPELT, check};
use crate::support::{rolegate_command, run_with_input};

const MESSAGE: &str = r#""lsit" is not a verb; did you mean "list"?"#;

fn report(format: &str) -> crate::support::Finished {
    check(&[("roles/dev.yaml", MISSPELT)], &format!("./roles --output {format}"))
}

#[test]
fn text_underlines_the_source() {
    let expected = format!(
        "\
error[invalid-verb]: spec.rules[0].verbs[1]: {MESSAGE}
 --> roles/dev.yaml:8:20
  |
8 |       verbs: [get, lsit]
  |                    ^^^^
  |
  = in: RoleTemplate \"team-dev\"

Checked 1 object: 0 admitted, 1 denied, 0 warnings.
"
    );
    assert_eq!(report("text").stdout, expected);
}

#[test]
fn text_is_coloured_where_colour_is_wanted() {
    let mut command = rolegate_command();
    command.args(["check", "-"]).env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1");
    assert!(run_with_input(&mut command, MISSPELT).stdout.contains("\u{1b}[91merror"));
}

#[test]
fn json_lists_each_object() {
    let finding = json!({"rule": "invalid-verb", "action": "deny", "path": "spec.rules[0].verbs[1]",
        "message": MESSAGE, "line": 8, "column": 20});
    let object = json!({"file": "roles/dev.yaml", "kind": "RoleTemplate", "namespace": null, "name": "team-dev",
        "allowed": false, "findings": [finding]});
    assert_eq!(report("json").json(), json!({"objects": [object]}));
}

#[test]
fn github_annotates_the_line() {
    let place = "file=roles/dev.yaml,line=8,col=20,title=invalid-verb";
    let expected = format!(
        "::error {place}::roles/dev.yaml:8:20: [invalid-verb] RoleTemplate \"team-dev\": spec.rules[0].verbs[1]: {MESSAGE}"
    );
    assert_eq!(report("github").stdout.lines().next(), Some(&*expected));
}

#[test]
fn sarif_holds_results_rules_and_failures() {
    let log = check(&[("a.yaml", MISSPELT), ("b.yaml", "a: [")], ". --output sarif").json();
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    assert_eq!(
        json!([log["version"], result["ruleId"], result["level"], run["tool"]["driver"]["rules"][0]["id"]]),
        json!(["2.1.0", "invalid-verb", "error", "invalid-verb"])
    );
    let region = json!({"startLine": 8, "startColumn": 20, "endColumn": 24});
    assert_eq!(
        result["locations"][0]["physicalLocation"],
        json!({"artifactLocation": {"uri": "a.yaml"}, "region": region})
    );
    assert_eq!(run["invocations"][0]["executionSuccessful"], false);
    let failure = &run["invocations"][0]["toolExecutionNotifications"][0];
    assert_eq!(failure["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "b.yaml");
}

#[test]
fn users_text_stays_text_in_every_format() {
    let odd = "\u{1b}[2J\u{9b}\u{202e}\r\n::warning::%0A,##[group][a](b){0}";
    let mut role = crate::support::yaml(MISSPELT);
    role["metadata"]["name"] = odd.into();
    role["metadata"]["labels"] = json!({odd: odd});
    role["spec"]["rules"][0]["verbs"] = json!([odd]);
    let (name, broken) = (format!("{odd}.json"), format!("{odd}.yaml"));
    let files = [(&*name, &*role.to_string()), (&*broken, odd)];

    for format in ["text", "json", "github", "sarif"] {
        let finished = check(&files, &format!(". --output {format}"));
        let printed = format!("{}{}", finished.stdout, finished.stderr);
        assert!(printed.contains("invalid-verb"), "{printed}");
        assert!(
            !printed.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\r']) && !printed.contains("##["),
            "{printed}"
        );
        assert!(!printed.lines().any(|line| line.trim_start().starts_with("::warning")), "{printed}");
        match format {
            "json" => assert_eq!(finished.json()["objects"][0]["name"], odd),
            "github" => assert!(printed.contains("%3A%3Awarning%3A%3A%250A%2C") && !printed.contains("%0A")),
            "sarif" => {
                let results = finished.json()["runs"][0]["results"].to_string();
                assert!(
                    results.contains("[a] (b){{0}}") && results.contains(r#""uri":"%1B%5B2J"#),
                    "{results}"
                );
            }
            _ => {}
        }
    }
}
