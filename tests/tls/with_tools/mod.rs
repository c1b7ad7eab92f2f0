//! Keys as OpenSSL writes them.

use std::fs;

use super::files::{assert_stops_start_up, serving};
use crate::support::{Scratch, is_trusted_by, run, tool};

/// A folder with the key that these OpenSSL arguments print, and a self-signed certificate for it.
fn folder_with_key(arguments: &str) -> Scratch {
    let folder = Scratch::new();
    let openssl = |arguments: &str| {
        run(tool("openssl").args(arguments.split_whitespace()).current_dir(folder.path())).success().stdout
    };
    folder.write("tls.key", openssl(arguments));
    openssl(
        "req -x509 -key tls.key -passin pass:test -out tls.crt -subj /CN=localhost
         -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:false",
    );
    folder
}

#[test]
fn accepts_pkcs1_sec1_and_pkcs8_keys() {
    for (arguments, label) in [
        ("genrsa -traditional 2048", "BEGIN RSA PRIVATE KEY"),
        ("ecparam -genkey -name prime256v1", "BEGIN EC PRIVATE KEY"),
        ("ecparam -genkey -name secp384r1 -noout", "BEGIN EC PRIVATE KEY"),
        ("ecparam -genkey -name secp521r1 -noout", "BEGIN EC PRIVATE KEY"),
        ("genpkey -algorithm RSA", "BEGIN PRIVATE KEY"),
        ("genpkey -algorithm ED25519", "BEGIN PRIVATE KEY"),
    ] {
        let folder = folder_with_key(arguments);
        let read = |file| fs::read_to_string(folder.join(file)).unwrap();
        assert!(read("tls.key").contains(label), "{arguments}");
        let rolegate = serving(&folder);
        assert!(is_trusted_by(rolegate.webhook, &read("tls.crt")), "{arguments}");
    }
}

#[test]
fn rejects_an_encrypted_or_weak_key_naming_file_and_cause() {
    let encrypted = folder_with_key("genpkey -algorithm ED25519 -aes256 -pass pass:test");
    assert_stops_start_up(&encrypted, "tls.key", "no unencrypted PEM private key");
    assert_stops_start_up(
        &folder_with_key("genrsa 1024"),
        "tls.key",
        "the key is damaged, or is not RSA of 2048",
    );
}
