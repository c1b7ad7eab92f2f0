//! One TLS connection, for requests that an HTTP client would not send.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::Arc;

use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};

use super::wait::PATIENCE;

/// Trusts only `ca_pem`.
pub fn client_config(ca_pem: &str) -> Arc<ClientConfig> {
    let mut roots = RootCertStore::empty();
    roots.add(CertificateDer::from_pem_slice(ca_pem.as_bytes()).unwrap()).unwrap();
    let builder = ClientConfig::builder_with_provider(rolegate::tls::crypto_provider().into());
    builder
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_root_certificates(roots)
        .with_no_client_auth()
        .into()
}

pub struct Connection(StreamOwned<ClientConnection, TcpStream>);

impl Connection {
    pub fn open(address: SocketAddr, ca_pem: &str) -> io::Result<Self> {
        let socket = TcpStream::connect(address)?;
        socket.set_read_timeout(Some(PATIENCE))?;
        socket.set_write_timeout(Some(PATIENCE))?;
        let tls = ClientConnection::new(client_config(ca_pem), address.ip().into()).unwrap();
        Ok(Self(StreamOwned::new(tls, socket)))
    }

    pub fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(bytes)?;
        self.0.flush()
    }

    /// Waits for an HTTP/1.1 status line.
    pub fn status(&mut self) -> io::Result<u16> {
        let mut line = String::new();
        BufReader::new(&mut self.0).read_line(&mut line)?;
        line.split(' ').nth(1).and_then(|code| code.parse().ok()).ok_or(io::ErrorKind::UnexpectedEof.into())
    }
}
