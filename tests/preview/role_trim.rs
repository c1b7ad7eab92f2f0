//! `rolegate role trim`.

use serde_json::json;

use super::fixtures::*;
use crate::support::yaml;

const DEVELOPER: &str = "
rules:
  - {functionResourceRef: apps-workloads, module: apps, verbs: ['*']}
  - {functionResourceRef: apps-settings, verbs: [get, update]}
  - {functionResourceRef: ops-shell, verbs: [create]}
  - {functionResourceRef: acp-namespace-resource-manage, verbs: [get]}
  - {functionResourceRef: look-alike, verbs: [get]}
  - {functionResourceRef: gone, verbs: [get]}
customRules:
  - {apiGroup: '', resources: [pods, secrets], verbs: [list, delete]}
  - {apiGroups: ['*'], resources: ['*'], verbs: [get]}";

fn references(folder: &Folder, line: &str) -> Vec<String> {
    let copy = folder.json(&format!("role trim {line} --name copy"));
    each(&copy["spec"]["rules"], "functionResourceRef").into_iter().map(String::from).collect()
}

#[test]
fn makes_an_auditor_of_an_export_and_says_what_it_dropped() {
    let export = changed(
        role("developer", DEVELOPER),
        "status: {}\nmetadata:\n  uid: x\n  resourceVersion: '7'\n  \
         labels: {auth.cpaas.io/roletemplate.official: 'true', helm.sh/chart-name: x, team: 'yes'}\n  \
         annotations: {meta.helm.sh/release-name: x, cpaas.io/display-name: Developer, cpaas.io/description: '0123'}",
    );
    let folder = platform(&[]).and("export.json", &[export]);
    let line =
        "role trim export.json --name auditor --display-name Auditor --read-only --without-resource secrets";
    let finished = folder.run(line).success();
    let expected = changed(
        role(
            "auditor",
            "rules: [{functionResourceRef: apps-workloads, module: apps, verbs: [get, list, watch]}]\n\
             customRules: [{apiGroups: [''], resources: [pods], verbs: [list]}]",
        ),
        "metadata: {labels: {team: 'yes'}, annotations: {cpaas.io/display-name: Auditor, cpaas.io/description: '0123'}}",
    );
    assert_eq!(yaml(&finished.stdout), expected);
    folder.write("auditor.yaml", &finished.stdout);
    folder.run("check auditor.yaml --strict").success();
    for said in [
        r#"metadata: dropped "resourceVersion", "uid""#,
        r#""helm.sh/chart-name""#,
        r#"spec.rules[1]: dropped "apps-settings": it grants "secrets""#,
        r#"spec.rules[2]: dropped "ops-shell": it has no verb that reads"#,
        r#"spec.rules[3]: dropped "acp-namespace-resource-manage": it is not allowed"#,
        r#"spec.rules[4]: dropped "look-alike": it grants every resource"#,
        r#"spec.rules[5]: dropped "gone""#,
        r#"spec.customRules[0]: dropped "secrets""#,
        "spec.customRules[1]: dropped: it grants every resource",
    ] {
        assert!(finished.stderr.contains(said), "{said} is not in:\n{}", finished.stderr);
    }
}

#[test]
fn drops_references_by_name_by_resource_and_by_configuration() {
    let folder = platform(&[role("developer", DEVELOPER)]);
    assert_eq!(references(&folder, "developer"), ["apps-workloads", "apps-settings", "ops-shell"]);
    assert_eq!(references(&folder, "developer --without apps-*"), ["ops-shell"]);
    assert_eq!(references(&folder, "developer --without-resource pods"), ["apps-workloads", "apps-settings"]);
    folder.write("config.yaml", "forbiddenFunctionResources: [apps-settings]");
    assert_eq!(references(&folder, "developer --config config.yaml"), ["apps-workloads", "ops-shell"]);
}

#[test]
fn spells_out_a_star_and_merges_what_repeats() {
    let spec = "rules: [{functionResourceRef: '*', verbs: [get]}, {functionResourceRef: ops-shell, verbs: [get, create]}]";
    let folder = platform(&[role("all", spec)]);
    assert_eq!(references(&folder, "all"), ["apps-settings", "apps-workloads", "ops-shell"]);
    assert_eq!(
        folder.json("role trim all --name copy")["spec"]["rules"][2]["verbs"],
        json!(["get", "create"])
    );

    let said = folder.run("role trim all --name copy --read-only").success().stderr;
    assert!(said.contains("warning: [read-only-secrets]"), "{said}");
}

#[test]
fn a_read_only_copy_opens_no_session_unless_asked() {
    let spec = "rules: [{functionResourceRef: '*', verbs: ['*']}]\n\
                customRules: [{apiGroups: [''], resources: [pods, pods/attach, nodes/proxy], verbs: [get]}]";
    let folder = platform(&[role("all", spec)]);
    assert_eq!(references(&folder, "all --read-only"), ["apps-settings", "apps-workloads"]);
    let copy = folder.json("role trim all --name copy --read-only");
    assert_eq!(copy["spec"]["customRules"][0]["resources"], json!(["pods"]));

    let kept = folder.run("role trim all --name copy --read-only --keep-sessions").success();
    assert!(kept.stdout.contains("ops-shell") && kept.stderr.contains("note: get on pods/exec"), "{kept:?}");
}

#[test]
fn drops_what_the_site_bans_and_no_more() {
    let folder = platform(&[role("developer", DEVELOPER), role("keeper", &selecting("to-keeper"))]);
    folder.write(
        "config.yaml",
        "forbiddenPermissions:
  - {resources: [pods/exec], roles: [contractor-*], reason: no shells}
  - {resources: [secrets], verbs: [get, list], roles: [contractor-*], reason: no credentials}",
    );
    let finished = folder.run("role trim developer --name contractor-dev --config config.yaml").success();
    let expected = "
rules:
  - {functionResourceRef: apps-workloads, module: apps, verbs: ['*']}
  - {functionResourceRef: apps-settings, verbs: [update]}
customRules:
  - {apiGroups: [''], resources: [secrets], verbs: [delete]}
  - {apiGroups: [''], resources: [pods], verbs: [list, delete]}";
    assert_eq!(yaml(&finished.stdout)["spec"], yaml(expected));
    assert!(
        finished.stderr.contains("no shells") && finished.stderr.contains("no credentials"),
        "{finished:?}"
    );
    assert_eq!(references(&folder, "developer --config config.yaml").len(), 3);
    folder.assert_refuses(
        "role trim keeper --name contractor-x --config config.yaml",
        r#"selects "key-keeper""#,
    );
}

#[test]
fn at_4_5_the_copy_selects_cluster_roles_of_its_own() {
    let folder = platform(&[role("developer", DEVELOPER)]);
    folder.write("config.yaml", "acpVersion: '4.5'");
    let line = "role trim developer --name auditor --read-only --without-resource secrets";
    let list = folder.json(&format!("{line} --config config.yaml"));
    assert_eq!(each(&list["items"], "kind"), ["ClusterRole", "RoleTemplate"]);
    folder.write("new.json", &list.to_string());
    folder.write("old.yaml", &folder.run(line).success().stdout);
    folder.run("check new.json --strict --config config.yaml").success();
    assert_eq!(folder.json("role diff old.yaml new.json")["roles"], json!([]));
    folder.assert_refuses(&format!("{line} --limited-rules drop"), "acpVersion 4.5");
}

#[test]
fn swaps_the_label_of_an_aggregating_role() {
    let folder = platform(&[role("developer", &selecting("to-developer"))]);
    let copy = folder.json("role trim developer --name auditor --swap-label to-developer=to-auditor");
    assert_eq!(copy, role("auditor", &selecting("to-auditor")));
}

#[test]
fn rejects_what_it_cannot_do_safely() {
    let folder = platform(&[
        role("developer", DEVELOPER),
        role("selecting", &selecting("to-developer")),
        role("newer", "customRules: [{apiGroups: [''], resources: [pods], verbs: [get], onlyIn: [web]}]"),
        role("misspelt", "rules: [{functionResourceRef: ops-shell, verbs: [craete]}]"),
    ]);
    for (line, cause) in [
        ("selecting --name copy --read-only", "its verbs are in the ClusterRoles"),
        (
            "selecting --name copy --swap-label to-developer=to-keeper",
            r#""get" on "secrets" through "key-keeper""#,
        ),
        ("selecting --name copy --swap-label to-nobody=to-auditor", "no selector"),
        ("selecting --name copy --without-resource jobs.batch", r#"selects "job-editor""#),
        ("developer --name developer", "a name of its own"),
        ("developer --name Copy", "cannot be a name"),
        ("developer --name copy --without apps-setings", r#"did you mean "apps-settings""#),
        ("developer --name copy --without-resource secret", r#"did you mean "secrets""#),
        ("selecting --name copy --without-resource job.batch", r#"did you mean "jobs.batch""#),
        ("newer --name copy", "spec.customRules[0].onlyIn"),
        ("misspelt --name copy", "[invalid-verb]"),
        ("misspelt --name copy --read-only", "nothing is left"),
    ] {
        folder.assert_refuses(&format!("role trim {line}"), cause);
    }
}
