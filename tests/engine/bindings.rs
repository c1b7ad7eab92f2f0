//! UserBindings: what they must say, and who may write them.

use serde_json::{Value, json};

use super::world::*;
use crate::support::objects::BindingForm::{Labels, Spec};
use crate::support::objects::{
    self, LEVEL, binding, cluster_role, labelled, official, permission, referring_role, user_binding,
};
use crate::support::yaml;

const ESCALATION: &str = "deny privilege-escalation";
const SHOP: [&str; 3] = ["", "shop", ""];
const SHOP_WEB: [&str; 3] = ["eu", "shop", "web"];

fn platform() -> World {
    let mut members = objects::function_resource("members", "auth.alauda.io", &["userbindings"]);
    members["spec"]["rules"][0]["bindScope"] = "cluster".into();
    let built_in =
        |name, level, references: &[&str]| official(referring_role(name, references, &["*"]), level);
    World::new().storing(&[
        members,
        built_in("platform-admin-system", "platform", &["*"]),
        built_in("cluster-admin-system", "cluster", &["members"]),
        built_in("project-admin-system", "project", &["members", "apps-workloads"]),
        built_in("namespace-developer-system", "namespace", &["apps-settings", "absent"]),
        referring_role("viewer", &["apps-workloads"], &["get"]),
        referring_role("settings", &["apps-settings"], &["get"]),
        referring_role("dangling", &["absent"], &["get"]),
        objects::role("logs", json!({"customRules": [permission("", "pods/log", &["get"])]})),
        labelled(referring_role("viewer-everywhere", &["apps-workloads"], &["get"]), LEVEL, "platform"),
    ])
}

fn project_admin() -> World {
    platform()
        .storing(&[user_binding(Labels, "own", "lead", "project-admin-system", "project", SHOP)])
        .by("lead", &[])
}

fn developer(place: [&str; 3]) -> Value {
    user_binding(Labels, "new", "member", "namespace-developer-system", "namespace", place)
}

fn patched(mut object: Value, fields: &str) -> Value {
    json_patch::merge(&mut object, &yaml(&format!("{{{fields}}}")));
    object
}

#[test]
fn judges_what_a_binding_says_in_either_form() {
    let (invalid, inconsistent) = ("deny invalid-user-binding", "warn inconsistent-binding");
    let label = |text: &str| format!("metadata: {{labels: {{{text}}}}}");
    platform().expect(
        |fields| patched(developer(SHOP_WEB), fields),
        &[
            ("", ""),
            ("spec: {roleRef: namespace-developer-system, scope: namespace}", ""),
            ("spec: {roleRef: viewer}", invalid),
            ("spec: {scope: global}", invalid),
            ("spec: {subjects: [{kind: user, name: a}]}", invalid),
            (&label("auth.cpaas.io/role.name: null"), invalid),
            ("metadata: {annotations: null, labels: {auth.cpaas.io/user.email: null}}", invalid),
            ("metadata: {annotations: null}", ""),
            (&label("auth.cpaas.io/user.email: 0cc175b9c0f1b6a831c399e269772661"), inconsistent),
            ("metadata: {annotations: {auth.cpaas.io/user.email: a}, labels: {auth.cpaas.io/user.email: 0cc175b9c0f1b6a831c399e269772661}}", ""),
            (&label("cpaas.io/cluster: ''"), inconsistent),
            (&label("auth.cpaas.io/role.level: project"), inconsistent),
            (&label("auth.cpaas.io/role.name: absent"), "warn unknown-reference"),
        ],
    );
    let in_spec = user_binding(Spec, "new", "member", "viewer", "namespace", SHOP_WEB);
    platform().expect(
        |fields| patched(in_spec.clone(), fields),
        &[("", ""), ("spec: {constraint: []}", inconsistent)],
    );
    assert!(platform().mutate(None, &in_spec).1.patch.is_empty(), "no labels are added");
}

#[test]
fn a_project_admin_hands_out_roles_only_inside_the_project() {
    for form in [Labels, Spec] {
        for (role, level, place, is_allowed) in [
            ("namespace-developer-system", "namespace", SHOP_WEB, true),
            ("project-admin-system", "project", SHOP, true),
            ("viewer", "namespace", SHOP_WEB, true),
            ("logs", "namespace", SHOP_WEB, true),
            ("namespace-developer-system", "namespace", ["eu", "bank", "web"], false),
            ("namespace-developer-system", "namespace", ["eu", "", "web"], false),
            ("namespace-developer-system", "cluster", SHOP_WEB, false),
            ("cluster-admin-system", "cluster", ["eu", "shop", ""], false),
            ("platform-admin-system", "namespace", SHOP_WEB, false),
            ("viewer-everywhere", "namespace", SHOP_WEB, false),
            ("settings", "namespace", SHOP_WEB, false),
            ("dangling", "namespace", SHOP_WEB, false),
            ("absent", "namespace", SHOP_WEB, false),
        ] {
            let verdict = project_admin().create(&user_binding(form, "new", "member", role, level, place));
            let case = format!("{form:?} {role} {level} {place:?}: {verdict:?}");
            assert_eq!(
                (verdict.is_allowed(), outcome(&verdict).contains(ESCALATION)),
                (is_allowed, !is_allowed),
                "{case}"
            );
        }
    }
}

#[test]
fn reads_the_widest_of_what_the_two_forms_say() {
    let only_in_spec = "metadata: {labels: {cpaas.io/cluster: '', cpaas.io/project: '', cpaas.io/namespace: ''}}, \
                        spec: {constraint: [{cluster: eu, project: shop, namespace: web}]}";
    for fields in [
        "spec: {constraint: [{cluster: eu, project: bank, namespace: web}]}",
        "spec: {scope: platform}",
        only_in_spec,
    ] {
        let verdict = project_admin().create(&patched(developer(SHOP_WEB), fields));
        assert!(outcome(&verdict).contains(ESCALATION), "{fields}: {verdict:?}");
    }
}

#[test]
fn an_own_binding_counts_only_if_its_role_may_write_bindings() {
    let own = |role, level| {
        patched(
            user_binding(Spec, "own", "", role, level, SHOP_WEB),
            "spec: {subjects: [{kind: Group, name: leads}]}",
        )
    };
    let world = |own: Value| platform().storing(&[own]).by("lead", &["leads"]);
    assert_outcome(
        &world(own("project-admin-system", "project")).create(&developer(SHOP_WEB)),
        "",
        "through a group",
    );
    assert_outcome(
        &world(own("namespace-developer-system", "namespace")).create(&developer(SHOP_WEB)),
        ESCALATION,
        "",
    );
}

#[test]
fn accepts_an_author_who_may_bind_the_role_or_holds_all_of_it() {
    let holding = |rule: Value| {
        platform()
            .storing(&[cluster_role("held", json!([rule])), binding("held", "author")])
            .by("author", &[])
    };
    let mut one_role = permission("auth.alauda.io", "roletemplates", &["bind"]);
    one_role["resourceNames"] = json!(["settings"]);
    let giving = |role: &str| user_binding(Spec, "new", "member", role, "namespace", SHOP_WEB);
    holding(one_role).expect(giving, &[("settings", ""), ("viewer", ESCALATION)]);
    holding(permission("rbac.authorization.k8s.io", "clusterroles", &["bind"]))
        .expect(giving, &[("settings", "")]);
    platform()
        .by("team-lead", &[])
        .expect(giving, &[("viewer", ""), ("settings", ESCALATION), ("dangling", ESCALATION)]);
}

#[test]
fn anyone_may_revoke_and_nobody_may_widen_through_a_label_or_an_annotation() {
    let stored =
        patched(developer(SHOP_WEB), "spec: {subjects: [{kind: Group, name: a}, {kind: Group, name: b}]}");
    let stranger = platform().by("stranger", &[]).configured("rules: {inconsistent-binding: off}");
    stranger.expect_updates(
        |fields| patched(stored.clone(), fields),
        &[
            ("", "spec: {subjects: [{kind: Group, name: a}]}", ""),
            ("", "metadata: {labels: {team: a}, annotations: {note: b}}", ""),
            ("", "metadata: {annotations: null}", ""),
            ("metadata: {labels: {cpaas.io/cluster: ''}}", "", ""),
            ("", "metadata: {labels: {cpaas.io/namespace: null}}", ESCALATION),
            ("", "metadata: {annotations: {auth.cpaas.io/user.email: stranger}}", ESCALATION),
            ("", "metadata: {labels: {auth.cpaas.io/group.name: strangers}}", ESCALATION),
            ("", "metadata: {labels: {auth.cpaas.io/role.name: settings}}", ESCALATION),
            ("", "metadata: {labels: {auth.cpaas.io/role.level: platform}}", ESCALATION),
            ("spec: {scope: unknown}", "", ESCALATION),
        ],
    );
    assert_outcome(&stranger.delete(&stored), "", "deleted");
}

#[test]
fn an_own_binding_counts_only_at_its_narrowest_reading() {
    let own = |fields: &str| {
        patched(user_binding(Labels, "own", "lead", "project-admin-system", "project", SHOP), fields)
    };
    let with = |fields| platform().storing(&[own(fields)]).by("lead", &[]);
    let in_one_cluster = with("spec: {constraint: [{cluster: eu}]}");
    assert_outcome(&in_one_cluster.create(&developer(SHOP_WEB)), "", "in that cluster and that project");
    assert_outcome(
        &in_one_cluster.create(&developer(["eu", "bank", "vault"])),
        ESCALATION,
        "another project",
    );
    let replaced = with("spec: {subjects: [{kind: User, name: successor}]}");
    assert_outcome(
        &replaced.create(&developer(SHOP_WEB)),
        ESCALATION,
        "only the annotation still names them",
    );
}

#[test]
fn an_update_cannot_move_a_binding_inside_its_widest_reading() {
    let stranger = platform().by("stranger", &[]).configured("rules: {inconsistent-binding: off}");
    for fields in ["spec: {constraint: [{cluster: eu}]}", "spec: {scope: project}", "spec: {scope: unknown}"]
    {
        let [old, moved] = [SHOP_WEB, ["eu", "shop", "vault"]].map(|place| patched(developer(place), fields));
        assert!(outcome(&stranger.update(&old, &moved)).contains(ESCALATION), "{fields}");
    }
    let (successor, invalid) = ("{kind: User, name: successor}", "{kind: Team, name: a}");
    stranger.expect_updates(
        |subjects| patched(developer(SHOP_WEB), &format!("spec: {{subjects: [{subjects}]}}")),
        &[(successor, "", ESCALATION), (&format!("{successor}, {invalid}"), successor, "")],
    );
}

#[test]
fn rejects_handing_out_a_role_that_grants_little_only_for_now() {
    let mut malformed = objects::function_resource("malformed", "", &["secrets"]);
    malformed["spec"]["rules"][0]["resources"] = "secrets".into();
    let roles = [
        objects::aggregating_role("unmatched", json!({"not-yet": "true"})),
        referring_role("unreadable", &["malformed"], &["get"]),
        referring_role("legacy-namespace-admin-system", &["apps-workloads"], &["get"]),
        official(referring_role("namespace-admin-system", &["absent"], &["*"]), "namespace"),
    ];
    let world = platform().storing(&roles).storing(&[malformed]).by("team-lead", &[]);
    for name in roles.iter().map(|role| role["metadata"]["name"].as_str().unwrap()) {
        assert_outcome(
            &world.create(&user_binding(Spec, "new", "member", name, "namespace", SHOP_WEB)),
            ESCALATION,
            name,
        );
    }
    assert_outcome(&world.create(&referring("malformed get")), ESCALATION, "a role that refers to it");
}

#[test]
fn a_wildcard_inside_namespaces_does_not_let_a_developer_hand_out_roles() {
    let everything =
        official(referring_role("namespace-developer-system", &[objects::FORBIDDEN], &["*"]), "namespace");
    let world = platform().storing(&[everything, developer(SHOP_WEB)]).by("member", &[]);
    assert_outcome(&world.create(&developer(SHOP_WEB)), ESCALATION, "");
}

#[test]
fn thousands_of_other_bindings_do_not_stop_an_admin() {
    let large = referring_role("large", &["apps-workloads"; 200], &["get"]);
    let others = (0..3000)
        .map(|number| user_binding(Spec, &format!("other-{number}"), "lead", "large", "namespace", SHOP_WEB));
    let own = user_binding(Labels, "own", "lead", "project-admin-system", "project", SHOP);
    let world = platform().storing(&Vec::from_iter(others.chain([large, own]))).by("lead", &[]);
    assert_outcome(&world.create(&developer(SHOP_WEB)), "", "");
}
