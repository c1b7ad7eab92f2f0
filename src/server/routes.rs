//! From an HTTP request on the webhook port to its response.

use std::time::Duration;

use bytes::Bytes;
use http_body_util::Full;
use hyper::body::Incoming;
use hyper::header::{CONNECTION, HeaderValue};
use hyper::{Method, Request, Response, StatusCode, Version};
use strum::{IntoStaticStr, VariantArray};
use tokio::time::Instant;

use super::Server;
use super::refusal::{Reason, Refusal, respond};

/// The API server's default and its maximum, for a caller that names no timeout or a longer one.
const USUAL_TIMEOUT: Duration = Duration::from_secs(10);
const LONGEST_TIMEOUT: Duration = Duration::from_secs(30);
/// The API server rounds the time left up to whole seconds, and the answer still has to travel.
const TIMEOUT_MARGIN: Duration = Duration::from_millis(1250);

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Webhook {
    Mutate,
    Validate,
}

pub async fn answer(server: &Server, request: Request<Incoming>) -> Response<Full<Bytes>> {
    let is_http1 = request.version() < Version::HTTP_2;
    let mut response = match route(server, request).await {
        Ok(reply) => respond(StatusCode::OK, "application/json", reply),
        Err(refusal) => {
            server.metrics.count_bad_request(refusal.reason);
            tracing::warn!(reason = <&str>::from(refusal.reason), cause = refusal.cause, "refused a request");
            refusal.into_response()
        }
    };
    // Going unready moves no pooled connection. This does, one answer at a time, with nothing in flight.
    if is_http1 && server.draining.is_cancelled() {
        response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
    }
    response
}

async fn route(server: &Server, request: Request<Incoming>) -> Result<Vec<u8>, Refusal> {
    let webhook = match request.uri().path() {
        "/mutate" => Webhook::Mutate,
        "/validate" => Webhook::Validate,
        _ => return Err(Refusal::new(Reason::NotFound, "no such path; there are /mutate and /validate")),
    };
    if request.method() != Method::POST {
        return Err(Refusal::new(Reason::Method, "POST an AdmissionReview"));
    }
    let deadline = Instant::now() + time_to_answer(request.uri().query());
    let body = server.bodies.read(request.into_body()).await?;
    server.review(webhook, &body.bytes, deadline).await
}

/// How long we may take and still be heard, so that the user reads our reason and not a timeout.
fn time_to_answer(query: Option<&str>) -> Duration {
    let given =
        query.into_iter().flat_map(|query| query.split('&')).find_map(|pair| pair.strip_prefix("timeout="));
    let timeout = given.and_then(|text| humantime::parse_duration(text).ok()).unwrap_or(USUAL_TIMEOUT);
    let timeout = timeout.min(LONGEST_TIMEOUT);
    timeout.saturating_sub(TIMEOUT_MARGIN).max(timeout / 2)
}
