//! Servers that are the wrong one, or that cannot be trusted.

use serde_json::json;

use super::super::{Authority, NOBODY, SELF_SIGNED_NAME, SHARED};
use super::{SECRET, Shell, plane};
use crate::support::{ADMIN, ControlPlane, Port, Rolegate, eventually, objects_in, project_path};

const NOT_AN_API_SERVER: &str = "is not a Kubernetes API server";

fn at(server: &str) -> Shell {
    Shell::with(json!({"server": server}), json!({}))
}

#[test]
fn a_wrong_path_is_exit_2_for_every_user_and_for_serve() {
    let server = format!("{}/kubernetes/global", plane().url());
    // An administrator gets 404 there, and everybody else gets 403.
    for user in [ADMIN, NOBODY] {
        let shell = Shell::with(json!({"server": server}), json!({"token": user}));
        shell.assert_fails(&[], NOT_AN_API_SERVER);
        for flag in ["--cluster", "--tls-secret=default/unused"] {
            shell.assert_serve_exits(flag, NOT_AN_API_SERVER);
        }
    }
}

#[test]
fn a_wrong_scheme_or_port_is_named() {
    let (address, unused) = (plane().address(), Port::reserve());
    for no_url in [&address.to_string(), "localhost", "/path", "", &format!("ftp://a:{SECRET}@{address}")] {
        at(no_url).assert_fails(&[], "must be a URL such as https://HOST:6443");
    }
    at(&format!("http://{address}")).assert_fails(&[], "HTTP request to an HTTPS server");
    at(&format!("https://a:{SECRET}@{unused}")).assert_fails(&[], "Connection refused");
    let other = Rolegate::builder().start();
    at(&format!("http://{}", other.metrics_address)).assert_fails(&[], NOT_AN_API_SERVER);
}

#[test]
fn an_audit_needs_one_of_the_vendors_crds() {
    let empty = ControlPlane::start();
    let shell = Shell::new().set("KUBECONFIG", empty.kubeconfig(ADMIN));
    shell.assert_fails(&[], "has none of the CRDs of ACP or ClusterPulse");

    let mut definitions = objects_in(project_path("manifests/crds"));
    definitions.retain(|it| it["spec"]["names"]["kind"] == "MonitorAccessPolicy");
    empty.install(&definitions);
    shell.assert_reaches(&[]);
}

#[test]
fn an_untrusted_certificate_is_explained_by_commands_and_in_the_log() {
    const CAUSE: &str = "signed by a CA that is not trusted";
    let shell = Shell::with(json!({}), json!({}));
    shell.home.write("ca.crt", Authority::new(|_| {}).pem());
    shell.assert_fails(&[], CAUSE);

    let kubeconfig = shell.home.join(".kube/config");
    let pod = Rolegate::builder().cluster(kubeconfig).arg("--tls-secret=default/unused").spawn();
    eventually("the cause to be logged", || pod.process.log().contains(CAUSE));
    assert!(!pod.is_ready() && !pod.process.log().contains("client error (Connect)"));

    shell.home.write("ca.crt", "not PEM");
    shell.assert_fails(&[], "holds no readable PEM certificate");
    let insecure = json!({"certificate-authority": null, "insecure-skip-tls-verify": true});
    Shell::with(insecure, json!({})).assert_reaches(&[]);
    Shell::with(json!({"tls-server-name": "other.test"}), json!({})).assert_fails(&[], "is for another name");
}

#[test]
fn a_certificate_that_is_its_own_ca_is_refused_with_the_fix() {
    let shell = Shell::with(json!({"tls-server-name": SELF_SIGNED_NAME}), json!({}));
    shell.home.write("ca.crt", &SHARED.self_signed_pem);
    shell.kubectl(&[]).success();
    shell.assert_fails(&[], "give the server a certificate with CA:FALSE from a separate CA");
}
