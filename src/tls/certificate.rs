//! Certificates and keys, read from PEM.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use rustls::pki_types::pem::{self, PemObject};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::CertifiedKey;
use x509_parser::prelude::{ASN1Time, FromDer, ParsedExtension, X509Certificate};

/// Why a certificate or a key cannot be used. It never quotes the text, which may hold a key.
#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum InvalidPem {
    /// There is no certificate in the text.
    #[error("no PEM certificate in it")]
    NoCertificate,
    /// A certificate is damaged.
    #[error("a certificate in it is cut short or is not X.509")]
    BadCertificate,
    /// There is no key in the text, or it has a passphrase.
    #[error("no unencrypted PEM private key (PKCS#8, PKCS#1 or SEC1) in it")]
    NoKey,
    /// The key is damaged, or of a kind that cannot sign handshakes.
    #[error(
        "the key is damaged, or is not RSA of 2048 to 8192 bits, ECDSA P-256, P-384 or P-521, or Ed25519"
    )]
    BadKey,
    /// The key and the certificate belong to different pairs.
    #[error("the key does not belong to the first certificate")]
    KeyMismatch,
}

/// One X.509 certificate that is known to parse.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Certificate {
    pub der: CertificateDer<'static>,
    pub starts_at: Timestamp,
    pub expires_at: Timestamp,
    /// It has no extended key usage, or one that includes TLS servers.
    pub allows_server_auth: bool,
    /// It is marked as a CA, and none of its extensions would make Go refuse it as one.
    pub can_sign_certificates: bool,
}

impl Certificate {
    /// Reads every certificate in a PEM text. There must be at least one.
    pub(super) fn read_all(pem: &[u8]) -> Result<Vec<Self>, InvalidPem> {
        let all = CertificateDer::pem_slice_iter(pem)
            .map(|der| der.ok().and_then(Self::from_der).ok_or(InvalidPem::BadCertificate))
            .collect::<Result<Vec<_>, _>>()?;
        if all.is_empty() { Err(InvalidPem::NoCertificate) } else { Ok(all) }
    }

    fn from_der(der: CertificateDer<'static>) -> Option<Self> {
        let (_, parsed) = X509Certificate::from_der(&der).ok()?;
        let (mut allows_server_auth, mut can_sign_certificates) = (true, parsed.is_ca());
        for extension in parsed.extensions() {
            match extension.parsed_extension() {
                ParsedExtension::ExtendedKeyUsage(usage) => {
                    allows_server_auth = usage.server_auth || usage.any
                }
                ParsedExtension::KeyUsage(usage) => can_sign_certificates &= usage.key_cert_sign(),
                ParsedExtension::UnsupportedExtension { .. } => can_sign_certificates &= !extension.critical,
                _ => {}
            }
        }
        // "Never" is written as 9999-12-31, which is a day past the last `Timestamp`.
        let date = |time: ASN1Time| Timestamp::from_second(time.timestamp()).unwrap_or(Timestamp::MAX);
        let (starts_at, expires_at) = (date(parsed.validity().not_before), date(parsed.validity().not_after));
        Some(Self { der, starts_at, expires_at, allows_server_auth, can_sign_certificates })
    }

    pub(super) fn pem(&self) -> String {
        let lines: Vec<_> = self.der.chunks(48).map(|line| BASE64_STANDARD.encode(line)).collect();
        format!("-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----\n", lines.join("\n"))
    }
}

/// A certificate with the key that belongs to it.
#[derive(Clone)]
pub(super) struct Credential {
    pub certificate: Certificate,
    pub key_pem: String,
    /// The key, with the whole chain that came with the certificate.
    pub signer: Arc<CertifiedKey>,
}

impl Credential {
    pub(super) fn read(chain_pem: &[u8], key_pem: &[u8]) -> Result<Self, InvalidPem> {
        let chain = Certificate::read_all(chain_pem)?;
        let certificate = chain.first().cloned().ok_or(InvalidPem::NoCertificate)?;
        let key = PrivateKeyDer::from_pem_slice(key_pem).map_err(|error| match error {
            pem::Error::NoItemsFound => InvalidPem::NoKey,
            _ => InvalidPem::BadKey,
        })?;
        let chain = chain.into_iter().map(|link| link.der).collect();
        let signer =
            CertifiedKey::from_der(chain, key, &super::crypto_provider()).map_err(|error| match error {
                rustls::Error::InconsistentKeys(_) => InvalidPem::KeyMismatch,
                rustls::Error::InvalidCertificate(_) => InvalidPem::BadCertificate,
                _ => InvalidPem::BadKey,
            })?;
        Ok(Self { certificate, key_pem: String::from_utf8_lossy(key_pem).into(), signer: Arc::new(signer) })
    }
}
