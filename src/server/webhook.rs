//! The TLS listener: connections, their limits, and how they end.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use futures_util::FutureExt;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto;
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{Instant, interval_at, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::refusal::Reason;
use super::{Server, listen, routes};

/// Below the usual limit of 1,024 file descriptors, which leaves some for the probes and the watches.
const MAX_CONNECTIONS: usize = 768;
const MAX_HTTP2_STREAMS: u32 = 128;
/// Bounds a request's head, and each read of its body.
const READ_BUFFER: usize = 96 * 1024;
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
/// Above the API server's 90 s, so that it is the one to close: a request that meets our close is lost.
const IDLE_TIMEOUT: Duration = Duration::from_secs(100);
/// After the last accept, the time that an open connection gets to bring its last request.
const LAST_CALL: Duration = Duration::from_secs(1);
/// The API server waits no longer than this for any review.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(30);

pub async fn serve(
    server: &Arc<Server>,
    listener: std::net::TcpListener,
    stop: impl Future,
) -> std::io::Result<()> {
    let listener = TcpListener::from_std(listener)?;
    let (connections, closing) = (TaskTracker::new(), CancellationToken::new());
    let admit = |stream| {
        if connections.len() < MAX_CONNECTIONS {
            connections.spawn(serve_connection(Arc::clone(server), stream, closing.child_token()));
        } else {
            server.metrics.count_bad_request(Reason::TooManyConnections);
        }
    };
    let mut stop = pin!(stop);
    loop {
        tokio::select! {
            stream = listen::accept(&listener) => admit(stream),
            _ = &mut stop => break,
        }
    }
    // Closing the listener would reset the connections that the kernel has already accepted.
    std::iter::from_fn(|| listen::accept(&listener).now_or_never()).take(MAX_CONNECTIONS).for_each(admit);
    drop(listener);
    connections.close();
    if timeout(LAST_CALL, connections.wait()).await.is_err() {
        closing.cancel();
        if timeout(DRAIN_TIMEOUT, connections.wait()).await.is_err() {
            tracing::warn!(connections = connections.len(), "leaving connections that did not finish");
        }
    }
    Ok(())
}

async fn serve_connection(server: Arc<Server>, stream: TcpStream, closing: CancellationToken) {
    let handshake =
        timeout(HANDSHAKE_TIMEOUT, TlsAcceptor::from(server.parts.identity.server_config()).accept(stream));
    let stream = match closing.run_until_cancelled(handshake).await {
        Some(Ok(Ok(stream))) => stream,
        Some(Ok(Err(error))) => {
            tracing::debug!(%error, "a TLS handshake failed");
            return server.metrics.count_bad_request(Reason::Handshake);
        }
        Some(Err(_)) => return server.metrics.count_bad_request(Reason::Handshake),
        None => return,
    };
    let was_used = Arc::new(AtomicBool::new(false));
    let service = service_fn(|request| {
        was_used.store(true, Relaxed);
        let server = Arc::clone(&server);
        async move { Ok::<_, Infallible>(routes::answer(&server, request).await) }
    });
    let mut builder = auto::Builder::new(TokioExecutor::new());
    builder.http1().max_buf_size(READ_BUFFER).http2().max_concurrent_streams(MAX_HTTP2_STREAMS);
    let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), service));
    let idle = async {
        // One look per period costs a request nothing, and covers a head that never ends too.
        let mut periods = interval_at(Instant::now() + IDLE_TIMEOUT, IDLE_TIMEOUT);
        while periods.tick().map(|_| was_used.swap(false, Relaxed)).await {}
    };
    tokio::select! {
        biased;
        _ = &mut connection => {}
        () = idle => {}
        () = closing.cancelled() => {
            connection.as_mut().graceful_shutdown();
            let _ = connection.await;
        }
    }
}
