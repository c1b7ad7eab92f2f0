//! `rolegate role who-can`.

use serde_json::json;

use super::fixtures::*;

fn estate() -> Folder {
    let mut nodes = function("nodes", "", &["nodes"]);
    nodes["spec"]["rules"][0] =
        changed(nodes["spec"]["rules"][0].take(), "{bindScope: cluster, bindCluster: global}");
    let references = "rules: [{functionResourceRef: apps-settings, verbs: [get]}, {functionResourceRef: nodes, verbs: [get]}]";
    let of_project = changed(
        role("lead", &selecting("to-keeper")),
        "metadata: {labels: {auth.cpaas.io/roletemplate.level: project}}",
    );
    let with_spec = changed(
        user_binding("of-ann", "", "", "{}"),
        "metadata: {labels: null}\n\
         spec: {roleRef: lead, scope: project, subjects: [{kind: User, name: ann}], constraint: [{project: bank}]}",
    );
    platform(&[
        role("dev", references),
        role(
            "tls",
            "customRules: [{apiGroups: [''], resources: [secrets], resourceNames: [tls], verbs: [get]}]",
        ),
        role("jobs", &selecting("to-developer")),
        nodes,
        of_project,
        with_spec,
        user_binding("of-web", "dev", "web-team", &in_namespace("web")),
        user_binding("of-tls", "tls", "renewers", &in_namespace("edge")),
        user_binding("of-jobs", "jobs", "batch-team", &in_namespace("web")),
        user_binding("dangling", "gone", "lost-team", &in_namespace("web")),
        cluster_role_binding("keepers", "key-keeper", &["ops"]),
    ])
}

#[test]
fn lists_each_subject_with_its_binding_role_and_entry() {
    let folder = estate();
    let answer = folder.json("role who-can get secrets");
    let subjects = &answer["subjects"];
    assert_eq!(each(subjects, "name"), ["ann", "ops", "renewers", "web-team"]);
    assert_eq!(each(subjects, "binding"), ["of-ann", "keepers", "of-tls", "of-web"]);
    assert_eq!(each(subjects, "role"), ["lead", "key-keeper", "tls", "dev"]);
    let selector = "spec.aggregationRules[0].clusterRoleSelectors[0]";
    assert_eq!(each(subjects, "entry"), [selector, "rules[0]", "spec.customRules[0]", "spec.rules[0]"]);
    assert_eq!(subjects[2]["resourceNames"], json!(["tls"]));
    assert_eq!(answer["missingRoles"], json!(["RoleTemplate/gone"]));

    let table = folder.run("role who-can get secrets").success().stdout;
    assert!(table.contains("(only tls)") && table.contains("RoleBindings are not read"), "{table}");
}

#[test]
fn filters_by_where_the_rule_applies() {
    let folder = estate();
    for (question, names) in [
        ("get secrets --project shop", &["ops", "renewers", "web-team"][..]),
        ("get secrets --project shop --namespace web", &["ops", "web-team"]),
        ("get secrets --on test", &["ann", "ops"]),
        ("get secrets --resource-name other --project shop", &["ops", "web-team"]),
        // This rule is cluster-wide on the management cluster, wherever its role is bound.
        ("get nodes --on global --namespace elsewhere", &["web-team"]),
        ("get nodes --on prod", &[]),
    ] {
        let finished = folder.run(&format!("role who-can {question} --output json"));
        assert_eq!(each(&finished.json()["subjects"], "name"), names, "{question}");
        assert_eq!(finished.code, Some(names.is_empty().into()));
    }
}

#[test]
fn refuses_a_question_whose_empty_answer_would_mislead() {
    let folder = estate();
    folder.assert_refuses("role who-can get secret", r#"did you mean "secrets""#);
    folder.assert_refuses("role who-can get job.batch", r#"did you mean "jobs.batch""#);
    platform(&[]).assert_refuses("role who-can get secrets", "no UserBinding");
}
