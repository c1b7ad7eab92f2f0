//! Who gets or loses a role.

use serde_json::{Value, json};

use super::Trees;
use crate::preview::fixtures::*;

fn between(old: &[Value], new: &[Value]) -> Trees {
    Trees::new(old, new)
        .with_catalog(&[role("dev", "customRules: [{apiGroups: [''], resources: [pods], verbs: [get]}]")])
}

fn at(name: &str, namespace: &str) -> Value {
    user_binding(name, "dev", "team", &in_namespace(namespace))
}

#[test]
fn a_new_or_moved_user_binding_is_a_gain() {
    let place = |namespace| json!({"cluster": "prod", "project": "shop", "namespace": namespace});
    let diff = between(&[at("b", "web")], &[at("b", "db")]).diff();
    assert_eq!(diff["bindings"]["gained"][0]["place"], place("db"));
    assert_eq!(diff["bindings"]["lost"][0]["place"], place("web"));
    assert_eq!(between(&[], &[at("b", "web")]).diff()["mayGain"], true);
    assert_eq!(between(&[at("b", "web")], &[]).diff()["mayGain"], false);
}

#[test]
fn renaming_or_respelling_a_binding_is_no_change() {
    let with_spec = changed(
        at("b", "web"),
        "metadata: {labels: null}\nspec: {roleRef: dev, scope: namespace, subjects: [{kind: Group, name: team}], \
         constraint: [{cluster: prod, project: shop, namespace: web}]}",
    );
    between(&[at("b", "web")], &[at("other", "web")]).assert_no_change();
    between(&[at("b", "web")], &[with_spec]).assert_no_change();
}

#[test]
fn a_subject_that_the_platform_may_have_ignored_gains_when_it_becomes_certain() {
    let listing = |subjects: &str| changed(at("b", "web"), &format!("spec: {{subjects: [{subjects}]}}"));
    let shadowed = [listing("{kind: User, name: other}")];
    for new in [at("b", "web"), listing("{kind: User, name: other}, {kind: Group, name: team}")] {
        assert_eq!(each(&between(&shadowed, &[new]).diff()["bindings"]["gained"], "name"), ["team"]);
    }
    between(&shadowed, &[changed(shadowed[0].clone(), "metadata: {name: renamed}")]).assert_no_change();
}

#[test]
fn a_place_that_only_the_two_forms_together_name_is_a_gain() {
    let with_spec = |name, labels| {
        changed(
            user_binding(name, "dev", "team", labels),
            "spec: {constraint: [{cluster: test, project: bank}]}",
        )
    };
    let old = [
        at("a", "web"),
        user_binding("b", "dev", "team", "{cpaas.io/cluster: test, cpaas.io/project: bank}"),
    ];
    let diff = between(&old, &[with_spec("a", &in_namespace("web"))]).diff();
    let place = json!({"cluster": "test", "project": "shop", "namespace": "web"});
    assert!(diff["bindings"]["gained"].as_array().unwrap().iter().any(|it| it["place"] == place), "{diff:#}");
}

#[test]
fn a_wider_cluster_role_binding_is_a_gain_even_without_a_catalog() {
    let with = |groups| [cluster_role_binding("b", "cluster-admin", groups)];
    let diff = Trees::new(&with(&["ops", "old"]), &with(&["ops", "dev"])).diff();
    assert_eq!(each(&diff["bindings"]["gained"], "name"), ["dev"]);
    assert_eq!(each(&diff["bindings"]["lost"], "name"), ["old"]);
}

#[test]
fn native_role_bindings_are_never_an_all_clear() {
    let native = changed(
        cluster_role_binding("b", "reader", &["dev"]),
        "{kind: RoleBinding, metadata: {namespace: web}}",
    );
    let diff = between(&[], std::slice::from_ref(&native)).diff();
    assert_eq!(each(&diff["undecided"], "object"), [r#"RoleBinding "web/b""#]);

    let with = |verbs| {
        [
            native.clone(),
            cluster_role(
                "reader",
                "{}",
                &format!("[{{apiGroups: [''], resources: [pods], verbs: [{verbs}]}}]"),
            ),
        ]
    };
    let diff = between(&with("get"), &with("get, delete")).diff();
    assert_eq!(diff["clusterRoles"][0]["boundTo"][0]["place"], json!({"namespace": "web"}));
    assert_eq!(diff["undecided"], json!([]));
}
