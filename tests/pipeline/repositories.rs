//! Repositories as they really are: with charts, kustomizations, variables, secrets and other products.

use std::fs;

use serde_json::json;

use super::{MISSPELT, assert_errors, assert_verdict, case, check, check_case};
use crate::support::objects::{binding, cluster_role};
use crate::support::{rolegate_command, run};

const ROLE: (&str, &str) = (
    "role.yaml",
    "apiVersion: auth.alauda.io/v1beta1\nkind: RoleTemplate\nmetadata: {name: reader}\n\
     spec: {rules: [{functionResourceRef: apps-workloads, verbs: [get]}]}\n",
);
const CHART: (&str, &str) = ("web/Chart.yaml", "apiVersion: v2\nname: web\nversion: 0.1.0\n");
const SERVICE: (&str, &str) = ("service.yaml", "apiVersion: v1\nkind: Service\nmetadata: {name: web}\n");

#[test]
fn says_what_to_render_and_names_the_cause() {
    let variable = "a variable that Flux or envsubst replaces";
    for (name, expected) in [
        ("kustomize-inline-patch", &[("kustomization.yaml", "`kustomize build . | rolegate check -`")][..]),
        ("wrapped", &[("template.yaml", "oc process")]),
        ("encrypted", &[("policy.sops.yaml", "`sops --decrypt policy.sops.yaml | rolegate check -`")]),
        ("flux-vars", &[("policy.yaml", variable), ("ref.yaml", variable), ("role.yaml", variable)]),
        (
            "kustomize-patches",
            &[
                ("overlays/dev/drop.yaml", "a kustomize patch"),
                ("overlays/prod/label.yaml", "a kustomize patch"),
                ("overlays/prod/priority.yaml", "a kustomize patch"),
                ("overlays/dev/kustomization.yaml", "kustomize build overlays/dev"),
                ("overlays/prod/kustomization.yaml", "kustomize build overlays/prod"),
            ],
        ),
    ] {
        let finished = check_case(name, ". --output json");
        assert_errors(&finished, expected);
        assert_eq!(super::findings(&finished.json()).count(), 0, "{name} gets no advice on single fields");
    }
}

#[test]
fn recognises_a_patch_that_is_given_alone() {
    let file = "overlays/prod/priority.yaml";
    assert_errors(
        &check_case("kustomize-patches", &format!("{file} -o json")),
        &[(file, "a kustomize patch")],
    );
    let directive = fs::read_to_string(case("kustomize-patches/overlays/dev/drop.yaml")).unwrap();
    assert_errors(&check(&[("a.yaml", &directive)], ". -o json"), &[("a.yaml", "a kustomize patch")]);
}

#[test]
fn passes_over_what_belongs_to_somebody_else() {
    assert!(check_case("helm-chart-beside", ". --strict").success().stdout.starts_with("Checked 1 object"));
    assert!(check_case("other-product", ". --strict").success().stdout.contains("Passed over 1 object"));
    let rancher =
        "apiVersion: management.cattle.io/v3\nkind: RoleTemplate\nmetadata: {name: {{ .Values.name }}}";
    let binding = "apiVersion: rbac.authorization.k8s.io/v1\nkind: RoleBinding\nmetadata: {name: {{ .Values.name }}}\n\
                   roleRef:\n  apiGroup: rbac.authorization.k8s.io\n  kind: ClusterRole\n  name: view";
    let owned = "apiVersion: a.example.com/v1\nkind: Thing\n\
                 spec: {ref: {apiVersion: auth.alauda.io/v1beta1, kind: RoleTemplate, name: reader}}";
    for file in [
        ("web/templates/rancher.yaml", rancher),
        ("web/templates/binding.yaml", binding),
        ("playbook.yml", "hosts: {{ group }}"),
        ("workflow.yaml", "paths: [file-?]"),
        ("secret.yaml", "apiVersion: ENC[a]\nkind: ENC[b]\ndata: {a: b}\nsops: {mac: c}"),
        ("job.yaml", "apiVersion: batch/v1\nkind: Job\nspec: {command: '${HOME}'}"),
        ("prefixes.yaml", "apiVersion: net.example.com/v1\nkind: PrefixList\nspec: {}"),
        ("empty.yaml", ""),
        ("thing.yaml", owned),
    ] {
        assert_verdict(&[ROLE, CHART, file], ". --strict", 0, &[]);
    }
}

#[test]
fn refuses_every_other_way_to_hide_a_judged_kind() {
    let templated = ROLE.1.replace("{name: reader}", "\n  name: {{ .Values.name }}");
    let indented = |by: &str| ROLE.1.replace('\n', &format!("\n{by}"));
    let flux = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n\
                spec: {patches: [{target: {kind: RoleTemplate}, patch: '[]'}]}";
    for (file, text, words) in [
        ("web/templates/role.yaml", &*templated, "`helm template web | rolegate check -`"),
        ("web/templates/role.yaml", &ROLE.1.replace("reader", "'{{ .Values.name }}'"), "helm template web"),
        (
            "web/templates/role.yaml",
            &templated.replace("RoleTemplate", "{{ .Values.kind }}"),
            "helm template web",
        ),
        (
            "web/templates/_role.tpl",
            &format!("{{{{ define \"role\" }}}}\n{}{{{{ end }}}}", ROLE.1),
            "helm template",
        ),
        ("web/values.yaml", &format!("extraObjects:\n- {}", indented("  ")), "must be rendered first"),
        ("role.yaml", &templated, "is in a template"),
        ("role.yaml", &ROLE.1.replace("apps-workloads", "'{{ name }}'"), "a template expression"),
        (
            "map.yaml",
            &format!("apiVersion: v1\nkind: ConfigMap\ndata:\n  a: |\n    {}", indented("    ")),
            "rendered",
        ),
        (
            "web/templates/binding.yaml",
            "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRoleBinding\nsubjects: {{ .Values.admins }}",
            "this ClusterRoleBinding is in a Helm template",
        ),
        ("sync.yaml", flux, "flux build kustomization"),
        ("all.yaml", "apiVersion: ENC[a]\nkind: ENC[b]\nspec: {}\nsops: {mac: c}", "encrypted with SOPS"),
    ] {
        assert_errors(&check(&[CHART, (file, text)], ". --output json"), &[(file, words)]);
    }
}

#[test]
fn a_kustomization_matters_only_if_it_can_change_what_rolegate_reads() {
    let mut to_account = binding("view", "web");
    to_account["subjects"] = json!([{"kind": "ServiceAccount", "name": "web", "namespace": "a"}]);
    let (to_account, view) = (to_account.to_string(), cluster_role("view", json!([])).to_string());
    let policy = fs::read_to_string(case("kustomize-patches/base/policy.yaml")).unwrap();
    for (kustomization, field) in [
        ("resources: [role.yaml, service.yaml]\nimages: [{name: web, newTag: v2}]", None),
        ("resources: [service.yaml]\nnamePrefix: a-", None),
        ("resources: [role.yaml]\npatches: [{target: {kind: Service}, patch: '[]'}]", None),
        ("resources: [role.yaml]\npatches: [{path: service.yaml}]", None),
        ("resources: [role.yaml]\npatches: [{target: {name: reader}, patch: '[]'}]", Some("patches")),
        ("resources: [role.yaml]\npatches: [{target: {kind: Role.*}, patch: '[]'}]", Some("patches")),
        ("resources: [role.yaml]\nnamespace: a\ncommonLabels: {a: b}\ncommonAnnotations: {a: b}", None),
        ("resources: [role.yaml]\nlabels: [{pairs: {a: b}}]", None),
        ("resources: [role.yaml]\nlabels: [{pairs: {a: b}, fields: [{path: spec}]}]", Some("labels")),
        ("resources: [role.yaml]\ncommonLabels: {a: b}\nconfigurations: [c.txt]", Some("commonLabels")),
        ("resources: [role.yaml]\ncommonLabels: {auth.cpaas.io/roletemplate.level: b}", Some("commonLabels")),
        (
            "resources: [role.yaml]\ncommonAnnotations: {auth.cpaas.io/user.email: b}",
            Some("commonAnnotations"),
        ),
        ("resources: [view.json]\nnamespace: a", None),
        ("resources: [view.json]\nlabels: [{pairs: {a: b}}]", Some("labels")),
        ("resources: [binding.json]\nnamespace: a", None),
        ("resources: [binding.json]\nnamespace: b", Some("namespace")),
        (
            "resources: [binding.json]\npatches: [{target: {kind: ClusterRoleBinding}, patch: '[]'}]",
            Some("patches"),
        ),
        ("resources: [policy.yaml]\nnamespace: clusterpulse", None),
        ("resources: [policy.yaml]\nnamespace: a", Some("namespace")),
        ("resources: [role.yaml, .]\nreplacements: [{path: r.txt}]", Some("replacements")),
    ] {
        let files = [
            ROLE,
            SERVICE,
            ("view.json", &view),
            ("binding.json", &to_account),
            ("policy.yaml", &policy),
            ("kustomization.yaml", kustomization),
        ];
        match field {
            Some(field) => assert_errors(&check(&files, ". -o json"), &[("kustomization.yaml", field)]),
            None => assert_verdict(&files, ".", 0, &[]),
        }
    }
    let overlay = [ROLE, ("prod/kustomization.yaml", "resources: [../role.yaml]")];
    assert_errors(
        &check(&overlay, "prod -o json"),
        &[("prod/kustomization.yaml", "not in the checked files")],
    );
    assert_verdict(&overlay, ".", 0, &[]);
}

#[test]
fn a_file_that_kustomize_starts_or_stops_including_is_not_unchanged() {
    let files = [
        ("with/role.yaml", ROLE.1),
        ("with/kustomization.yaml", "resources: [role.yaml]"),
        ("respelled/role.yaml", ROLE.1),
        ("respelled/service.yaml", SERVICE.1),
        ("respelled/kustomization.yaml", "resources: [service.yaml, ./role.yaml]"),
        ("without/role.yaml", ROLE.1),
        ("without/kustomization.yaml", "resources: []"),
        ("deleted/kustomization.yaml", "resources: []"),
    ];
    let compare = |new, old| check(&files, &format!("{new} --base {old} --prune -o json"));
    assert_errors(&compare("./with", "without"), &[("with/kustomization.yaml", "now creates")]);
    assert_errors(&compare("without", "with"), &[("without/kustomization.yaml", "no longer includes")]);
    for (new, old) in
        [("respelled", "with"), ("with", "deleted"), ("deleted", "with"), ("without", "without")]
    {
        compare(new, old).success();
    }
}

#[test]
fn does_not_advise_exclude_where_it_does_not_apply() {
    let template = ROLE.1.replace("reader", "'{{ .Values.name }}'");
    let finished = check(&[ROLE, CHART, ("web/templates/role.yaml", &template)], "role.yaml --catalog web");
    let shown = run(rolegate_command().args(["role", "show"]).arg(case("wrapped")));
    for finished in [finished, shown] {
        assert!(finished.code == Some(2) && finished.stderr.contains("rendered first"), "{finished:?}");
        assert!(!finished.stderr.contains("--exclude"), "{finished:?}");
    }
}

#[test]
fn reads_a_variable_as_text_where_flux_would() {
    let literal = "{name: reader, annotations: {kustomize.toolkit.fluxcd.io/substitute: disabled}}";
    let role = ROLE.1.replace("{name: reader}", literal).replace("apps-workloads", "'${NAME}'");
    assert_verdict(&[("role.yaml", &role)], ".", 1, &["reader deny invalid-reference"]);
}

#[test]
fn excludes_the_same_files_on_both_sides() {
    let files = [
        ("new/role.yaml", ROLE.1),
        ("new/drafts/a.yaml", MISSPELT),
        ("new/deep/b.draft.yaml", "a: ["),
        ("old/drafts/c.yaml", MISSPELT),
    ];
    let finished = check(&files, "new --base old --prune --exclude /drafts/ --exclude *.draft.yaml");
    assert!(finished.success().stdout.starts_with("Checked 1 object:"));
    let as_shown =
        check(&files, "new --base old --prune --exclude new/drafts --exclude new/deep/b.draft.yaml");
    assert!(as_shown.success().stdout.starts_with("Checked 1 object:"));
    let denied = ["team-dev deny invalid-verb"];
    assert_verdict(&files, "new --exclude *.yaml --exclude !a.yaml", 1, &denied);
    assert_verdict(&files, "new/role.yaml new/drafts/a.yaml --exclude drafts", 0, &[]);
    let finished = check(&files, "new --exclude {a");
    assert!(finished.code == Some(2) && finished.stderr.contains("--exclude"), "{finished:?}");
}

#[test]
fn a_named_file_that_is_empty_is_a_failed_render() {
    for text in ["", "\n", "---\n# Source: chart/templates/role.yaml\n"] {
        let files = [ROLE, ("out.yaml", text)];
        assert_errors(&check(&files, "role.yaml out.yaml -o json"), &[("out.yaml", "is empty")]);
        assert_errors(
            &check(&files, "out.yaml --base role.yaml --prune -o json"),
            &[("out.yaml", "is empty")],
        );
        assert_eq!(check(&files, "role.yaml --base out.yaml").code, Some(2));
    }
    assert_verdict(&[ROLE], "role.yaml --base /dev/null", 0, &[]);
}

#[test]
fn a_faulty_object_cannot_hide_above_another_or_in_a_list_without_items() {
    let joined = format!("{MISSPELT}{}", SERVICE.1);
    assert_errors(&check(&[("a.yaml", &joined)], ". -o json"), &[("a.yaml", "`---`")]);
    assert_errors(
        &check(&[("a.yaml", "apiVersion: v1\nkind: List\n")], ". -o json"),
        &[("a.yaml", "no `items`")],
    );
}
