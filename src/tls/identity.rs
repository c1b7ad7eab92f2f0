//! What the listener shows to, and asks of, each new connection.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use arc_swap::{ArcSwap, ArcSwapOption};
use jiff::Timestamp;
use rustls::server::danger::ClientCertVerifier;
use rustls::server::{ClientHello, NoClientAuth, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use rustls::{ConfigBuilder, ServerConfig, WantsVerifier};

use super::certificate::Credential;

type Builder = ConfigBuilder<ServerConfig, WantsVerifier>;

/// The server's TLS settings. Sources replace them in the background; connections never wait on that.
#[derive(Clone)]
pub struct Identity(Arc<Shared>);

struct Shared {
    builder: Builder,
    served: Arc<Served>,
    config: ArcSwap<ServerConfig>,
    failures: AtomicU64,
    failing_sources: AtomicUsize,
}

impl Identity {
    /// One with no certificate yet, which fails every handshake.
    pub fn new() -> Result<Self, rustls::Error> {
        let provider = super::crypto_provider().into();
        let builder = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
        let served = Arc::new(Served::default());
        let config = ArcSwap::new(server_config(&builder, Arc::new(NoClientAuth), &served));
        Ok(Self(Arc::new(Shared { builder, served, config, failures: 0.into(), failing_sources: 0.into() })))
    }

    /// The settings for the next connection.
    pub fn server_config(&self) -> Arc<ServerConfig> {
        self.0.config.load_full()
    }

    /// Whether there is a certificate, and it has not expired.
    pub fn is_ready(&self) -> bool {
        self.expires_at().is_some_and(|expiry| Timestamp::now() < expiry)
    }

    /// When the certificate being served expires.
    pub fn expires_at(&self) -> Option<Timestamp> {
        self.0.served.0.load().as_ref().map(|served| served.certificate.expires_at)
    }

    /// How many reloads and renewals have failed.
    pub fn reload_failures(&self) -> u64 {
        self.0.failures.load(Relaxed)
    }

    /// Whether the latest attempt of any source failed.
    pub fn reload_failing(&self) -> bool {
        self.0.failing_sources.load(Relaxed) > 0
    }

    pub(super) fn serve(&self, credential: &Credential) {
        let certificate = &credential.certificate;
        let before = self.0.served.0.swap(Some(Arc::new(credential.clone())));
        if before.is_some_and(|before| before.certificate == *certificate) {
            return;
        }
        if self.is_ready() {
            tracing::info!(expires = %certificate.expires_at, "serving a new certificate");
        } else {
            tracing::error!(expires = %certificate.expires_at, "the certificate has expired");
        }
    }

    pub(super) fn verify_clients(&self, verifier: Arc<dyn ClientCertVerifier>) {
        // New settings have a new session cache, so no client resumes past the new check.
        self.0.config.store(server_config(&self.0.builder, verifier, &self.0.served));
    }

    pub(super) fn health(&self) -> Health {
        Health { identity: self.clone(), last_error: None }
    }
}

/// Where one background source reports how its attempts went.
pub(super) struct Health {
    identity: Identity,
    last_error: Option<String>,
}

impl Health {
    pub fn succeeded(&mut self) {
        if self.last_error.take().is_some() {
            self.identity.0.failing_sources.fetch_sub(1, Relaxed);
            tracing::info!("certificate updates work again");
        }
    }

    /// Counts every failure, and logs those that differ from the one before.
    pub fn failed(&mut self, error: &dyn std::error::Error) {
        let error = error.to_string();
        self.identity.0.failures.fetch_add(1, Relaxed);
        if self.last_error.is_none() {
            self.identity.0.failing_sources.fetch_add(1, Relaxed);
        }
        if self.last_error.as_ref() != Some(&error) {
            tracing::error!(error, "cannot update the certificate");
        }
        self.last_error = Some(error);
    }
}

#[derive(Default)]
struct Served(ArcSwapOption<Credential>);

impl ResolvesServerCert for Served {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        self.0.load().as_ref().map(|served| served.signer.clone())
    }
}

// By hand, to keep the key out of logs.
impl std::fmt::Debug for Served {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Served").finish_non_exhaustive()
    }
}

fn server_config(
    builder: &Builder,
    verifier: Arc<dyn ClientCertVerifier>,
    served: &Arc<Served>,
) -> Arc<ServerConfig> {
    let mut config = builder.clone().with_client_cert_verifier(verifier).with_cert_resolver(served.clone());
    config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    Arc::new(config)
}
