//! Follows the advice of `check` with the real tools that render files.

use std::fs;

use crate::pipeline::{MISSPELT, case, verdict_of};
use crate::support::objects::FORBIDDEN;
use crate::support::{Scratch, rolegate_command, run, run_with_input, tool};

fn verdict_on(rendered: &str) -> (i32, Vec<String>) {
    verdict_of(&run_with_input(rolegate_command().args(["check", "-", "--output=json"]), rendered))
}

#[test]
fn judges_what_kustomize_builds() {
    let build = |folder| run(tool("kustomize").arg("build").arg(case(folder))).success().stdout;
    let denied = vec!["shop-reader deny forbidden-reference".to_owned()];
    assert_eq!(verdict_on(&build("kustomize-inline-patch")), (1, denied));
    for overlay in ["kustomize-patches/overlays/dev", "kustomize-patches/overlays/prod"] {
        assert_eq!(verdict_on(&build(overlay)), (0, vec![]), "{overlay}");
    }
}

#[test]
fn judges_what_helm_renders() {
    let chart = Scratch::new();
    chart.write("Chart.yaml", "apiVersion: v2\nname: roles\nversion: 0.1.0\n");
    chart.write("values.yaml", "verb: lsit\n");
    chart.write("templates/role.yaml", MISSPELT.replace("lsit", "{{ .Values.verb }}"));
    let unrendered = run(rolegate_command().current_dir(chart.path()).args(["check", "."]));
    assert!(unrendered.code == Some(2) && unrendered.stdout.contains("`helm template . |"), "{unrendered:?}");
    let rendered = run(tool("helm").current_dir(chart.path()).args(["template", "."])).success().stdout;
    assert_eq!(verdict_on(&rendered), (1, vec!["team-dev deny invalid-verb".to_owned()]));
}

#[test]
fn judges_what_flux_substitutes() {
    let text = fs::read_to_string(case("flux-vars/ref.yaml")).unwrap();
    let rendered =
        run_with_input(tool("flux").args(["envsubst", "--strict"]).env("EXTRA_REF", FORBIDDEN), text);
    assert_eq!(
        verdict_on(&rendered.success().stdout),
        (1, vec!["shop-extra deny forbidden-reference".to_owned()])
    );
}
