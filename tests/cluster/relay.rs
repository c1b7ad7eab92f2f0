//! A wire between rolegate and the real API server that can delay watch events, so that a stale cache
//! is certain and not a matter of luck. It changes no byte.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use rustls::pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;
use tokio::sync::{Notify, watch};
use tokio_rustls::TlsConnector;

use crate::support::{ControlPlane, client_config};

pub struct Relay {
    pub kubeconfig: PathBuf,
    state: Arc<State>,
    _runtime: Runtime,
}

#[derive(Default)]
struct State {
    holding: watch::Sender<bool>,
    cut: Notify,
    calls: AtomicUsize,
    expired_watches: AtomicUsize,
}

impl Relay {
    pub fn start(plane: &ControlPlane, user: &str) -> Self {
        let tls = TlsConnector::from(client_config(plane.ca_pem(), None));
        let runtime = Runtime::new().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let kubeconfig = plane.kubeconfig_at(&format!("http://{}", listener.local_addr().unwrap()), user);
        let (state, upstream) = (Arc::<State>::default(), plane.address());
        let shared = state.clone();
        runtime.spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(carry(client, upstream, tls.clone(), shared.clone()));
            }
        });
        Self { kubeconfig, state, _runtime: runtime }
    }

    /// Holds back everything sent on watches. Other requests are answered as ever.
    pub fn hold_watches(&self) {
        self.state.holding.send_replace(true);
    }

    pub fn release_watches(&self) {
        self.state.holding.send_replace(false);
    }

    /// Closes every connection. What was held back on them is lost.
    pub fn cut(&self) {
        self.state.cut.notify_waiters();
    }

    /// How many requests that are not watches have passed.
    pub fn calls(&self) -> usize {
        self.state.calls.load(SeqCst)
    }

    /// How many watches the API server has ended with 410 Gone.
    pub fn expired_watches(&self) -> usize {
        self.state.expired_watches.load(SeqCst)
    }
}

async fn carry(
    client: TcpStream,
    upstream: SocketAddr,
    tls: TlsConnector,
    state: Arc<State>,
) -> io::Result<()> {
    let server = TcpStream::connect(upstream).await?;
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    let server = tls.connect(ServerName::from(upstream.ip()), server).await?;
    let (mut from_client, mut to_client) = client.into_split();
    let (mut from_server, mut to_server) = tokio::io::split(server);
    let is_watch = AtomicBool::new(false);

    let requests = async {
        while let Some(bytes) = read(&mut from_client).await? {
            if bytes.starts_with(b"GET /") || bytes.starts_with(b"POST /") {
                is_watch.store(contains(&bytes, "watch=true"), SeqCst);
                state.calls.fetch_add(usize::from(!is_watch.load(SeqCst)), SeqCst);
            }
            to_server.write_all(&bytes).await?;
            to_server.flush().await?;
        }
        Ok(())
    };
    let responses = async {
        let mut holding = state.holding.subscribe();
        while let Some(bytes) = read(&mut from_server).await? {
            if is_watch.load(SeqCst) {
                holding.wait_for(|holding| !holding).await.unwrap();
                state.expired_watches.fetch_add(usize::from(contains(&bytes, "\"code\":410")), SeqCst);
            }
            to_client.write_all(&bytes).await?;
        }
        Ok(())
    };
    tokio::select! {
        ended = requests => ended,
        ended = responses => ended,
        () = state.cut.notified() => Ok(()),
    }
}

async fn read(stream: &mut (impl AsyncRead + Unpin)) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::with_capacity(64 << 10);
    Ok((stream.read_buf(&mut bytes).await? > 0).then_some(bytes))
}

fn contains(bytes: &[u8], text: &str) -> bool {
    String::from_utf8_lossy(bytes).contains(text)
}
