//! `/healthz`, `/readyz` and `/metrics`, over plain HTTP.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http_body_util::Full;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::AbortHandle;

use super::refusal::{PLAIN_TEXT, respond};
use super::{Server, listen};

const MAX_CONNECTIONS: usize = 64;
/// A connection carries one request, and is closed after this time at the latest.
const CONNECTION_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) async fn serve(server: Arc<Server>, listener: std::net::TcpListener) -> std::io::Result<()> {
    let listener = TcpListener::from_std(listener)?;
    let mut open: Vec<AbortHandle> = Vec::new();
    loop {
        let stream = listen::accept(&listener).await;
        open.retain(|connection| !connection.is_finished());
        // The oldest connection is closed, so that idle connections cannot keep the kubelet out.
        if open.len() >= MAX_CONNECTIONS {
            open.remove(0).abort();
        }
        open.push(tokio::spawn(serve_connection(Arc::clone(&server), stream)).abort_handle());
        tokio::task::yield_now().await;
    }
}

async fn serve_connection(server: Arc<Server>, stream: TcpStream) {
    let service = service_fn(|request| std::future::ready(Ok::<_, Infallible>(answer(&server, &request))));
    let connection = http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(stream), service);
    let _ = tokio::time::timeout(CONNECTION_TIMEOUT, connection).await;
}

fn answer(server: &Server, request: &Request<Incoming>) -> Response<Full<Bytes>> {
    if ![Method::GET, Method::HEAD].contains(request.method()) {
        return respond(StatusCode::METHOD_NOT_ALLOWED, PLAIN_TEXT, "use GET\n");
    }
    match request.uri().path() {
        "/healthz" => respond(StatusCode::OK, PLAIN_TEXT, "ok\n"),
        "/readyz" => match unready_reasons(server) {
            reasons if reasons.is_empty() => respond(StatusCode::OK, PLAIN_TEXT, "ok\n"),
            reasons => respond(StatusCode::SERVICE_UNAVAILABLE, PLAIN_TEXT, reasons.join("\n") + "\n"),
        },
        "/metrics" => match server.metrics.render(&server.parts) {
            Ok(text) => respond(StatusCode::OK, prometheus::TEXT_FORMAT, text),
            Err(error) => respond(StatusCode::INTERNAL_SERVER_ERROR, PLAIN_TEXT, format!("{error}\n")),
        },
        _ => respond(
            StatusCode::NOT_FOUND,
            PLAIN_TEXT,
            "there is no such path; use /healthz, /readyz or /metrics\n",
        ),
    }
}

fn unready_reasons(server: &Server) -> Vec<String> {
    let mut reasons = server.parts.store.unready_reasons();
    reasons.extend(
        (!server.parts.identity.is_ready())
            .then(|| "waiting for a certificate that the API server trusts".into()),
    );
    reasons.extend(server.draining.is_cancelled().then(|| "shutting down".into()));
    reasons
}
