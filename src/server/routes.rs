//! Routes an HTTP request on the webhook port, and builds its response.

use std::time::Duration;

use bytes::Bytes;
use http_body_util::Full;
use hyper::body::Incoming;
use hyper::header::{CONNECTION, HeaderValue};
use hyper::{Method, Request, Response, StatusCode, Version};
use strum::{IntoStaticStr, VariantArray};
use tokio::time::Instant;

use super::refusal::{Refusal, RefusalReason, respond};
use super::{Server, review};

/// The API server's default. It is used if the caller names no timeout.
const USUAL_TIMEOUT: Duration = Duration::from_secs(10);
/// The longest timeout that a webhook configuration can set.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(30);
/// The API server rounds the time left up to whole seconds, and the answer still has to travel.
const TIMEOUT_MARGIN: Duration = Duration::from_millis(1250);

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Webhook {
    Mutate,
    Validate,
}

pub(super) async fn answer(server: &Server, request: Request<Incoming>) -> Response<Full<Bytes>> {
    let is_http1 = request.version() < Version::HTTP_2;
    let mut response = match route(server, request).await {
        Ok(reply) => respond(StatusCode::OK, "application/json", reply),
        Err(refusal) => {
            server.metrics.count_bad_request(refusal.reason);
            tracing::warn!(reason = <&str>::from(refusal.reason), cause = refusal.cause, "refused a request");
            refusal.into_response()
        }
    };
    // Being unready does not move the API server's open connections to another replica. This header does,
    // and it closes each connection at a moment when no request is in flight on it.
    if is_http1 && server.draining.is_cancelled() {
        response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
    }
    response
}

async fn route(server: &Server, request: Request<Incoming>) -> Result<Vec<u8>, Refusal> {
    let webhook = match request.uri().path() {
        "/mutate" => Webhook::Mutate,
        "/validate" => Webhook::Validate,
        _ => {
            return Err(Refusal::new(
                RefusalReason::NotFound,
                "there is no such path; use /mutate or /validate",
            ));
        }
    };
    if request.method() != Method::POST {
        return Err(Refusal::new(RefusalReason::Method, "send an AdmissionReview with the method POST"));
    }
    let deadline = Instant::now() + time_to_answer(request.uri().query());
    let body = server.bodies.read(request.into_body()).await?;
    review::handle(server, webhook, &body.bytes, deadline).await
}

/// How long a review may take. An answer within this time shows the user a reason instead of a timeout.
fn time_to_answer(query: Option<&str>) -> Duration {
    let given =
        query.into_iter().flat_map(|query| query.split('&')).find_map(|pair| pair.strip_prefix("timeout="));
    let timeout = given.and_then(|text| humantime::parse_duration(text).ok()).unwrap_or(USUAL_TIMEOUT);
    let timeout = timeout.min(LONGEST_TIMEOUT);
    timeout.saturating_sub(TIMEOUT_MARGIN).max(timeout / 2)
}
