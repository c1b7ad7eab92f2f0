//! A single TLS connection. It shows each handshake and header, and can send half a request, which a pooled
//! HTTP client cannot do.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};

use super::wait::PATIENCE;
use super::{Certificate, Review, yaml};

pub fn roots(pem: &str) -> RootCertStore {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(CertificateDer::pem_slice_iter(pem.as_bytes()).map(Result::unwrap));
    roots
}

/// Trusts only `ca_pem`, and shows `own` as its client certificate.
pub fn client_config(ca_pem: &str, own: Option<&Certificate>) -> Arc<ClientConfig> {
    let config = ClientConfig::builder_with_provider(rolegate::tls::crypto_provider().into())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_root_certificates(roots(ca_pem));
    Arc::new(match own {
        Some(own) => {
            let chain = vec![CertificateDer::from_pem_file(&own.cert_file).unwrap()];
            config.with_client_auth_cert(chain, PrivateKeyDer::from_pem_file(&own.key_file).unwrap()).unwrap()
        }
        None => config.with_no_client_auth(),
    })
}

/// Whether a client that trusts only `ca_pem` completes a new handshake.
pub fn is_trusted_by(server: SocketAddr, ca_pem: &str) -> bool {
    Connection::open(server, ca_pem, None).is_ok()
}

/// The head of a POST. `framing` is the header that says how long its body is.
pub fn request_head(path: &str, framing: &str) -> String {
    format!("POST {path} HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\n{framing}\r\n\r\n")
}

/// A whole HTTP request for a review that is allowed.
pub fn whole_request() -> Vec<u8> {
    let role =
        yaml("{apiVersion: auth.alauda.io/v1beta1, kind: RoleTemplate, metadata: {name: a}, spec: {}}");
    let body = Review::create(&role).0.to_string();
    (request_head("/mutate", &format!("content-length: {}", body.len())) + &body).into()
}

pub struct Connection(BufReader<StreamOwned<ClientConnection, TcpStream>>);

impl Connection {
    pub fn open(server: SocketAddr, ca_pem: &str, own: Option<&Certificate>) -> io::Result<Self> {
        let mut socket = TcpStream::connect(server)?;
        socket.set_read_timeout(Some(PATIENCE))?;
        socket.set_write_timeout(Some(PATIENCE))?;
        let mut tls =
            ClientConnection::new(client_config(ca_pem, own), "localhost".try_into().unwrap()).unwrap();
        tls.complete_io(&mut socket)?;
        Ok(Self(BufReader::new(StreamOwned::new(tls, socket))))
    }

    pub fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.get_mut().write_all(bytes)?;
        self.0.get_mut().flush()
    }

    /// Waits for an HTTP/1.1 status line.
    pub fn status(&mut self) -> io::Result<u16> {
        let mut line = String::new();
        self.0.read_line(&mut line)?;
        line.split(' ').nth(1).and_then(|code| code.parse().ok()).ok_or(io::ErrorKind::UnexpectedEof.into())
    }

    /// Reads the head of a response, and returns it in lower case.
    pub fn head(&mut self) -> io::Result<String> {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            if self.0.read_line(&mut head)? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        Ok(head.to_lowercase())
    }

    /// Reads one response, which must allow the request, and returns its head in lower case.
    pub fn receive(&mut self) -> io::Result<String> {
        let head = self.head()?;
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
        let mut body = vec![0; length.parse().unwrap()];
        self.0.read_exact(&mut body)?;
        let review: serde_json::Value = serde_json::from_slice(&body).expect(&head);
        assert_eq!(review["response"]["allowed"], true);
        Ok(head)
    }

    pub fn review(&mut self) -> io::Result<String> {
        self.send(&whole_request())?;
        self.receive()
    }
}
