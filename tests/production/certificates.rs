//! Certificates as the API server sees them.

use rustls::client::verify_server_cert_signed_by_trust_anchor;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, UnixTime};
use rustls::server::ParsedCertificate;
use serde_json::{Value, json};

use super::stand_in::{MUTATE_FAILED, NAMESPACE, OWN_WRITES, PodSpec, Release, role};
use crate::support::{
    Certificate, ControlPlane, Port, Rolegate, SERVICE_HOST, Scratch, eventually, eventually_eq, roots,
    wait_for,
};

const QUICK: &str = "--tls-trust-delay=500ms";

fn chains_to(leaf: &str, bundle: &str) -> bool {
    let leaf = CertificateDer::from_pem_slice(leaf.as_bytes()).unwrap();
    let algorithms = rolegate::tls::crypto_provider().signature_verification_algorithms.all;
    let (leaf, roots) = (ParsedCertificate::try_from(&leaf).unwrap(), roots(bundle));
    verify_server_cert_signed_by_trust_anchor(&leaf, &roots, &[], UnixTime::now(), algorithms).is_ok()
}

fn times_logged(pod: &Rolegate, change: &str) -> usize {
    pod.logs().iter().filter(|line| line["change"] == change).count()
}

#[test]
fn three_cold_replicas_agree_on_one_ca_that_the_api_server_accepts() {
    let release = Release::prepare();
    let proxy = release.install(&json!({}));
    let spec = PodSpec::read(&release);
    // The API server is paused while they start, so that all three find no Secret at the same moment.
    release.plane.signal_api_server("STOP");
    let mut pods = [(); 3].map(|()| spec.spawn(&[]));
    release.plane.signal_api_server("CONT");
    pods.iter_mut().for_each(Rolegate::wait_until_ready);

    for change in ["add-authority", "issue-leaf"] {
        assert_eq!(pods.iter().map(|pod| times_logged(pod, change)).sum::<usize>(), 1, "{change}");
    }
    assert_eq!(release.bundles(), [(); 2].map(|()| release.stored("ca.crt")));
    for pod in pods {
        proxy.route_to([&pod]);
        // The first write may still use a pooled connection to the previous replica.
        wait_for("a write through this replica", || {
            let reply = release.plane.api().dry_run().create(&role("a"));
            assert!(!reply.text.contains("tls:"), "{reply:?}");
            if reply.succeeded() { Ok(()) } else { Err(reply) }
        });
        assert!(pod.metrics().sum("rolegate_reviews_total", &[("webhook", "validate")]) > 0.0);
    }
}

/// Allows the service account only one of its three writes, so that a replica takes one step and then stops.
fn allow_only(release: &Release, allowed: &str) {
    const GROUP: &str = "admissionregistration.k8s.io";
    let rules = OWN_WRITES.map(|(group, resource, name)| {
        let verbs = &["get", "list", "watch", "patch"][..if resource.starts_with(allowed) { 4 } else { 3 }];
        json!({"apiGroups": [group], "resources": [resource], "resourceNames": [name], "verbs": verbs})
    });
    let rbac = |kind, metadata| json!({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": kind, "metadata": metadata});
    let api = release.plane.api();
    let cluster_role = rbac("ClusterRole", json!({"name": "rolegate"}));
    let mut kept: Vec<Value> = serde_json::from_value(api.stored(&cluster_role)["rules"].take()).unwrap();
    kept.retain(|rule| rule["apiGroups"][0] != GROUP);
    kept.extend_from_slice(&rules[1..]);
    api.patch(&cluster_role, &json!({"rules": kept})).success();
    let role = rbac("Role", json!({"namespace": NAMESPACE, "name": "rolegate"}));
    api.patch(&role, &json!({"rules": rules[..1]})).success();
    for (group, resource, name) in OWN_WRITES {
        eventually_eq("RBAC", resource.starts_with(allowed), || release.may("patch", group, resource, name));
    }
}

#[test]
fn a_rotation_recovers_from_kill_9_after_every_step() {
    let release = Release::prepare();
    let proxy = release.install(&json!({"extraArgs": [QUICK]}));
    let spec = PodSpec::read(&release);
    let mut first = spec.spawn(&["--tls-ca-validity=300d"]);
    first.wait_until_ready();
    drop(first);
    let (old_ca, old_leaf) = (release.stored("ca.crt"), release.stored("tls.crt"));

    // Under the default validity, that CA is due for replacement.
    let state = || (release.stored("ca.crt"), release.stored("tls.crt"), release.bundles());
    for (write, overlap, old_leaf_is_trusted) in [
        ("secrets", "1h", [true, true]),  // add the CA
        ("mutating", "1h", [true, true]), // publish it
        ("validating", "1h", [true, true]),
        ("secrets", "1h", [true, true]),   // issue the leaf
        ("secrets", "1s", [true, true]),   // drop the old CA
        ("mutating", "1s", [false, true]), // publish that
        ("validating", "1s", [false, false]),
    ] {
        allow_only(&release, write);
        let before = state();
        let mut pod = spec.spawn(&[&format!("--tls-ca-overlap={overlap}")]);
        pod.process.wait_for("the next step", |_| (state() != before).then_some(()));
        pod.process.kill();
        let (_, leaf, bundles) = state();
        assert!(bundles.iter().all(|bundle| chains_to(&leaf, bundle)), "after a write to {write}");
        assert_eq!(bundles.map(|bundle| chains_to(&old_leaf, &bundle)), old_leaf_is_trusted);
    }
    assert!(!release.stored("ca.crt").contains(&old_ca));
    let pod = release.start_pod();
    proxy.route_to([&pod]);
    release.wait_until_enforced();
}

#[test]
fn a_secret_that_expired_is_repaired_at_start_and_a_foreign_one_is_left_alone() {
    let release = Release::prepare();
    let proxy = release.install(&json!({"extraArgs": [QUICK]}));
    let key = rcgen::KeyPair::generate().unwrap();
    let mut expired = rcgen::CertificateParams::default();
    expired.not_after = rcgen::date_time_ymd(2020, 1, 1);
    let (certificate, key) = (expired.self_signed(&key).unwrap().pem(), key.serialize_pem());
    let secret = secret(
        "rolegate-tls",
        json!({"ca.crt": certificate, "ca.key": key, "tls.crt": certificate, "tls.key": key}),
    );
    release.plane.api().create(&secret).success();

    let mut pod = release.spawn_pod();
    eventually("a refusal", || pod.process.log().contains("holds data that rolegate did not write"));
    assert!(!pod.is_ready() && release.stored("tls.crt") == certificate);

    release.plane.api().patch(&secret, &json!({"stringData": {"format": "1"}})).success();
    pod.wait_until_ready();
    proxy.route_to([&pod]);
    release.wait_until_enforced();
    let expiry = pod.metrics().sum("rolegate_certificate_expiry_timestamp_seconds", &[]);
    let days_left = (expiry - jiff::Timestamp::now().as_second() as f64) / 86_400.0;
    assert_eq!(days_left.round(), 90.0);
}

fn secret(name: &str, data: Value) -> Value {
    let metadata = json!({"namespace": NAMESPACE, "name": name});
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data})
}

/// Stores a certificate for the Service as the Secret `own`, and returns the chart's `existingSecret` for it.
fn store_own_certificate(release: &Release) -> Value {
    let own = rcgen::generate_simple_self_signed([SERVICE_HOST.to_owned()]).unwrap();
    let data = json!({"tls.crt": own.cert.pem(), "tls.key": own.signing_key.serialize_pem()});
    release.plane.create_namespace(NAMESPACE);
    release.plane.api().create(&secret("own", data)).success();
    json!({"name": "own", "caBundle": own.cert.pem()})
}

#[test]
fn serves_the_users_own_secret_to_an_api_server_with_a_client_certificate() {
    let (folder, port, client) = (Scratch::new(), Port::reserve(), Certificate::generate());
    let user = json!({"client-certificate": client.cert_file, "client-key": client.key_file});
    let users = json!([{"name": format!("{SERVICE_HOST}:{}", port.number), "user": user}]);
    let users =
        folder.write("users", json!({"apiVersion": "v1", "kind": "Config", "users": users}).to_string());
    let version = "apiserver.config.k8s.io/v1";
    let plugins = ["MutatingAdmissionWebhook", "ValidatingAdmissionWebhook"].map(|name| {
        let kind = "WebhookAdmissionConfiguration";
        json!({"name": name, "configuration": {"apiVersion": version, "kind": kind, "kubeConfigFile": users}})
    });
    let admission = json!({"apiVersion": version, "kind": "AdmissionConfiguration", "plugins": plugins});
    let plane = ControlPlane::builder().api_server_arg("--admission-control-config-file");
    let release =
        Release::on(plane.api_server_arg(folder.write("admission", admission.to_string())).start(), port);

    let existing = store_own_certificate(&release);
    let values =
        |ca: &str| json!({"tls": {"source": "existingSecret", "existingSecret": existing, "clientCA": ca}});
    let proxy = release.install(&values(&Certificate::generate().ca_pem));
    let wary = release.start_pod();
    proxy.route_to([&wary]);
    eventually("a refusal", || {
        release.plane.api().dry_run().create(&role("a")).message().contains(MUTATE_FAILED)
    });

    release.helm(&["upgrade"], &values(&client.ca_pem));
    let pod = release.start_pod();
    proxy.route_to([&pod]);
    release.wait_until_enforced();
}

#[test]
fn switches_from_its_own_certificates_to_the_users() {
    let release = Release::prepare();
    let proxy = release.install(&json!({}));
    let self_managed = release.start_pod();
    proxy.route_to([&self_managed]);
    release.wait_until_enforced();

    let existing = store_own_certificate(&release);
    let values = json!({"tls": {"source": "existingSecret", "existingSecret": existing}});
    release.helm(&["upgrade", "--force-conflicts"], &values);

    let pod = release.start_pod();
    proxy.route_to([&pod]);
    drop(self_managed);
    release.wait_until_enforced();
    assert!(
        release.bundles().iter().all(|bundle| bundle.contains(existing["caBundle"].as_str().unwrap().trim()))
    );
}
