//! A folder that holds an object and what it refers to.

use serde_json::Value;

use super::stack::{OPERATOR, SHARED, assert_mentions};
use crate::support::objects::{READ, field_policy, function_resource, list, metric_source, referring_role};
use crate::support::{Scratch, run, tool, yaml};

const KUSTOMIZATION: &str = "
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: access, namespace: flux-system}
spec:
  interval: 10m
  prune: false
  sourceRef: {kind: GitRepository, name: platform}
";

/// Each user before what it uses.
fn folder(name: &str) -> [Value; 4] {
    [
        referring_role(name, &[name], READ),
        field_policy(name, name, "tier"),
        function_resource(name, "apps", &["deployments"]),
        metric_source(name, &["tier"]),
    ]
}

#[test]
fn flux_can_dry_run_objects_together_with_what_they_refer_to() {
    let scratch = Scratch::new();
    let components = run(tool("flux").args(["install", "--export"])).success().stdout;
    SHARED.install_crds_from(scratch.write("components.yaml", components));
    SHARED.create_namespace("flux-system");
    SHARED.api().create(&yaml(KUSTOMIZATION)).success();
    for (number, object) in folder("synced").iter().enumerate() {
        scratch.write(format!("access/{number}.yaml"), object.to_string());
    }
    let diff = || {
        let mut flux = SHARED.kubectl_as(OPERATOR).tool("flux");
        flux.args(["diff", "kustomization", "access", "--progress-bar=false", "--path"])
            .arg(scratch.join("access"));
        run(flux.arg("--kustomization-file").arg(scratch.write("flux.yaml", KUSTOMIZATION)))
    };

    // Flux exits with 1 for "there are changes" and with more for an error.
    let passed = diff();
    assert_eq!((passed.code, passed.stdout.matches(" created").count()), (Some(1), 4), "{passed:?}");

    scratch.write("access/bad.yaml", referring_role("unsynced", &["*"], READ).to_string());
    let failed = diff();
    assert_eq!(failed.code, Some(2), "{failed:?}");
    assert_mentions(&failed.stderr, &["[forbidden-reference]"]);
}

#[test]
fn accepts_objects_and_what_they_refer_to_in_either_order() {
    let kubectl = SHARED.kubectl_as(OPERATOR);
    let mut reversed = folder("used-first");
    reversed.reverse();
    for objects in [folder("user-first"), reversed] {
        kubectl.run_on(&["apply", "--server-side", "--dry-run=server"], &list(&objects)).success();
        kubectl.apply(&list(&objects)).success();
        assert!(objects.iter().all(|object| SHARED.api().exists(object)));
    }
}
