//! The certificate that the listener presents to each new connection, and the one that it may require.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use arc_swap::{ArcSwap, ArcSwapOption};
use jiff::Timestamp;
use rustls::server::danger::ClientCertVerifier;
use rustls::server::{ClientHello, NoClientAuth, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use rustls::{ConfigBuilder, ServerConfig, WantsVerifier};

use super::certificate::Credential;
use super::verify::check_alone;

type Builder = ConfigBuilder<ServerConfig, WantsVerifier>;

/// The server's TLS settings. They are replaced in the background, and connections never wait for that.
#[derive(Clone)]
pub struct Identity(Arc<Shared>);

struct Shared {
    builder: Builder,
    served: Arc<Served>,
    config: ArcSwap<ServerConfig>,
    /// The last reading of the API server's clock, and when it was taken.
    server_time: ArcSwapOption<(Timestamp, Instant)>,
    failures: AtomicU64,
    failing_sources: AtomicUsize,
}

impl Identity {
    /// Makes an identity that has no certificate yet, and so fails every handshake.
    pub fn new() -> Result<Self, rustls::Error> {
        let provider = super::crypto_provider().into();
        let builder = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
        let served = Arc::new(Served::default());
        let config = ArcSwap::new(server_config(&builder, Arc::new(NoClientAuth), &served));
        let (server_time, failures, failing_sources) = Default::default();
        Ok(Self(Arc::new(Shared { builder, served, config, server_time, failures, failing_sources })))
    }

    /// The settings for the next connection.
    pub fn server_config(&self) -> Arc<ServerConfig> {
        self.0.config.load_full()
    }

    /// Returns true if there is a certificate, and it is valid for a server at this moment.
    pub fn is_ready(&self) -> bool {
        self.0
            .served
            .0
            .load()
            .as_ref()
            .is_some_and(|served| check_alone(&served.certificate, self.now()).is_ok())
    }

    /// When the certificate being served expires.
    pub fn expires_at(&self) -> Option<Timestamp> {
        self.0.served.0.load().as_ref().map(|served| served.certificate.expires_at)
    }

    /// How many reloads and renewals have failed.
    pub fn reload_failures(&self) -> u64 {
        self.0.failures.load(Relaxed)
    }

    /// Returns true if the latest reload or renewal of any source failed.
    pub fn reload_failing(&self) -> bool {
        self.0.failing_sources.load(Relaxed) > 0
    }

    /// From now on, the certificate's dates are compared with this clock instead of this machine's.
    pub(super) fn set_server_time(&self, time: Timestamp, read_at: Instant) {
        self.0.server_time.store(Some(Arc::new((time, read_at))));
    }

    fn now(&self) -> Timestamp {
        match self.0.server_time.load().as_deref() {
            Some((time, read_at)) => time.checked_add(read_at.elapsed()).unwrap_or(Timestamp::MAX),
            None => Timestamp::now(),
        }
    }

    pub(super) fn serve(&self, credential: &Credential) {
        let certificate = &credential.certificate;
        let before = self.0.served.0.swap(Some(Arc::new(credential.clone())));
        if before.is_some_and(|before| before.certificate == *certificate) {
            return;
        }
        let (starts, expires) = (certificate.starts_at, certificate.expires_at);
        match check_alone(certificate, self.now()) {
            Ok(()) => tracing::info!(%expires, "serving a new certificate"),
            Err(rejection) => tracing::error!(%starts, %expires, "{rejection}"),
        }
    }

    pub(super) fn verify_clients(&self, verifier: Arc<dyn ClientCertVerifier>) {
        // New settings have a new session cache, so no client can skip the new check by resuming a session.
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
    pub(super) fn succeeded(&mut self) {
        if self.last_error.take().is_some() {
            self.identity.0.failing_sources.fetch_sub(1, Relaxed);
            tracing::info!("certificate updates work again");
        }
    }

    /// Counts every failure, but logs it only if it differs from the previous one.
    pub(super) fn failed(&mut self, error: &dyn std::error::Error) {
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

// This is not derived, so that the key can never reach a log.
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
