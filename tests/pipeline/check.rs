//! `rolegate check` on new objects.

use serde_json::json;

use super::{MISSPELT, assert_verdict, check, findings};
use crate::support::objects::{READ, field_policy, function_resource, metric_source, policy, referring_role};
use crate::support::{rolegate_command, run_with_input};

fn sound() -> String {
    MISSPELT.replace("lsit", "list")
}

#[test]
fn accepts_a_role_that_only_mutation_makes_valid() {
    assert_verdict(&[("role.yaml", &sound())], ". --strict", 0, &[]);
    let generated = sound().replace("name: team-dev", "generateName: team-");
    assert_verdict(&[("role.yaml", &generated)], ". --strict", 0, &[]);
}

#[test]
fn warns_once_of_a_rewritten_spelling_and_fails_on_it_only_if_strict() {
    let mut old = policy("ops", json!([]));
    old["spec"]["scope"]["clusters"]["default"] = "all".into();
    let files = [("policy.json", &*old.to_string())];
    assert_verdict(&files, ".", 0, &["ops warn legacy-spelling"]);
    assert_verdict(&files, ". --strict", 1, &["ops warn legacy-spelling"]);
}

#[test]
fn rejects_what_would_not_reach_the_webhook() {
    let beside_name = |field: &str| sound().replace("spec:", &format!("  {field}\nspec:"));
    for (text, rule, line, advice) in [
        (beside_name("labels: {team: true}"), "malformed-object", 5, "read as a boolean; quote it"),
        (beside_name("labels: {team: 4.10}"), "malformed-object", 5, "read as a number; quote it"),
        (beside_name("labels: {team: a b}"), "malformed-object", 5, "cannot be a label's value"),
        (beside_name("labels: [team]"), "malformed-object", 5, "must be a map"),
        (beside_name("annotations: {a/b/c: d}"), "malformed-object", 5, "cannot be a key"),
        (beside_name("annotations: {frozen: no}"), "malformed-object", 5, "quote it"),
        (beside_name("lables: {}"), "unknown-field", 5, "did you mean \"labels\""),
        (sound() + "customRules: []", "unknown-field", 9, "indentation"),
        (sound() + "  custmRules: []", "unknown-field", 9, "did you mean \"customRules\""),
        (sound().replace("name: team-dev", "labels: {}"), "malformed-object", 3, "is missing"),
        (sound().replace("team-dev", "Team_Dev"), "malformed-object", 4, "cannot be a name"),
        (sound().replace("team-dev", "2027"), "malformed-object", 4, "quote it"),
        (sound().replace("v1beta1", "v1"), "malformed-object", 1, "write auth.alauda.io/v1beta1"),
        (sound().replace("alauda", "aluda"), "malformed-object", 1, "write auth.alauda.io/v1beta1"),
        (sound().replace("RoleTemplate", "Roletemplate"), "malformed-object", 2, "did you mean"),
        (sound().replace("Role", "Ｒｏｌｅ"), "malformed-object", 2, "plain Latin letters"),
        (sound().replace("alauda", "ａｌａｕｄａ"), "malformed-object", 1, "write auth.alauda.io/v1beta1"),
        (sound().replace("kind: RoleTemplate\n", ""), "malformed-object", 1, "is missing"),
    ] {
        let finished = check(&[("role.yaml", &text)], "role.yaml --output json");
        let report = finished.json();
        let [(object, finding)] = Vec::from_iter(findings(&report))[..] else { panic!("{text}{report:#}") };
        assert_eq!(
            json!([finished.code, object["allowed"], finding["rule"], finding["line"]]),
            json!([1, false, rule, line])
        );
        assert!(finding["message"].as_str().unwrap().contains(advice), "{finding}");
    }
}

#[test]
fn judges_the_last_of_a_repeated_key_and_warns() {
    let text = sound() + "      verbs: [lsit]";
    assert_verdict(
        &[("role.yaml", &text)],
        ".",
        1,
        &["team-dev warn malformed-object", "team-dev deny invalid-verb"],
    );
}

#[test]
fn names_an_unreadable_file_and_checks_the_rest() {
    let files = [("a.yaml", "kind: K\n\tbad: tab"), ("b.yaml", MISSPELT)];
    assert_verdict(&files, ".", 2, &["team-dev deny invalid-verb"]);
    let finished = check(&files, ". absent.yaml --output json");
    let errors = &finished.json()["errors"];
    assert_eq!(
        json!([errors[0]["file"], errors[0]["line"], errors[1]["file"]]),
        json!(["a.yaml", 2, "absent.yaml"])
    );
    assert!(finished.stderr.contains("a.yaml:2:"), "{}", finished.stderr);
}

#[test]
fn says_when_there_is_nothing_to_check() {
    let others = [("map.yaml", "apiVersion: v1\nkind: ConfigMap"), ("values.yaml", "replicas: 2")];
    let text = check(&others, ".").success().stdout;
    assert!(text.starts_with("Nothing to check") && text.contains("Passed over 1 object "), "{text}");
    assert!(check(&others, ". --output sarif").success().stderr.contains("Nothing to check"));
    for (path, cause) in [(".", "holds no .yaml"), ("-", "is empty")] {
        let finished = check(&[], path);
        assert!(finished.code == Some(2) && finished.stdout.contains(cause), "{finished:?}");
    }
}

#[test]
fn reads_standard_input() {
    let finished = run_with_input(rolegate_command().args(["check", "-"]), MISSPELT);
    assert!(finished.code == Some(1) && finished.stdout.contains("<stdin>:8:20"), "{finished:?}");
}

#[test]
fn checked_objects_join_the_catalog_in_any_order() {
    let role = referring_role("user", &["new-one"], READ).to_string();
    let function = function_resource("new-one", "apps", &["deployments"]).to_string();
    let files = [("role.json", &*role), ("function.json", &*function)];
    assert_verdict(&files, "role.json --catalog catalog", 0, &["user warn unknown-reference"]);
    assert_verdict(&files, "role.json function.json --catalog catalog", 0, &[]);
    assert_verdict(&files, "function.json role.json --catalog catalog", 0, &[]);
    assert_verdict(&files, "role.json", 0, &[]);
}

#[test]
fn gives_a_namespace_to_objects_that_name_none() {
    let mut by_zone = field_policy("by-zone", "disk", "zone");
    by_zone["metadata"]["namespace"].take();
    let files = [
        ("policy.json", &*by_zone.to_string()),
        ("source.json", &*metric_source("disk", &["tier"]).to_string()),
    ];
    assert_verdict(&files, ". --catalog catalog", 0, &["by-zone warn unknown-resource-type"]);
    assert_verdict(&files, ". --catalog catalog -n clusterpulse", 1, &["by-zone deny unfilterable-field"]);
}

#[test]
fn says_once_which_rules_it_runs_without() {
    let role = sound();
    let notes = |arguments| check(&[("a.yaml", &role), ("b.yaml", &role)], arguments).stderr;
    let bare = notes(".");
    assert!(bare.lines().count() == 1 && bare.contains("other objects") && bare.contains("rights"), "{bare}");
    assert_eq!(
        notes(". --catalog catalog"),
        "note: running without the rules on the requester's rights (give --as)\n"
    );
    assert!(notes(". --catalog a.yaml --as team-lead").contains("a catalog with ClusterRoleBindings"));
    assert_eq!(notes(". --catalog catalog --as team-lead"), "");
}

#[test]
fn follows_the_config_file_and_stops_at_a_bad_one() {
    let files =
        [("role.yaml", MISSPELT), ("audit.conf", "mode: audit"), ("bad.conf", "rules: {invalid-vreb: warn}")];
    assert_verdict(&files, ". --config audit.conf", 0, &["team-dev warn invalid-verb"]);
    for (arguments, cause) in [
        (". --config bad.conf", "invalid-vreb"),
        (". --catalog absent", "absent"),
        (". --base absent", "absent"),
    ] {
        let finished = check(&files, arguments);
        assert!(
            finished.code == Some(2) && finished.stderr.contains(cause) && finished.stdout.is_empty(),
            "{finished:?}"
        );
    }
}
