//! A relay between rolegate and the real API server, with the faults of a bad network or proxy.
//!
//! It can delay, refuse or lose requests. Every answer that succeeds comes unchanged from the API server.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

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

/// What the relay does with one request.
#[derive(Clone, Copy, Debug)]
pub enum Treatment {
    Pass,
    Delay(Duration),
    /// Answers with this status and an empty body, and does not tell the API server.
    Answer(u16),
    /// Never answers, and keeps the connection open.
    Stall,
    /// Passes on the head of the response, and then loses everything without closing the connection.
    LoseBody,
    /// Asks for a resourceVersion that the API server no longer has.
    Expire,
}

type Policy = Box<dyn FnMut(&str) -> Treatment + Send>;

#[derive(Default)]
struct State {
    policy: Mutex<Option<Policy>>,
    holding: watch::Sender<bool>,
    cut: Notify,
    /// The first line of each request, and all the text that was sent.
    requests: Mutex<Vec<String>>,
    sent: Mutex<String>,
    delayed: AtomicUsize,
    most_delayed: AtomicUsize,
    expired_watches: AtomicUsize,
}

pub fn is_watch(request: &str) -> bool {
    request.contains("watch=true")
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

    /// From now on, `policy` decides about each request. It is given the request's first line.
    pub fn treat(&self, policy: impl FnMut(&str) -> Treatment + Send + 'static) {
        *self.state.policy.lock().unwrap() = Some(Box::new(policy));
    }

    /// Gives `treatment` to the requests whose first line contains `part`, and passes the others.
    pub fn treat_matching(&self, part: &'static str, treatment: Treatment) {
        self.treat(move |request| if request.contains(part) { treatment } else { Treatment::Pass });
    }

    /// Passes new requests again. Those that were stalled stay so.
    pub fn recover(&self) {
        *self.state.policy.lock().unwrap() = None;
    }

    /// Holds back everything that is sent on watches. Other requests are answered as usual.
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

    /// The first line of every request so far.
    pub fn requests(&self) -> Vec<String> {
        self.state.requests.lock().unwrap().clone()
    }

    /// How many requests so far were neither watches nor Events.
    pub fn calls(&self) -> usize {
        self.requests().iter().filter(|request| !is_watch(request) && !request.contains("/events/")).count()
    }

    /// Everything that rolegate has sent, with the bodies.
    pub fn sent(&self) -> String {
        self.state.sent.lock().unwrap().clone()
    }

    /// The most requests that were being delayed at one time.
    pub fn most_delayed(&self) -> usize {
        self.state.most_delayed.load(SeqCst)
    }

    /// How many watches the API server has ended with 410 Gone.
    pub fn expired_watches(&self) -> usize {
        self.state.expired_watches.load(SeqCst)
    }
}

impl State {
    fn treatment_of(&self, request: &str) -> Treatment {
        self.requests.lock().unwrap().push(request.into());
        self.policy.lock().unwrap().as_mut().map_or(Treatment::Pass, |policy| policy(request))
    }

    async fn delay(&self, delay: Duration) {
        self.most_delayed.fetch_max(self.delayed.fetch_add(1, SeqCst) + 1, SeqCst);
        tokio::time::sleep(delay).await;
        self.delayed.fetch_sub(1, SeqCst);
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
    let (is_watching, loses_body) = (AtomicBool::new(false), AtomicBool::new(false));

    // This ends with a status if the relay is to answer by itself.
    let requests = async {
        while let Some(mut bytes) = read(&mut from_client).await? {
            let text = String::from_utf8_lossy(&bytes).into_owned();
            state.sent.lock().unwrap().push_str(&text);
            if ["GET /", "POST /", "PATCH /"].iter().any(|start| text.starts_with(start)) {
                let request = text.lines().next().unwrap();
                is_watching.store(is_watch(request), SeqCst);
                match state.treatment_of(request) {
                    Treatment::Pass => {}
                    Treatment::Delay(delay) => state.delay(delay).await,
                    Treatment::Answer(status) => return Ok(Some(status)),
                    Treatment::Stall => std::future::pending().await,
                    Treatment::LoseBody => loses_body.store(true, SeqCst),
                    Treatment::Expire => {
                        bytes = text.replacen("resourceVersion=", "resourceVersion=1&was=", 1).into()
                    }
                }
            }
            to_server.write_all(&bytes).await?;
            to_server.flush().await?;
        }
        io::Result::Ok(None)
    };
    let responses = async {
        let mut holding = state.holding.subscribe();
        while let Some(bytes) = read(&mut from_server).await? {
            if is_watching.load(SeqCst) {
                holding.wait_for(|holding| !holding).await.unwrap();
                state.expired_watches.fetch_add(usize::from(find(&bytes, "\"code\":410").is_some()), SeqCst);
            }
            if loses_body.load(SeqCst) {
                to_client.write_all(&bytes[..find(&bytes, "\r\n\r\n").unwrap() + 4]).await?;
                std::future::pending::<()>().await;
            }
            to_client.write_all(&bytes).await?;
        }
        io::Result::Ok(None)
    };
    let own_answer = tokio::select! {
        ended = requests => ended?,
        ended = responses => ended?,
        () = state.cut.notified() => None,
    };
    if let Some(status) = own_answer {
        let head = format!("HTTP/1.1 {status} Relay\r\nconnection: close\r\ncontent-length: 0\r\n\r\n");
        to_client.write_all(head.as_bytes()).await?;
        // Closing with unread bytes of the request would reset the connection and lose the answer.
        while read(&mut from_client).await?.is_some() {}
    }
    Ok(())
}

async fn read(stream: &mut (impl AsyncRead + Unpin)) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::with_capacity(64 << 10);
    Ok((stream.read_buf(&mut bytes).await? > 0).then_some(bytes))
}

fn find(bytes: &[u8], text: &str) -> Option<usize> {
    bytes.windows(text.len()).position(|window| window == text.as_bytes())
}
