//! Answers that are no AdmissionReview. The API server takes each as a failed call, and so refuses the write.

use std::fmt::Display;

use bytes::Bytes;
use http_body_util::Full;
use hyper::header::{ALLOW, CONTENT_TYPE, HeaderValue, RETRY_AFTER};
use hyper::{Response, StatusCode};
use strum::{IntoStaticStr, VariantArray};

/// A parser's message can quote any amount of the client's text.
const SHOWN_CHARACTERS: usize = 300;

/// Why something was turned away without a review: the `reason` of `rolegate_bad_requests_total`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Reason {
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
pub struct Refusal {
    pub reason: Reason,
    pub cause: String,
}

impl Refusal {
    pub fn new(reason: Reason, cause: impl Display) -> Self {
        let cause =
            cause.to_string().chars().filter(|next| !next.is_control()).take(SHOWN_CHARACTERS).collect();
        Self { reason, cause }
    }

    pub fn into_response(self) -> Response<Full<Bytes>> {
        let (status, header) = match self.reason {
            Reason::NotFound => (StatusCode::NOT_FOUND, None),
            Reason::Method => (StatusCode::METHOD_NOT_ALLOWED, Some((ALLOW, "POST"))),
            Reason::TooLarge => (StatusCode::PAYLOAD_TOO_LARGE, None),
            Reason::SlowBody => (StatusCode::REQUEST_TIMEOUT, None),
            // The one answer that the API server retries.
            Reason::Overloaded | Reason::TooManyConnections => {
                (StatusCode::TOO_MANY_REQUESTS, Some((RETRY_AFTER, "1")))
            }
            Reason::Malformed | Reason::Handshake => (StatusCode::BAD_REQUEST, None),
        };
        let mut response = respond(status, PLAIN_TEXT, self.cause + "\n");
        response.headers_mut().extend(header.map(|(name, value)| (name, HeaderValue::from_static(value))));
        response
    }
}

pub const PLAIN_TEXT: &str = "text/plain; charset=utf-8";

pub fn respond(
    status: StatusCode,
    content_type: &'static str,
    body: impl Into<Bytes>,
) -> Response<Full<Bytes>> {
    let mut response = Response::new(Full::new(body.into()));
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}
