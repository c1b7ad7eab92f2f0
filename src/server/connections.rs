//! The TLS listener: its connections, their limits, and how they end.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use futures_util::FutureExt;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto;
use tokio::io::BufReader;
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{Instant, interval_at, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::refusal::RefusalReason;
use super::{Server, listen, routes};

/// The usual limit is 1,024 file descriptors. The rest are for probes and for calls to the API server.
const MAX_CONNECTIONS: usize = 768;
const MAX_HTTP2_STREAMS: u32 = 128;
/// rustls reads only 4 KiB at a time. Without this buffer, a large review would take dozens of system calls.
const SOCKET_BUFFER: usize = 32 * 1024;
/// This limits the head of a request, and each read of its body.
const READ_BUFFER: usize = 96 * 1024;
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
/// The API server closes idle connections after 90 s. If rolegate closed first, a request could be lost.
const IDLE_TIMEOUT: Duration = Duration::from_secs(100);
/// After the listener is closed, open connections get this long to send their last request.
const LAST_REQUEST_TIMEOUT: Duration = Duration::from_secs(1);
/// The API server waits no longer than this for any review.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(30);

pub(super) async fn serve(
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
            server.metrics.count_bad_request(RefusalReason::TooManyConnections);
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
    if timeout(LAST_REQUEST_TIMEOUT, connections.wait()).await.is_err() {
        closing.cancel();
        if timeout(DRAIN_TIMEOUT, connections.wait()).await.is_err() {
            tracing::warn!(
                connections = connections.len(),
                "exiting although some connections have not finished"
            );
        }
    }
    Ok(())
}

async fn serve_connection(server: Arc<Server>, stream: TcpStream, closing: CancellationToken) {
    let stream = BufReader::with_capacity(SOCKET_BUFFER, stream);
    let handshake =
        timeout(HANDSHAKE_TIMEOUT, TlsAcceptor::from(server.parts.identity.server_config()).accept(stream));
    let stream = match closing.run_until_cancelled(handshake).await {
        Some(Ok(Ok(stream))) => stream,
        Some(Ok(Err(error))) => {
            tracing::debug!(%error, "a TLS handshake failed");
            return server.metrics.count_bad_request(RefusalReason::Handshake);
        }
        Some(Err(_)) => return server.metrics.count_bad_request(RefusalReason::Handshake),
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
        // Checking once a period needs no timer for each request. It also ends a request head that never ends.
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
