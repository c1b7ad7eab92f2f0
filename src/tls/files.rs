//! Certificates from files that somebody else renews.
//!
//! The files are read again on a timer and compared by content. Unlike file notifications, that sees the kubelet's
//! symlink swaps, renames and writes in place alike.

use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use rustls::RootCertStore;
use rustls::server::WebPkiClientVerifier;

use super::certificate::{Certificate, Credential, InvalidPem};
use super::verify::check_alone;
use super::{Identity, crypto_provider};

const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// A file that cannot be used, and why.
#[derive(Debug, thiserror::Error)]
#[error("cannot use {path:?}: {cause}")]
pub(crate) struct TlsFileError {
    path: PathBuf,
    cause: Box<dyn std::error::Error + Send + Sync>,
}

impl TlsFileError {
    fn new(path: &Path, cause: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self { path: path.into(), cause: Box::new(cause) }
    }
}

/// Serves this chain and key. The returned future reloads them whenever they change, and never ends. If a later
/// pair is bad, the last good pair stays in use.
pub(crate) async fn serve(
    identity: &Identity,
    chain: &Path,
    key: &Path,
) -> Result<impl Future<Output = Infallible> + use<>, TlsFileError> {
    follow(identity, [chain.into(), key.into()], |identity, [chain, key], [chain_pem, key_pem]| {
        let credential = Credential::read(chain_pem, key_pem).map_err(|cause| match cause {
            InvalidPem::NoCertificate | InvalidPem::BadCertificate => TlsFileError::new(chain, cause),
            InvalidPem::NoKey | InvalidPem::BadKey | InvalidPem::KeyMismatch => TlsFileError::new(key, cause),
        })?;
        // With no valid certificate to keep, the new one is installed anyway. The replica then stays unready
        // until that certificate becomes valid or is replaced, and the metrics show its date.
        if identity.is_ready() {
            check_alone(&credential.certificate, Timestamp::now())
                .map_err(|cause| TlsFileError::new(chain, cause))?;
        }
        identity.serve(&credential);
        Ok(())
    })
    .await
}

/// Admits only clients with a certificate from a CA in this file. The returned future reloads the file.
pub(crate) async fn require_client_certificates(
    identity: &Identity,
    authorities: &Path,
) -> Result<impl Future<Output = Infallible> + use<>, TlsFileError> {
    follow(identity, [authorities.into()], |identity, [path], [pem]| {
        let mut roots = RootCertStore::empty();
        for authority in Certificate::read_all(pem).map_err(|cause| TlsFileError::new(path, cause))? {
            roots.add(authority.der).map_err(|cause| TlsFileError::new(path, cause))?;
        }
        let authorities = roots.len();
        let verifier =
            WebPkiClientVerifier::builder_with_provider(roots.into(), crypto_provider().into()).build();
        identity.verify_clients(verifier.map_err(|cause| TlsFileError::new(path, cause))?);
        tracing::info!(authorities, "requiring client certificates");
        Ok(())
    })
    .await
}

type Install<const N: usize> = fn(&Identity, &[PathBuf; N], &[Vec<u8>; N]) -> Result<(), TlsFileError>;

async fn follow<const N: usize>(
    identity: &Identity,
    paths: [PathBuf; N],
    install: Install<N>,
) -> Result<impl Future<Output = Infallible> + use<N>, TlsFileError> {
    let mut installed = read(&paths).await?;
    install(identity, &paths, &installed)?;
    let identity = identity.clone();
    Ok(async move {
        let mut health = identity.health();
        loop {
            tokio::time::sleep(POLL_INTERVAL).await;
            let reloaded = read(&paths).await.and_then(|contents| {
                if contents != installed {
                    install(&identity, &paths, &contents)?;
                    installed = contents;
                }
                Ok(())
            });
            match reloaded {
                Ok(()) => health.succeeded(),
                Err(error) => health.failed(&error),
            }
        }
    })
}

async fn read<const N: usize>(paths: &[PathBuf; N]) -> Result<[Vec<u8>; N], TlsFileError> {
    let mut contents = [const { Vec::new() }; N];
    for (content, path) in contents.iter_mut().zip(paths) {
        *content = tokio::fs::read(path).await.map_err(|cause| TlsFileError::new(path, cause))?;
    }
    Ok(contents)
}
