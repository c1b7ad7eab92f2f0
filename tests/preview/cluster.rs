//! The vendor's built-in roles, trimmed and migrated, on a real API server with the vendor's CRDs.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::corpus::{CorpusMigration, permissions_by_scope};
use crate::support::{
    ADMIN, ControlPlane, Rolegate, corpus, objects_in, rolegate_command, run, run_with_input,
};

#[test]
fn the_trimmed_corpus_developer_is_admitted_without_a_warning_and_cannot_get_secrets() {
    let plane = ControlPlane::start();
    plane.install_crds_from(corpus("crds"));
    for object in objects_in(corpus("acp")) {
        plane.api().create(&without_server_fields(object)).success();
    }
    let kubeconfig = plane.kubeconfig(ADMIN);
    let webhook = Rolegate::builder().cluster(&kubeconfig).start();
    plane.register(&webhook);
    let role = |line: &str| {
        let mut command = rolegate_command();
        command.arg("role").args(line.split(' ')).arg("--cluster").env("KUBECONFIG", &kubeconfig);
        command
    };
    let export =
        plane.kubectl().run(&["get", "roletemplate", "namespace-developer-system", "-o", "yaml"]).success();

    // Shows that this webhook is asked, and that it warns when there is cause.
    let with_secrets =
        run_with_input(&mut role("trim - --name with-secrets --read-only"), &export.stdout).success();
    assert!(plane.kubectl().apply(&with_secrets.stdout).success().stderr.contains("[read-only-secrets]"));

    let trim = "trim - --name developer-auditor --read-only --without-resource secrets";
    let auditor = run_with_input(&mut role(trim), &export.stdout).success();
    assert_eq!(plane.kubectl().apply(&auditor.stdout).success().stderr, "");

    for (question, answer) in [
        ("namespace-developer-system --can get secrets", "yes"),
        ("developer-auditor --can get secrets", "no"),
        ("developer-auditor --can list deployments.apps", "yes"),
        ("developer-auditor --can delete deployments.apps", "no"),
    ] {
        let finished = run(&mut role(&format!("show {question}")));
        assert_eq!(finished.stdout.lines().next(), Some(answer), "{finished:?}");
    }
    run(&mut role("diff namespace-developer-system developer-auditor --fail-on-gain")).success();

    let migrated =
        run(&mut role("migrate developer-auditor --limited-rules drop --without-kube-public")).success();
    assert!(
        migrated.stdout.contains("cpaas.io/description"),
        "the stored annotations are kept: {migrated:?}"
    );
    plane.kubectl().apply(&migrated.stdout).success();
    run(&mut role("show developer-auditor --can list deployments.apps")).success();
}

#[test]
fn every_trimmed_corpus_role_migrates_is_admitted_and_differs_by_what_was_reported() {
    let plane = ControlPlane::start();
    plane.install_crds_from(corpus("crds"));
    let mut refusals = 0;
    for migration in CorpusMigration::of_every_built_in_role() {
        for flags in ["drop", "drop --without-kube-public", "widen --without-kube-public"] {
            let finished = migration.migrate(flags);
            let objects = finished.json()["items"].as_array().unwrap().clone();
            let is_admitted = objects.iter().all(|object| plane.api().dry_run().create(object).status == 201);
            assert_eq!(is_admitted, !finished.stderr.contains("published schema refuses"), "{finished:?}");
            assert!(is_admitted || flags == "drop", "{finished:?}");
            refusals += usize::from(!is_admitted);

            let diff = &migration.diff()["roles"][0];
            let [dropped, widened] =
                ["Dropped at", "Widened"].map(|heading| reported(&finished.stderr, heading));
            assert_eq!(permissions_by_scope(&diff["lost"], |_| true), dropped, "{flags}");
            assert_eq!(permissions_by_scope(&diff["gained"], |_| true), widened, "{flags}");
            assert_eq!(widened.is_empty(), flags.starts_with("drop"));
            assert_eq!(diff["notes"], json!([]));
        }
    }
    assert!(refusals > 0);
}

/// The permissions in the tables of `stderr` whose heading starts with `wanted`.
fn reported(stderr: &str, wanted: &str) -> BTreeSet<[String; 3]> {
    let mut sections = Vec::<Value>::new();
    let mut is_wanted = false;
    for line in stderr.lines().filter(|line| !line.starts_with("  RESOURCE")) {
        let cells = Vec::from_iter(line.split("  ").map(str::trim).filter(|cell| !cell.is_empty()));
        if !line.starts_with(' ') {
            is_wanted = line.starts_with(wanted);
            let fields = line.split(' ').filter_map(|word| word.split_once('='));
            sections.push(json!({"scope": Value::from_iter(fields), "permissions": []}));
        } else if is_wanted {
            let row = json!({"text": cells[0], "verbs": Vec::from_iter(cells[1].split(", "))});
            sections.last_mut().unwrap()["permissions"].as_array_mut().unwrap().push(row);
        }
    }
    permissions_by_scope(&sections.into(), |_| true)
}

fn without_server_fields(mut object: Value) -> Value {
    object["metadata"].as_object_mut().unwrap().remove("resourceVersion");
    object
}
