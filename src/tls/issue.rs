//! Making certificates: ECDSA P-256, whose handshakes are cheap and which every API server accepts.

use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use rcgen::{
    BasicConstraints, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair,
    KeyUsagePurpose,
};

use super::certificate::{Credential, InvalidPem};

/// How far the API server's clock may lag behind ours.
const BACKDATE: Duration = Duration::from_hours(1);

/// A certificate could not be made.
#[derive(Debug, thiserror::Error)]
pub enum IssueError {
    #[error("cannot issue a certificate: {0}")]
    Signing(#[from] rcgen::Error),
    #[error("cannot issue a certificate: {0}")]
    Unusable(#[from] InvalidPem),
    #[error("cannot issue a certificate: {0}")]
    Validity(#[from] jiff::Error),
}

/// A new certificate authority, which can sign leaves and nothing else.
pub fn authority(now: Timestamp, validity: Duration) -> Result<Credential, IssueError> {
    let mut params = params(&format!("rolegate CA {}", now.as_second()), Vec::new(), now, validity)?;
    params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
    let key = KeyPair::generate()?;
    credential(&params.self_signed(&key)?, &key)
}

/// A server certificate for these DNS names and IP addresses.
pub fn leaf(
    authority: &Credential,
    names: Vec<String>,
    now: Timestamp,
    validity: Duration,
) -> Result<Credential, IssueError> {
    let mut params = params("rolegate", names, now, validity)?;
    params.is_ca = IsCa::ExplicitNoCa;
    params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
    params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
    params.use_authority_key_identifier_extension = true;
    let issuer =
        Issuer::from_ca_cert_der(&authority.certificate.der, KeyPair::from_pem(&authority.key_pem)?)?;
    let key = KeyPair::generate()?;
    credential(&params.signed_by(&key, &issuer)?, &key)
}

fn params(
    common_name: &str,
    names: Vec<String>,
    now: Timestamp,
    validity: Duration,
) -> Result<CertificateParams, IssueError> {
    let mut params = CertificateParams::new(names)?;
    params.distinguished_name.push(DnType::CommonName, common_name);
    params.not_before = SystemTime::from(now.checked_sub(BACKDATE)?).into();
    params.not_after = SystemTime::from(now.checked_add(validity)?).into();
    Ok(params)
}

fn credential(certificate: &rcgen::Certificate, key: &KeyPair) -> Result<Credential, IssueError> {
    Ok(Credential::read(certificate.pem().as_bytes(), key.serialize_pem().as_bytes())?)
}
