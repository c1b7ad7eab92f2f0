//! A certificate for trying rolegate on one machine. Its keys never leave memory.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use tempfile::NamedTempFile;

use super::{Identity, issue};

const NAMES: [&str; 3] = ["localhost", "127.0.0.1", "::1"];
const VALIDITY: Duration = Duration::from_hours(365 * 24);

/// The localhost certificate could not be set up.
#[derive(Debug, thiserror::Error)]
pub(crate) enum LocalhostError {
    /// The certificate could not be made.
    #[error(transparent)]
    Issue(#[from] issue::IssueError),
    /// Its CA could not be written to the file that the user named.
    #[error("cannot write the CA certificate to {0:?}: {1}; choose another place with --tls-ca-out")]
    Write(PathBuf, io::Error),
}

/// Serves a new certificate for localhost, and writes its CA to `ca_file`.
///
/// Without `ca_file`, the CA goes to a temporary file, which is removed when the returned value is dropped. The
/// container image has no folder for temporary files, so there the CA is only logged.
pub(crate) fn serve(
    identity: &Identity,
    ca_file: Option<&Path>,
) -> Result<Option<NamedTempFile>, LocalhostError> {
    let now = Timestamp::now();
    let authority = issue::authority(now, VALIDITY)?;
    let leaf = issue::leaf(&authority, NAMES.map(String::from).into(), now, VALIDITY)?;
    let pem = authority.certificate.pem();
    let temporary = match ca_file {
        Some(path) => {
            std::fs::write(path, &pem).map_err(|cause| LocalhostError::Write(path.into(), cause))?;
            None
        }
        None => write_temporary(&pem).ok(),
    };
    match ca_file.or(temporary.as_ref().map(NamedTempFile::path)) {
        Some(path) => tracing::info!(ca = %path.display(), "made a certificate for localhost"),
        None => tracing::info!(
            ca_pem = pem,
            "made a certificate for localhost; no temporary file can be written, so its CA is in this line"
        ),
    }
    identity.serve(&leaf);
    Ok(temporary)
}

fn write_temporary(pem: &str) -> io::Result<NamedTempFile> {
    let mut file = tempfile::Builder::new().prefix("rolegate-ca-").suffix(".crt").tempfile()?;
    file.write_all(pem.as_bytes())?;
    Ok(file)
}
