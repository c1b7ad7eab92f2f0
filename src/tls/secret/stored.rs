//! The Secret's contents. Later releases must go on reading format 1.
//!
//! | Key | Holds |
//! |---|---|
//! | `format` | `1` |
//! | `ca.crt` | The CA that issues, then older ones that are still trusted |
//! | `ca.key` | The key of the first CA |
//! | `tls.crt`, `tls.key` | The leaf; empty until the first CA is trusted |

use std::collections::BTreeMap;

use k8s_openapi::ByteString;

use crate::tls::certificate::{Certificate, Credential};

const FORMAT: &str = "1";

pub(super) type Data = BTreeMap<String, ByteString>;

#[derive(Clone)]
pub(super) struct Stored {
    pub authority: Credential,
    pub older: Vec<Certificate>,
    pub leaf: Option<Credential>,
}

/// Why a Secret must not be overwritten.
#[derive(Debug, PartialEq, thiserror::Error)]
pub(super) enum Foreign {
    #[error("holds data that rolegate did not write; name another in --tls-secret, or delete it")]
    Unmarked,
    #[error("is in a format that this release does not know; upgrade rolegate, or delete it")]
    UnknownFormat,
}

impl Stored {
    /// Returns `None` if a new CA is needed: the Secret is empty, or rolegate wrote it and its CA is damaged.
    pub(super) fn decode(data: &Data) -> Result<Option<Self>, Foreign> {
        let field = |key: &str| data.get(key).map_or(&[][..], |value| &value.0);
        match field("format") {
            format if format == FORMAT.as_bytes() => {}
            [] if data.values().all(|value| value.0.is_empty()) => return Ok(None),
            [] => return Err(Foreign::Unmarked),
            _ => return Err(Foreign::UnknownFormat),
        }
        let (Ok(authority), Ok(bundle)) =
            (Credential::read(field("ca.crt"), field("ca.key")), Certificate::read_all(field("ca.crt")))
        else {
            return Ok(None);
        };
        let leaf = Credential::read(field("tls.crt"), field("tls.key")).ok();
        Ok(Some(Self { authority, older: bundle.into_iter().skip(1).collect(), leaf }))
    }

    pub(super) fn encode(&self) -> Data {
        let leaf = self.leaf.as_ref();
        [
            ("format", FORMAT.into()),
            ("ca.crt", self.bundle()),
            ("ca.key", self.authority.key_pem.clone()),
            ("tls.crt", leaf.map(|leaf| leaf.certificate.pem()).unwrap_or_default()),
            ("tls.key", leaf.map(|leaf| leaf.key_pem.clone()).unwrap_or_default()),
        ]
        .into_iter()
        .map(|(key, value)| (key.into(), ByteString(value.into())))
        .collect()
    }

    /// Every CA that the API server should trust, newest first.
    pub(super) fn authorities(&self) -> impl Iterator<Item = &Certificate> {
        std::iter::once(&self.authority.certificate).chain(&self.older)
    }

    /// What both `caBundle`s should hold.
    pub(super) fn bundle(&self) -> String {
        self.authorities().map(Certificate::pem).collect()
    }
}
