//! Checking a serving certificate as the API server does when it calls a webhook.

use std::time::SystemTime;

use jiff::Timestamp;
use rustls::pki_types::{ServerName, UnixTime};
use webpki::{EndEntityCert, KeyUsage, anchor_from_trusted_cert};

use super::certificate::Certificate;

/// Why the API server would refuse a certificate.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Rejection {
    #[error("the certificate has expired")]
    Expired,
    #[error("the certificate is not valid yet")]
    NotYetValid,
    #[error("the certificate's extended key usage does not include serverAuth")]
    WrongUsage,
    #[error("the certificate is not signed by a valid CA of the Secret")]
    Untrusted,
    #[error("the certificate is not valid for the name {0:?}")]
    WrongName(String),
}

/// Checks what needs no CA: the dates and the usage. Go requires both of every certificate in a chain.
pub(super) fn check_alone(certificate: &Certificate, now: Timestamp) -> Result<(), Rejection> {
    if now >= certificate.expires_at {
        Err(Rejection::Expired)
    } else if now < certificate.starts_at {
        Err(Rejection::NotYetValid)
    } else if !certificate.allows_server_auth {
        Err(Rejection::WrongUsage)
    } else {
        Ok(())
    }
}

/// Returns true if Go accepts `authority` as the root of a chain. webpki does not check roots at all.
pub(super) fn is_valid_authority(authority: &Certificate, now: Timestamp) -> bool {
    authority.can_sign_certificates && check_alone(authority, now).is_ok()
}

/// Checks that `authority` signed `leaf` for use by a server, and that both are valid at `now`.
pub(super) fn check_chain(
    leaf: &Certificate,
    authority: &Certificate,
    now: Timestamp,
) -> Result<(), Rejection> {
    check_alone(leaf, now)?;
    let algorithms = super::crypto_provider().signature_verification_algorithms.all;
    let since_epoch = SystemTime::from(now).duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    let verify = || {
        let (roots, time) =
            ([anchor_from_trusted_cert(&authority.der)?], UnixTime::since_unix_epoch(since_epoch));
        let leaf = EndEntityCert::try_from(&leaf.der)?;
        leaf.verify_for_usage(algorithms, &roots, &[], time, KeyUsage::server_auth(), None, None).map(drop)
    };
    if is_valid_authority(authority, now) && verify().is_ok() { Ok(()) } else { Err(Rejection::Untrusted) }
}

/// Checks that `leaf` is valid for each of these DNS names and IP addresses.
pub(super) fn check_names(leaf: &Certificate, names: &[String]) -> Result<(), Rejection> {
    let parsed = EndEntityCert::try_from(&leaf.der);
    let is_covered = |name: &str| match (&parsed, ServerName::try_from(name)) {
        (Ok(leaf), Ok(name)) => leaf.verify_is_valid_for_subject_name(&name).is_ok(),
        _ => false,
    };
    names.iter().find(|name| !is_covered(name)).map_or(Ok(()), |name| Err(Rejection::WrongName(name.clone())))
}
