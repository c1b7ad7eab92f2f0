//! The guide's recipe for an auditor, from the real developer role to a real API server.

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
}

fn without_server_fields(mut object: serde_json::Value) -> serde_json::Value {
    object["metadata"].as_object_mut().unwrap().remove("resourceVersion");
    object
}
