//! Certificates that a test can make wrong in one chosen way.

use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair, SanType, SigningKey,
};
use x509_parser::prelude::{FromDer, X509Certificate};

pub struct Authority(CertifiedIssuer<'static, KeyPair>);

pub fn names(name: &str) -> Vec<SanType> {
    CertificateParams::new([name.to_owned()]).unwrap().subject_alt_names
}

impl Authority {
    /// Every authority has the same name, so only a signature tells two of them apart.
    pub fn new(change: impl FnOnce(&mut CertificateParams)) -> Self {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(DnType::CommonName, "test CA");
        params.key_identifier_method = rcgen::KeyIdMethod::PreSpecified(vec![1; 20]);
        change(&mut params);
        let key = KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap();
        Self(CertifiedIssuer::self_signed(params, key).unwrap())
    }

    pub fn pem(&self) -> String {
        self.0.pem()
    }

    pub fn key(&self) -> &KeyPair {
        self.0.key()
    }

    /// Returns a certificate for `localhost`, and its key.
    pub fn leaf(&self, change: impl FnOnce(&mut CertificateParams)) -> [String; 2] {
        let (mut params, key) = (CertificateParams::default(), KeyPair::generate().unwrap());
        params.subject_alt_names = names("localhost");
        params.use_authority_key_identifier_extension = true;
        change(&mut params);
        [params.signed_by(&key, &self.0).unwrap().pem(), key.serialize_pem()]
    }

    /// Returns an X.509 version 1 certificate for `user`, as `openssl x509 -req` long made them, and its key.
    pub fn version_1_client(&self, user: &str) -> [String; 2] {
        const SEQUENCE: u8 = 0x30;
        const BIT_STRING: u8 = 0x03;
        const VERSION_3: &[u8] = b"\xa0\x03\x02\x01\x02";
        const ECDSA_WITH_SHA256: &[u8] = b"\x30\x0a\x06\x08\x2a\x86\x48\xce\x3d\x04\x03\x02";
        let (mut params, key) = (CertificateParams::default(), KeyPair::generate().unwrap());
        params.distinguished_name.push(DnType::CommonName, user);
        let version_3 = params.signed_by(&key, &self.0).unwrap();
        let (_, parsed) = X509Certificate::from_der(version_3.der()).unwrap();
        // Version 1 has the fields that lie between the version and the extensions.
        let (signed, public_key) = (parsed.tbs_certificate.as_ref(), parsed.public_key().raw);
        let end_of = |part: &[u8]| signed.windows(part.len()).position(|it| it == part).unwrap() + part.len();
        let body = der(SEQUENCE, &signed[end_of(VERSION_3)..end_of(public_key)]);
        let signature = der(BIT_STRING, &[vec![0], self.key().sign(&body).unwrap()].concat());
        let certificate = der(SEQUENCE, &[&body, ECDSA_WITH_SHA256, &signature].concat());
        let base64 = base64::Engine::encode(&base64::prelude::BASE64_STANDARD, certificate);
        [format!("-----BEGIN CERTIFICATE-----\n{base64}\n-----END CERTIFICATE-----\n"), key.serialize_pem()]
    }
}

fn der(tag: u8, content: &[u8]) -> Vec<u8> {
    let head = match u16::try_from(content.len()).unwrap().to_be_bytes() {
        [0, short @ ..0x80] => vec![tag, short],
        [0, low] => vec![tag, 0x81, low],
        [high, low] => vec![tag, 0x82, high, low],
    };
    [&head, content].concat()
}
