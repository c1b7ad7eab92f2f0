//! Whom a question is about: everyone, a mistyped name, or a user whose groups are in the cluster.

use serde_json::{Value, json};

use crate::preview::fixtures::*;

fn naming(policy: Value, subjects: &str) -> Value {
    changed(
        changed(policy, "spec: {identity: {subjects: null}}"),
        &format!("spec: {{identity: {{subjects: {subjects}}}}}"),
    )
}

#[test]
fn without_a_subject_it_lists_who_can_see() {
    let folder = monitored(&[
        naming(allow("storage", 100, "[{type: pvc}]"), "{groups: [storage, contractors], users: [ann]}"),
        naming(
            allow("web", 100, "[{type: pvc, filters: {namespaces: {allowed: [web]}}}]"),
            "{groups: [web]}",
        ),
        naming(allow("basic", 100, "[]"), "{serviceAccounts: [name: bot]}"),
        naming(deny("outsiders", 900, "[]"), "{groups: [contractors]}"),
    ]);
    let rows = |question: &str| {
        let answer = folder.json(&format!("access --on prod {question}"));
        let [kinds, names, verdicts, policies] =
            ["kind", "name", "verdict", "policy"].map(|key| each(&answer["subjects"], key));
        Vec::from_iter(
            (0..kinds.len()).map(|row| [kinds[row], names[row], verdicts[row], policies[row]].join(" ")),
        )
    };
    assert_eq!(
        rows("pvc"),
        ["user ann visible storage", "group storage visible storage", "group web filtered web"]
    );
    assert_eq!(rows("pvc -n db"), ["user ann visible storage", "group storage visible storage"]);
    assert_eq!(rows("")[1], "user system:serviceaccount:default:bot visible basic");
    assert_eq!(rows("").len(), 4);
    assert_eq!([folder.run("access --on prod").code, folder.run("access --on dev").code], [Some(0), Some(1)]);
}

#[test]
fn a_mistyped_type_or_group_gets_a_suggestion() {
    let folder = monitored(&[allow("example", 100, "[]")]);
    for (question, hint) in [
        ("node --as-group team --on prod", r#"did you mean "nodes"?"#),
        ("certificates --as-group team --on closed", r#"did you mean "certificate"?"#),
        ("cronjobs --on prod", r#"did you mean "cronjob"?"#),
        ("--as-group taem --on prod", r#"no policy names the group "taem"; did you mean "team"?"#),
    ] {
        let finished = folder.run(&format!("access {question}"));
        assert!(finished.stdout.contains(hint), "{finished:?}");
    }
    assert_eq!(folder.access("nodes --as-group unrelated")["hints"], json!([]));
}

#[test]
fn a_field_that_the_source_does_not_have_is_an_error() {
    let folder = monitored(&[allow("example", 100, "[{type: pvc}]")]);
    for subject in ["--as-group team", "--as-group other", ""] {
        folder.assert_refuses(
            &format!("access pvc --field phaze=Bound --on prod {subject}"),
            r#"did you mean "phase"?"#,
        );
    }
}

#[test]
fn without_a_cluster_it_says_that_groups_were_not_looked_up() {
    let folder = monitored(&[allow("example", 100, "[]")]);
    assert!(folder.run("access --as ann --on prod").stdout.contains("groups were not looked up"));
    assert_eq!(folder.json("access --as ann --on prod")["groups"]["lookedUp"], false);
}

#[test]
fn it_says_that_nobody_is_in_the_group_of_all_users() {
    let block =
        changed(deny("block", 900, "[]"), "spec: {identity: {subjects: {groups: ['system:authenticated']}}}");
    let folder = monitored(&[allow("example", 100, "[]"), block]);
    let hints =
        |groups: &str| folder.json(&format!("access --on prod --as-group team {groups}"))["hints"].clone();
    assert!(hints("--as-group system:authenticated").to_string().contains("no real user"));
    assert_eq!(hints(""), json!([]));
}
