//! Throwaway serving certificates.

use std::path::PathBuf;
use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::TlsAcceptor;

use super::{SERVICE_HOST, Scratch};

/// A certificate for loopback and for the webhook's Service, with the CA that signed it.
pub struct Certificate {
    pub ca_pem: String,
    pub cert_file: PathBuf,
    pub key_file: PathBuf,
    _scratch: Scratch,
}

impl Certificate {
    pub fn generate() -> Self {
        let mut authority = CertificateParams::default();
        authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        authority.distinguished_name.push(DnType::CommonName, "rolegate test CA");
        let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();

        let key = KeyPair::generate().unwrap();
        let names = ["localhost", "127.0.0.1", "::1", SERVICE_HOST].map(String::from);
        let leaf = CertificateParams::new(names).unwrap().signed_by(&key, &authority).unwrap();

        let scratch = Scratch::new();
        Self {
            ca_pem: authority.pem(),
            cert_file: scratch.write("tls.crt", leaf.pem()),
            key_file: scratch.write("tls.key", key.serialize_pem()),
            _scratch: scratch,
        }
    }

    /// Serves this certificate, for a server that runs inside the test.
    pub fn acceptor(&self) -> TlsAcceptor {
        let chain = vec![CertificateDer::from_pem_file(&self.cert_file).unwrap()];
        let config = ServerConfig::builder_with_provider(rolegate::tls::crypto_provider().into())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(chain, PrivateKeyDer::from_pem_file(&self.key_file).unwrap());
        Arc::new(config.unwrap()).into()
    }
}
