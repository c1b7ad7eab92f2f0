//! Answers that are not an AdmissionReview. The API server takes each of them as a failed call.

use std::fmt::Display;

use bytes::Bytes;
use http_body_util::Full;
use hyper::header::{ALLOW, CONTENT_TYPE, HeaderValue, RETRY_AFTER};
use hyper::{Response, StatusCode};
use strum::{IntoStaticStr, VariantArray};

/// A parser's message can quote any amount of the client's text.
const SHOWN_CHARACTERS: usize = 300;

/// Why a request was refused without a review. This is the `reason` of `rolegate_bad_requests_total`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum RefusalReason {
    TooManyConnections,
    Handshake,
    NotFound,
    Method,
    TooLarge,
    SlowBody,
    Overloaded,
    Malformed,
}

#[derive(Debug)]
pub(super) struct Refusal {
    pub reason: RefusalReason,
    pub cause: String,
}

impl Refusal {
    pub(super) fn new(reason: RefusalReason, cause: impl Display) -> Self {
        let cause =
            cause.to_string().chars().filter(|next| !next.is_control()).take(SHOWN_CHARACTERS).collect();
        Self { reason, cause }
    }

    pub(super) fn into_response(self) -> Response<Full<Bytes>> {
        let (status, header) = match self.reason {
            RefusalReason::NotFound => (StatusCode::NOT_FOUND, None),
            RefusalReason::Method => (StatusCode::METHOD_NOT_ALLOWED, Some((ALLOW, "POST"))),
            RefusalReason::TooLarge => (StatusCode::PAYLOAD_TOO_LARGE, None),
            RefusalReason::SlowBody => (StatusCode::REQUEST_TIMEOUT, None),
            // The API server retries a call only if the answer has this header.
            RefusalReason::Overloaded | RefusalReason::TooManyConnections => {
                (StatusCode::TOO_MANY_REQUESTS, Some((RETRY_AFTER, "1")))
            }
            RefusalReason::Malformed | RefusalReason::Handshake => (StatusCode::BAD_REQUEST, None),
        };
        let mut response = respond(status, PLAIN_TEXT, self.cause + "\n");
        response.headers_mut().extend(header.map(|(name, value)| (name, HeaderValue::from_static(value))));
        response
    }
}

pub(super) const PLAIN_TEXT: &str = "text/plain; charset=utf-8";

pub(super) fn respond(
    status: StatusCode,
    content_type: &'static str,
    body: impl Into<Bytes>,
) -> Response<Full<Bytes>> {
    let mut response = Response::new(Full::new(body.into()));
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}
