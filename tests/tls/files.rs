use std::fs;
use std::path::Path;

use crate::support::{
    Certificate, Connection, Rolegate, Scratch, eventually, eventually_eq, is_trusted_by, rolegate_command,
    run,
};

const SOURCE: &[(&str, &str)] = &[("source", "certificate")];

fn pair(certificate: &Certificate) -> [String; 2] {
    [&certificate.cert_file, &certificate.key_file].map(|file| fs::read_to_string(file).unwrap())
}

fn mount(folder: &Scratch, [chain, key]: &[String; 2]) {
    folder.mount(&[("tls.crt", chain), ("tls.key", key)]);
}

pub fn serving(folder: &Scratch) -> Rolegate {
    let builder = Rolegate::builder().arg("--tls-cert").arg(folder.join("tls.crt"));
    builder.arg("--tls-key").arg(folder.join("tls.key")).spawn()
}

#[track_caller]
pub fn assert_stops_start_up(folder: &Scratch, file: &str, cause: &str) {
    let mut command = rolegate_command();
    command.args(["serve", "--listen=127.0.0.1:0", "--metrics-listen=127.0.0.1:0"]);
    let refused = run(command.args(["--tls-cert=tls.crt", "--tls-key=tls.key"]).current_dir(folder.path()));
    assert_eq!(refused.code, Some(2), "{refused:?}");
    assert!(refused.stderr.contains(&format!("cannot use {:?}: {cause}", Path::new(file))), "{refused:?}");
}

#[test]
fn serves_two_successive_kubelet_swaps() {
    let (folder, first) = (Scratch::new(), Certificate::generate());
    mount(&folder, &pair(&first));
    let rolegate = serving(&folder);
    let mut open = Connection::open(rolegate.webhook, &first.ca_pem, None).unwrap();

    for next in [(); 2].map(|()| Certificate::generate()) {
        mount(&folder, &pair(&next));
        eventually("the new certificate to be served", || is_trusted_by(rolegate.webhook, &next.ca_pem));
        assert!(!is_trusted_by(rolegate.webhook, &first.ca_pem));
        open.review().expect("connections outlive a reload");
    }
}

#[test]
fn keeps_the_last_good_pair_while_the_next_is_half_written() {
    let (folder, old, new) = (Scratch::new(), Certificate::generate(), Certificate::generate());
    let ([old_chain, old_key], [new_chain, new_key]) = (pair(&old), pair(&new));
    folder.write("tls.crt", old_chain);
    folder.write("tls.key", old_key);
    let rolegate = serving(&folder);
    let failing = || rolegate.metrics().get("rolegate_reload_failing", SOURCE);
    assert_eq!(failing(), Some(0.0));

    for (chain, cause) in [(&new_chain[..200], "is cut short"), (&new_chain, "does not belong")] {
        folder.write("tls.crt", chain);
        eventually("the cause to be logged", || rolegate.process.log().contains(cause));
        assert!(is_trusted_by(rolegate.webhook, &old.ca_pem) && rolegate.is_ready());
        eventually_eq("the failing gauge", Some(1.0), failing);
    }
    folder.write("tls.key", new_key);
    eventually_eq("the failing gauge", Some(0.0), failing);
    assert!(is_trusted_by(rolegate.webhook, &new.ca_pem));
    assert!(rolegate.metrics().sum("rolegate_reload_failures_total", SOURCE) >= 2.0);
}

#[test]
fn rejects_a_bad_pair_at_start_naming_file_and_cause() {
    let ([chain, key], [_, other_key]) = (pair(&Certificate::generate()), pair(&Certificate::generate()));
    let folder = Scratch::new();
    assert_stops_start_up(&folder, "tls.crt", "No such file");
    for (chain, key, file, cause) in [
        (&key[..], &chain[..], "tls.crt", "no PEM certificate"),
        (&chain[..200], &key, "tls.crt", "a certificate in it is cut short"),
        (&chain, &chain, "tls.key", "no unencrypted PEM private key"),
        (&chain, &key[..100], "tls.key", "the key is damaged"),
        (&chain, &other_key, "tls.key", "the key does not belong to the first certificate"),
    ] {
        folder.write("tls.crt", chain);
        folder.write("tls.key", key);
        assert_stops_start_up(&folder, file, cause);
    }
}

#[test]
fn is_unready_with_an_expired_certificate_and_reports_its_date() {
    let (folder, key) = (Scratch::new(), rcgen::KeyPair::generate().unwrap());
    let mut expired = rcgen::CertificateParams::default();
    expired.not_after = rcgen::date_time_ymd(2020, 1, 1);
    mount(&folder, &[expired.self_signed(&key).unwrap().pem(), key.serialize_pem()]);
    let mut rolegate = serving(&folder);
    assert!(!rolegate.is_ready());
    let expiry = rolegate.metrics().get("rolegate_certificate_expiry_timestamp_seconds", &[]);
    assert_eq!(expiry, Some(1_577_836_800.0));

    mount(&folder, &pair(&Certificate::generate()));
    rolegate.wait_until_ready();
}

#[test]
fn a_certificate_that_no_client_accepts_is_unready_at_start_and_never_replaces_a_good_one() {
    let (mut early, mut for_clients) =
        (rcgen::CertificateParams::default(), rcgen::CertificateParams::default());
    early.not_before = rcgen::date_time_ymd(3000, 1, 1);
    for_clients.extended_key_usages = vec![rcgen::ExtendedKeyUsagePurpose::ClientAuth];
    for (params, cause) in [(early, "is not valid yet"), (for_clients, "does not include serverAuth")] {
        let (folder, key, good) =
            (Scratch::new(), rcgen::KeyPair::generate().unwrap(), Certificate::generate());
        let bad = [params.self_signed(&key).unwrap().pem(), key.serialize_pem()];
        mount(&folder, &bad);
        let mut rolegate = serving(&folder);
        assert!(!rolegate.is_ready() && rolegate.process.log().contains(cause));

        mount(&folder, &pair(&good));
        rolegate.wait_until_ready();
        mount(&folder, &bad);
        eventually("a refusal", || rolegate.process.log().matches(cause).count() == 2);
        assert!(rolegate.is_ready() && is_trusted_by(rolegate.webhook, &good.ca_pem));
    }
}

#[test]
fn admits_only_clients_of_the_current_client_ca() {
    let (folder, first, second) = (Scratch::new(), Certificate::generate(), Certificate::generate());
    folder.mount(&[("ca.crt", &first.ca_pem)]);
    let rolegate = Rolegate::builder().arg("--client-ca").arg(folder.join("ca.crt")).start();
    let admits =
        |own| Connection::open(rolegate.webhook, rolegate.ca_pem(), own).and_then(|mut c| c.review()).is_ok();
    let admitted = || [None, Some(&first), Some(&second)].map(admits);
    assert_eq!(admitted(), [false, true, false]);

    folder.mount(&[("ca.crt", &second.ca_pem)]);
    eventually_eq("the clients admitted", [false, false, true], admitted);
}
