//! A TLS client that shows what a pooled HTTP client hides: each handshake, each header, half a request.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::Arc;

use rolegate::tls::crypto_provider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};

use crate::support::{Certificate, Review, yaml};

pub struct Connection(BufReader<StreamOwned<ClientConnection, TcpStream>>);

pub fn roots(pem: &[u8]) -> RootCertStore {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(CertificateDer::pem_slice_iter(pem).map(Result::unwrap));
    roots
}

/// Whether a client that trusts only `ca_pem` completes a new handshake.
pub fn is_trusted_by(server: SocketAddr, ca_pem: &str) -> bool {
    Connection::open(server, ca_pem, None).is_ok()
}

/// A whole HTTP request for a review.
pub fn request() -> Vec<u8> {
    let role =
        yaml("{apiVersion: auth.alauda.io/v1beta1, kind: RoleTemplate, metadata: {name: a}, spec: {}}");
    let body = Review::create(&role).0.to_string();
    let head = "POST /mutate HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json";
    format!("{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len()).into()
}

impl Connection {
    pub fn open(server: SocketAddr, ca_pem: &str, own: Option<&Certificate>) -> io::Result<Self> {
        let config = ClientConfig::builder_with_provider(crypto_provider().into())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_root_certificates(roots(ca_pem.as_bytes()));
        let config = match own {
            Some(own) => {
                let chain = vec![CertificateDer::from_pem_file(&own.cert_file).unwrap()];
                config
                    .with_client_auth_cert(chain, PrivateKeyDer::from_pem_file(&own.key_file).unwrap())
                    .unwrap()
            }
            None => config.with_no_client_auth(),
        };
        let mut tls = ClientConnection::new(Arc::new(config), "localhost".try_into().unwrap()).unwrap();
        let mut tcp = TcpStream::connect(server)?;
        tls.complete_io(&mut tcp)?;
        Ok(Self(BufReader::new(StreamOwned::new(tls, tcp))))
    }

    pub fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.get_mut().write_all(bytes)?;
        self.0.get_mut().flush()
    }

    /// Reads one response, which must allow the request, and returns its head in lower case.
    pub fn receive(&mut self) -> io::Result<String> {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            if self.0.read_line(&mut head)? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        let head = head.to_lowercase();
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
        let mut body = vec![0; length.parse().unwrap()];
        self.0.read_exact(&mut body)?;
        let review: serde_json::Value = serde_json::from_slice(&body).expect(&head);
        assert_eq!(review["response"]["allowed"], true);
        Ok(head)
    }

    pub fn review(&mut self) -> io::Result<String> {
        self.send(&request())?;
        self.receive()
    }
}
