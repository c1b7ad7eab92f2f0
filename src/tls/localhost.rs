//! A certificate for trying things out. Its keys never leave memory.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;

use super::{Identity, issue};

const NAMES: [&str; 3] = ["localhost", "127.0.0.1", "::1"];
const VALIDITY: Duration = Duration::from_hours(365 * 24);

/// The localhost certificate could not be set up.
#[derive(Debug, thiserror::Error)]
pub enum LocalhostError {
    /// It could not be made.
    #[error(transparent)]
    Issue(#[from] issue::IssueError),
    /// Its CA could not be saved.
    #[error("cannot write the CA certificate to {0:?}: {1}; choose another place with --tls-ca-out")]
    Write(PathBuf, io::Error),
}

/// Serves a new certificate for localhost, and writes its CA to `ca_file`, or else to a temporary file.
pub fn serve(identity: &Identity, ca_file: Option<&Path>) -> Result<(), LocalhostError> {
    let now = Timestamp::now();
    let authority = issue::authority(now, VALIDITY)?;
    let leaf = issue::leaf(&authority, NAMES.map(String::from).into(), now, VALIDITY)?;
    let pem = authority.certificate.pem();
    let ca = match ca_file {
        Some(path) => {
            std::fs::write(path, pem).map_err(|cause| LocalhostError::Write(path.into(), cause))?;
            path.into()
        }
        None => write_temporary(&pem).map_err(|cause| LocalhostError::Write(std::env::temp_dir(), cause))?,
    };
    tracing::info!(ca = %ca.display(), "made a certificate for localhost");
    identity.serve(&leaf);
    Ok(())
}

fn write_temporary(pem: &str) -> io::Result<PathBuf> {
    let mut file = tempfile::Builder::new().prefix("rolegate-ca-").suffix(".crt").tempfile()?;
    file.write_all(pem.as_bytes())?;
    let path = file.path().into();
    // The runtime drops its tasks when it ends, and that removes the file.
    tokio::spawn(async move {
        let _file = file;
        std::future::pending::<()>().await;
    });
    Ok(path)
}
