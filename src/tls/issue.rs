//! Making certificates. They use ECDSA P-256, because its handshakes are cheap and every API server accepts it.

use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use rcgen::{
    BasicConstraints, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair,
    KeyUsagePurpose, PKCS_ECDSA_P256_SHA256,
};

use super::certificate::{Credential, InvalidPem};
use super::verify::Rejection;

/// Every certificate is valid from this date, so no clock can find it "not valid yet". A certificate is then
/// replaced only by one that expires later, and so two clocks that disagree cannot take turns replacing it.
const VALID_FROM: SystemTime = SystemTime::UNIX_EPOCH;

/// A certificate could not be made.
#[derive(Debug, thiserror::Error)]
pub(crate) enum IssueError {
    #[error("cannot issue a certificate: {0}")]
    Signing(#[from] rcgen::Error),
    #[error("cannot issue a certificate: {0}")]
    Unusable(#[from] InvalidPem),
    #[error("cannot issue a certificate: {0}")]
    Validity(#[from] jiff::Error),
    #[error("cannot issue a certificate: {0}")]
    Rejected(#[from] Rejection),
}

/// Makes a certificate authority that can sign serving certificates, but no other CA.
pub(super) fn authority(now: Timestamp, validity: Duration) -> Result<Credential, IssueError> {
    let mut params = params(&format!("rolegate CA {}", now.as_second()), Vec::new(), now, validity)?;
    params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
    let key = KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256)?;
    credential(&params.self_signed(&key)?, &key)
}

/// Makes a serving certificate for these DNS names and IP addresses.
pub(super) fn leaf(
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
    let key = KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256)?;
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
    params.not_before = VALID_FROM.into();
    params.not_after = SystemTime::from(now.checked_add(validity)?).into();
    Ok(params)
}

fn credential(certificate: &rcgen::Certificate, key: &KeyPair) -> Result<Credential, IssueError> {
    Ok(Credential::read(certificate.pem().as_bytes(), key.serialize_pem().as_bytes())?)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// rcgen's default is P-384, which makes every handshake more costly.
    #[test]
    fn keys_are_p256() {
        let (now, validity) = (Timestamp::UNIX_EPOCH, Duration::from_hours(1));
        let authority = authority(now, validity).unwrap();
        let leaf = leaf(&authority, Vec::new(), now, validity).unwrap();
        for issued in [authority, leaf] {
            assert_eq!(KeyPair::from_pem(&issued.key_pem).unwrap().algorithm(), &PKCS_ECDSA_P256_SHA256);
        }
    }
}
