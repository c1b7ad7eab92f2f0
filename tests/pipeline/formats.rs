//! The report formats.

use serde_json::json;

use super::{MISSPELT, check};
use crate::support::objects::{OFFICIAL, READ, labelled, referring_role};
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
    let description = run["tool"]["driver"]["rules"][0]["fullDescription"]["text"].as_str().unwrap();
    assert!(description.contains("verb"), "{description}");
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

    for format in ["text", "json", "github", "gitlab", "junit", "sarif"] {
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
            "gitlab" => assert!(finished.json().is_array()),
            "junit" => assert!(roxmltree::Document::parse(&finished.stdout).is_ok(), "{printed}"),
            _ => {}
        }
    }
}

#[test]
fn gitlab_gives_each_issue_a_place_and_a_fingerprint_that_survives_a_move() {
    let twice = MISSPELT.replace("get, lsit", "lsit, lsit");
    let issues = |text: &str| check(&[("a.yaml", text), ("b.yaml", "a: [")], ". --output gitlab").json();
    let (before, after) = (issues(&twice), issues(&format!("# A new line.\n{twice}")));
    let summary =
        |at: usize| json!([before[at]["check_name"], before[at]["severity"], before[at]["location"]]);
    assert_eq!(summary(0), json!(["not-checked", "blocker", {"path": "b.yaml", "lines": {"begin": 1}}]));
    assert_eq!(summary(1), json!(["invalid-verb", "critical", {"path": "a.yaml", "lines": {"begin": 8}}]));
    assert!(before[1]["description"].as_str().unwrap().contains(MESSAGE));
    assert_ne!(before[1]["fingerprint"], before[2]["fingerprint"]);
    assert_eq!(after[1]["location"]["lines"]["begin"], 9);
    assert_eq!(before[1]["fingerprint"], after[1]["fingerprint"]);
}

#[test]
fn junit_fails_the_cases_that_fail_the_run() {
    let unknown = referring_role("unknown", &["absent"], READ).to_string();
    let files = [("a.yaml", MISSPELT), ("b.json", &unknown), ("c.yaml", "a: [")];
    for (flags, failures) in
        [("", &["invalid-verb"][..]), (" --strict", &["invalid-verb", "unknown-reference"])]
    {
        let xml = check(&files, &format!(". --catalog catalog --output junit{flags}")).stdout;
        let document = roxmltree::Document::parse(&xml).unwrap();
        let named = |name| document.descendants().filter(move |node| node.has_tag_name(name));
        let cases = named("testcase").map(|case| case.attribute("classname").unwrap());
        assert_eq!(Vec::from_iter(cases), ["a.yaml", "b.json", "c.yaml"]);
        let failed = Vec::from_iter(named("failure").map(|failure| failure.text().unwrap()));
        assert_eq!((failed.len(), named("error").count()), (failures.len(), 1), "{xml}");
        assert!(failed.iter().zip(failures).all(|(text, rule)| text.contains(rule)), "{xml}");
        assert!(xml.contains("a.yaml:8:20: [invalid-verb]") && xml.contains("unknown-reference"), "{xml}");
    }
}

#[test]
fn a_deleted_object_is_reported_inside_the_checked_tree() {
    let built_in =
        labelled(referring_role("cluster-admin-system", &["*"], &["*"]), OFFICIAL, "true").to_string();
    let files = [("checkout/roles/team/admin.json", &*built_in), ("roles/.keep", "")];
    let arguments = "roles --base checkout/roles --prune --catalog catalog --as team-lead --output";
    for format in ["text", "json", "github", "gitlab", "junit", "sarif"] {
        let finished = check(&files, &format!("{arguments} {format}"));
        let printed = &finished.stdout;
        assert!(finished.code == Some(1) && printed.contains("built-in-protected"), "{finished:?}");
        assert!(printed.contains("roles/team/admin.json") && printed.contains("deleted"), "{printed}");
        assert!(!printed.contains("checkout") && !printed.contains("file="), "{printed}");
    }
}

#[test]
fn text_folds_the_findings_of_one_rule() {
    let names = Vec::from_iter((0..70).map(|number| format!("absent-{number}")));
    let many = referring_role("many", &names, READ).to_string();
    let text = check(&[("role.json", &many)], ". --catalog catalog").success().stdout;
    assert!(text.lines().count() < 20 && text.contains("64 more warnings of this rule"), "{text}");
    assert!(text.ends_with("70 warnings.\n"), "{text}");

    let denied = MISSPELT.replace("get, lsit", "a, b, c, d, e, f, g, h");
    let text = check(&[("role.yaml", &denied)], ".").failure().stdout;
    assert_eq!((text.matches("error[invalid-verb]").count(), text.matches("is not a verb").count()), (1, 8));
}
