//! Which kubeconfig and which context are used.

use serde_json::json;

use super::{SECRET, Shell, plane};
use crate::support::{ADMIN, Rolegate, project_path};

/// A shell whose default kubeconfig is rejected, and whose file `other` has the working context `good`.
fn with_two_files() -> Shell {
    let shell = Shell::with(json!({}), json!({"token": SECRET}));
    shell.home.write("other", shell.kubeconfig("good", json!({}), json!({})).to_string());
    shell
}

#[test]
fn flags_come_before_the_variable_and_the_variable_before_the_default_file() {
    let shell = with_two_files();
    shell.assert_fails(&[], "rejected the credentials");
    shell.assert_reaches(&["--kubeconfig=other"]);

    let shell = shell.set("KUBECONFIG", ".kube/config:other");
    shell.assert_fails(&[], "rejected the credentials");
    shell.assert_reaches(&["--context=good"]);
    shell.assert_reaches(&["--kubeconfig=other"]);
    shell.assert_fails(&["--kubeconfig=other", "--context=test"], r#"a context named "test""#);
}

#[test]
fn skips_an_absent_file_and_an_empty_current_context_in_the_list() {
    let shell = with_two_files().set("KUBECONFIG", "absent::blank:other");
    shell.home.write("blank", "{apiVersion: v1, kind: Config, current-context: '', clusters: null}");
    shell.assert_reaches(&[]);
}

#[test]
fn every_command_takes_the_flags_and_says_which_server_it_read() {
    let shell = with_two_files();
    let role = "{apiVersion: auth.alauda.io/v1beta1, kind: RoleTemplate, metadata: {name: a}, spec: {}}";
    shell.home.write("role.yaml", role);
    let note = format!(r#"reading the cluster at {} (context "good")"#, plane().url());
    for command in [
        "audit",
        "check role.yaml --cluster",
        "role show role.yaml --cluster",
        "role diff role.yaml role.yaml --cluster",
        "role trim role.yaml --name=b --cluster",
        "access --as=alice --on=a --cluster",
    ] {
        let line = format!("{command} --kubeconfig=other --context=good");
        let finished = shell.rolegate(&Vec::from_iter(line.split(' ')));
        assert!(finished.stderr.contains(&note), "{finished:?}");
    }
}

#[test]
fn serve_takes_the_flags_and_logs_its_server() {
    let builder = Rolegate::builder().args(["--cluster", "--context=test", "--kubeconfig"]);
    let rolegate = builder.arg(plane().kubeconfig(ADMIN)).start();
    let server = format!(r#"{} (context "test")"#, plane().url());
    crate::support::eventually("the log line", || {
        rolegate.logs().iter().any(|line| line["server"] == server)
    });
}

#[test]
fn refuses_the_flags_where_no_cluster_would_be_read() {
    let examples = project_path("examples");
    let check = Shell::new().rolegate(&["check", examples.to_str().unwrap(), "--context=test"]);
    assert!(check.code == Some(2) && check.stderr.contains("need --cluster"), "{check:?}");
    Shell::new().assert_serve_exits("--context=test", "need --cluster or --tls-secret");
}

#[test]
fn a_kubeconfig_that_cannot_be_used_is_the_error_even_inside_a_pod() {
    let in_a_pod = || {
        let port = plane().address().port().to_string();
        Shell::new().set("KUBERNETES_SERVICE_HOST", "127.0.0.1").set("KUBERNETES_SERVICE_PORT", port)
    };
    in_a_pod().set("KUBECONFIG", "absent").assert_fails(&[], "no file that KUBECONFIG names exists");
    in_a_pod().assert_fails(&["--kubeconfig=absent"], r#"cannot read the kubeconfig "absent""#);
    in_a_pod().assert_fails(&["--context=prod"], r#"a context named "prod""#);
    for (text, cause) in [
        (format!("users:\n- name: a\n  user: {{token: {SECRET}\n"), "is not valid at line"),
        (format!("users: {SECRET}"), "is not valid at line 1"),
        (String::new(), "has no current context"),
        (
            "{current-context: a, contexts: [{name: a, context: {cluster: b}}]}".into(),
            r#"no cluster named "b""#,
        ),
    ] {
        for shell in [in_a_pod(), in_a_pod().set("KUBECONFIG", "absent:.kube/config")] {
            shell.home.write(".kube/config", &text);
            shell.assert_fails(&[], cause);
        }
    }
}

#[test]
fn says_what_to_set_when_there_is_no_kubeconfig() {
    Shell::new().assert_fails(&[], "set KUBECONFIG or give --kubeconfig");
}
