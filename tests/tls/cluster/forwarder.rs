//! A proxy on loopback that leads every connection to the shared API server, whatever host is asked for.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use base64::prelude::{BASE64_STANDARD, Engine};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;
use tokio::sync::Notify;
use tokio_rustls::TlsAcceptor;

#[derive(Clone, Copy)]
pub enum Protocol {
    Tcp,
    /// HTTP CONNECT, with the `USER:PASSWORD` that it requires.
    Connect(Option<&'static str>),
    Socks5,
}

pub struct Forwarder {
    pub address: SocketAddr,
    state: Arc<State>,
    _runtime: Runtime,
}

#[derive(Default)]
struct State {
    tunnels: AtomicUsize,
    stall: Notify,
}

impl Forwarder {
    pub fn start(protocol: Protocol) -> Self {
        Self::start_behind(None, protocol)
    }

    /// With `tls`, clients speak the protocol inside a TLS connection.
    pub fn start_behind(tls: Option<TlsAcceptor>, protocol: Protocol) -> Self {
        let (runtime, state, upstream) =
            (Runtime::new().unwrap(), Arc::<State>::default(), super::plane().address());
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let (address, shared) = (listener.local_addr().unwrap(), state.clone());
        runtime.spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                let (tls, state) = (tls.clone(), shared.clone());
                tokio::spawn(async move {
                    match tls {
                        Some(tls) => forward(tls.accept(client).await?, protocol, upstream, state).await,
                        None => forward(client, protocol, upstream, state).await,
                    }
                });
            }
        });
        Self { address, state, _runtime: runtime }
    }

    /// Returns how many connections were led to the API server since the last call.
    pub fn new_tunnels(&self) -> usize {
        self.state.tunnels.swap(0, SeqCst)
    }

    /// The connections that are open now stay open, but never carry another byte.
    pub fn stall_open_connections(&self) {
        self.state.stall.notify_waiters();
    }
}

async fn forward(
    mut client: impl AsyncRead + AsyncWrite + Unpin,
    protocol: Protocol,
    upstream: SocketAddr,
    state: Arc<State>,
) -> io::Result<()> {
    match protocol {
        Protocol::Tcp => {}
        Protocol::Connect(login) => {
            let head = read_head(&mut client).await?;
            if login.is_some_and(|login| !head.contains(&BASE64_STANDARD.encode(login))) {
                return client.write_all(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n").await;
            }
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
        }
        Protocol::Socks5 => {
            let greeting = read_bytes(&mut client, 2).await?;
            read_bytes(&mut client, greeting[1].into()).await?;
            client.write_all(&[5, 0]).await?;
            let is_ipv4 = read_bytes(&mut client, 4).await?[3] == 1;
            let host_length = if is_ipv4 { 4 } else { client.read_u8().await? };
            read_bytes(&mut client, usize::from(host_length) + 2).await?;
            client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).await?;
        }
    }
    let mut server = TcpStream::connect(upstream).await?;
    state.tunnels.fetch_add(1, SeqCst);
    tokio::select! {
        copied = copy_bidirectional(&mut client, &mut server) => copied.map(drop),
        () = state.stall.notified() => std::future::pending().await,
    }
}

async fn read_bytes(stream: &mut (impl AsyncRead + Unpin), count: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; count];
    stream.read_exact(&mut bytes).await?;
    Ok(bytes)
}

async fn read_head(stream: &mut (impl AsyncRead + Unpin)) -> io::Result<String> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        head.push(stream.read_u8().await?.into());
    }
    Ok(head)
}
