//! What rolegate does with the certificates that it finds in its Secret.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::{
    CertificateParams, ExtendedKeyUsagePurpose, GeneralSubtree, IsCa, KeyUsagePurpose, NameConstraints,
    date_time_ymd,
};
use serde_json::{Value, json};

use super::authority::{Authority, names};
use super::forwarder::{Forwarder, Protocol};
use super::{READER, plane};
use crate::support::{
    ADMIN, Port, Reply, Rolegate, RolegateBuilder, Scratch, eventually, eventually_eq, yaml,
};

/// A Secret and a webhook, both named `name`. The webhook sees only the writes of [`Self::write`].
struct Install {
    name: &'static str,
    port: Port,
    secret: Value,
    webhook: Value,
}

impl Install {
    fn new(name: &'static str, data: Value) -> Self {
        let port = Port::reserve();
        let metadata = json!({"namespace": "default", "name": name});
        let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": data});
        let webhook = json!({
            "apiVersion": "admissionregistration.k8s.io/v1",
            "kind": "ValidatingWebhookConfiguration",
            "metadata": {"name": name},
            "webhooks": [{
                "name": "validate.rolegate.internal",
                "admissionReviewVersions": ["v1"],
                "sideEffects": "None",
                "objectSelector": {"matchLabels": {"install": name}},
                "rules": [{"apiGroups": ["auth.alauda.io"], "apiVersions": ["*"], "operations": ["CREATE"], "resources": ["*"]}],
                "clientConfig": {"url": format!("https://localhost:{}/validate", port.number), "caBundle": data["ca.crt"]},
            }],
        });
        for object in [&secret, &webhook] {
            plane().api().create(object).success();
        }
        Self { name, port, secret, webhook }
    }

    fn of(name: &'static str, authority: &Authority, [certificate, key]: [String; 2]) -> Self {
        let fields = [
            ("format", "1".into()),
            ("ca.crt", authority.pem().replace('\r', "")),
            ("ca.key", authority.key().serialize_pem()),
            ("tls.crt", certificate),
            ("tls.key", key),
        ];
        Self::new(name, fields.into_iter().map(|(key, text)| (key, BASE64_STANDARD.encode(text))).collect())
    }

    fn listener(&self) -> RolegateBuilder {
        Rolegate::builder().arg(format!("--listen={}", self.port))
    }

    fn spawn(&self, kubeconfig: &Path) -> Rolegate {
        let flags =
            [format!("--tls-secret=default/{}", self.name), format!("--webhook-configuration={}", self.name)];
        self.listener().args(flags).arg("--tls-trust-delay=0s").env("KUBECONFIG", kubeconfig).spawn()
    }

    fn stored(&self, key: &str) -> String {
        let encoded = plane().api().stored(&self.secret)["data"][key].take();
        String::from_utf8(BASE64_STANDARD.decode(encoded.as_str().unwrap()).unwrap()).unwrap()
    }

    fn write(&self) -> Reply {
        let metadata = json!({"name": "a", "labels": {"install": self.name}});
        let role = json!({"apiVersion": "auth.alauda.io/v1beta1", "kind": "RoleTemplate", "metadata": metadata, "spec": {}});
        plane().api().dry_run().create(&role)
    }

    fn wait_until_called(&self, pod: &mut Rolegate) {
        pod.wait_until_ready();
        eventually("the API server to call the webhook", || {
            self.write();
            pod.metrics().sum("rolegate_reviews_total", &[("webhook", "validate")]) > 0.0
        });
    }

    /// Shows that the stored leaf is really bad: served as it is, the API server refuses it.
    fn assert_api_server_refuses(&self) {
        let folder = Scratch::new();
        let [chain, key] = ["tls.crt", "tls.key"].map(|name| folder.write(name, self.stored(name)));
        let _pod = self.listener().arg("--tls-cert").arg(chain).arg("--tls-key").arg(key).spawn();
        eventually(self.name, || self.write().text.contains("tls: failed to verify certificate"));
    }

    /// A replica that cannot write stays unready. One that can makes exactly these `changes`, and is then called.
    fn assert_repaired(&self, changes: &[&str]) {
        let powerless = self.spawn(&plane().kubeconfig(READER));
        eventually(self.name, || powerless.process.log().contains("cannot patch resource"));
        assert!(!powerless.is_ready(), "{}", self.name);
        drop(powerless);

        let mut pod = self.spawn(&plane().kubeconfig(ADMIN));
        self.wait_until_called(&mut pod);
        let logged =
            || Vec::from_iter(pod.logs().iter().filter_map(|it| it["change"].as_str().map(String::from)));
        eventually_eq(self.name, changes.join(" "), || logged().join(" "));
    }
}

type Damage = fn(&mut CertificateParams);

const NOT_YET_VALID: Damage = |it| it.not_before = date_time_ymd(3000, 1, 1);
const EXPIRED: Damage = |it| it.not_after = date_time_ymd(2020, 1, 1);
const FOR_CLIENTS: Damage = |it| it.extended_key_usages = vec![ExtendedKeyUsagePurpose::ClientAuth];

#[test]
fn a_leaf_that_the_api_server_refuses_is_never_served_and_is_replaced_under_the_same_ca() {
    let (authority, impostor) = (Authority::new(|_| {}), Authority::new(|_| {}));
    for (name, leaf) in [
        ("leaf-not-yet-valid", authority.leaf(NOT_YET_VALID)),
        ("leaf-expired", authority.leaf(EXPIRED)),
        ("leaf-for-clients", authority.leaf(FOR_CLIENTS)),
        ("leaf-wrong-name", authority.leaf(|it| it.subject_alt_names = names("other.test"))),
        ("leaf-bad-signature", impostor.leaf(|_| {})),
    ] {
        let install = Install::of(name, &authority, leaf);
        install.assert_api_server_refuses();
        install.assert_repaired(&["issue-leaf"]);
    }
    let [[certificate, _], [_, other_key]] = [(); 2].map(|()| authority.leaf(|_| {}));
    Install::of("leaf-wrong-key", &authority, [certificate, other_key]).assert_repaired(&["issue-leaf"]);
}

#[test]
fn a_ca_that_the_api_server_refuses_is_replaced_with_its_leaf() {
    let cases: [(_, Damage); _] = [
        ("ca-not-yet-valid", NOT_YET_VALID),
        ("ca-expired", EXPIRED),
        ("ca-for-clients", FOR_CLIENTS),
        ("ca-not-a-ca", |it| it.is_ca = IsCa::ExplicitNoCa),
        ("ca-may-not-sign", |it| it.key_usages = vec![KeyUsagePurpose::DigitalSignature]),
        ("ca-for-other-names", |it| {
            let permitted_subtrees = vec![GeneralSubtree::DnsName("other.test".into())];
            it.name_constraints = Some(NameConstraints { permitted_subtrees, excluded_subtrees: Vec::new() });
        }),
    ];
    for (name, damage) in cases {
        let authority = Authority::new(damage);
        let install = Install::of(name, &authority, authority.leaf(|_| {}));
        install.assert_api_server_refuses();
        install.assert_repaired(&["add-authority", "issue-leaf"]);
    }
}

#[test]
fn a_secret_that_release_0_1_0_wrote_is_served_unchanged() {
    let data = yaml(include_str!("secret-format-1.yaml"));
    let install = Install::new("format-1", data.clone());
    install.wait_until_called(&mut install.spawn(&plane().kubeconfig(ADMIN)));
    assert_eq!(plane().api().stored(&install.secret)["data"], data);

    // Its CA also signs the next leaf.
    let ca = install.stored("ca.crt");
    plane().api().patch(&install.secret, &json!({"data": {"tls.crt": ""}})).success();
    install.assert_repaired(&["issue-leaf"]);
    assert_eq!(install.stored("ca.crt"), ca);
}

#[test]
fn opens_new_watches_and_goes_on_working_after_its_connections_stall() {
    /// One for the Secret, and one for each kind of webhook configuration.
    const WATCHES: usize = 3;
    let (authority, wire) = (Authority::new(|_| {}), Forwarder::start(Protocol::Tcp));
    let install = Install::of("stalled", &authority, authority.leaf(|_| {}));
    let mut pod = install.spawn(&plane().kubeconfig_at(&format!("https://{}", wire.address), ADMIN));
    install.wait_until_called(&mut pod);

    wire.stall_open_connections();
    wire.new_tunnels();
    let bundle = || plane().api().stored(&install.webhook)["webhooks"][0]["clientConfig"]["caBundle"].take();
    let (before, mut wiped) = (bundle(), install.webhook["webhooks"].clone());
    wiped[0]["clientConfig"]["caBundle"] = Value::Null;
    plane().api().patch(&install.webhook, &json!({"webhooks": wiped})).success();
    eventually_eq("the caBundle", before, bundle);
    let mut opened = 0;
    eventually("new watches", || {
        opened += wire.new_tunnels();
        opened >= WATCHES
    });
}
