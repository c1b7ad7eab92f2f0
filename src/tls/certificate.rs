//! Certificates and keys, read from PEM.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use rustls::pki_types::pem::{self, PemObject};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName};
use rustls::server::ParsedCertificate;
use rustls::sign::CertifiedKey;
use x509_parser::prelude::{FromDer, ParsedExtension, X509Certificate};

/// Why a certificate or a key cannot be used. It never quotes the text, which may hold a key.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum InvalidPem {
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
    /// The two belong to different pairs.
    #[error("the key does not belong to the first certificate")]
    KeyMismatch,
}

/// One X.509 certificate that is known to parse.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Certificate {
    pub der: CertificateDer<'static>,
    pub expires_at: Timestamp,
    key_id: Option<Vec<u8>>,
    issuer_key_id: Option<Vec<u8>>,
}

impl Certificate {
    /// Every certificate of a PEM text, which must hold at least one.
    pub fn read_all(pem: &[u8]) -> Result<Vec<Self>, InvalidPem> {
        let all = CertificateDer::pem_slice_iter(pem)
            .map(|der| der.ok().and_then(Self::from_der).ok_or(InvalidPem::BadCertificate))
            .collect::<Result<Vec<_>, _>>()?;
        if all.is_empty() { Err(InvalidPem::NoCertificate) } else { Ok(all) }
    }

    fn from_der(der: CertificateDer<'static>) -> Option<Self> {
        let (_, parsed) = X509Certificate::from_der(&der).ok()?;
        // "Never" is written 9999-12-31, a day past the last `Timestamp`.
        let expires_at =
            Timestamp::from_second(parsed.validity().not_after.timestamp()).unwrap_or(Timestamp::MAX);
        let (mut key_id, mut issuer_key_id) = (None, None);
        for extension in parsed.extensions() {
            match extension.parsed_extension() {
                ParsedExtension::SubjectKeyIdentifier(own) => key_id = Some(own.0.into()),
                ParsedExtension::AuthorityKeyIdentifier(issuer) => {
                    issuer_key_id = issuer.key_identifier.as_ref().map(|id| id.0.into());
                }
                _ => {}
            }
        }
        Some(Self { der, expires_at, key_id, issuer_key_id })
    }

    pub fn pem(&self) -> String {
        let lines: Vec<_> = self.der.chunks(48).map(|line| BASE64_STANDARD.encode(line)).collect();
        format!("-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----\n", lines.join("\n"))
    }

    /// By key identifier. This picks among our own CAs; checking signatures is the client's job.
    pub fn is_issued_by(&self, authority: &Self) -> bool {
        self.issuer_key_id.is_some() && self.issuer_key_id == authority.key_id
    }

    /// Whether a client that asked for this DNS name or IP address would accept it.
    pub fn is_valid_for(&self, name: &str) -> bool {
        match (ParsedCertificate::try_from(&self.der), ServerName::try_from(name)) {
            (Ok(own), Ok(name)) => rustls::client::verify_server_name(&own, &name).is_ok(),
            _ => false,
        }
    }
}

/// A certificate with the key that belongs to it.
#[derive(Clone)]
pub struct Credential {
    pub certificate: Certificate,
    pub key_pem: String,
    /// The key, with the whole chain that came with the certificate.
    pub signer: Arc<CertifiedKey>,
}

impl Credential {
    pub fn read(chain_pem: &[u8], key_pem: &[u8]) -> Result<Self, InvalidPem> {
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
