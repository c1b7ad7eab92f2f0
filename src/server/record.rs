//! A review's line in the log.

use tracing::Level;

use super::Reply;
use super::routes::Webhook;
use super::wire::Review;
use crate::engine::Verdict;

/// No name that the API server sends is longer. Whoever else reaches the port can send any.
const LOGGED_BYTES: usize = 320;

/// Logs a denial, a warning or a use of an exemption, and at debug level a plain allow.
pub fn log(webhook: Webhook, review: &Review<'_>, verdict: &Verdict, reply: &Reply<'_>) {
    let object = review.request().map(|request| request.change.metadata());
    macro_rules! line {
        ($level:expr, $message:literal) => {
            tracing::event!(
                $level,
                webhook = <&str>::from(webhook),
                operation = <&str>::from(review.operation),
                kind = review.kind.map(|kind| kind.name()),
                namespace = object.map(|object| cut(&object.namespace)).filter(|it| !it.is_empty()),
                name = object.map(|object| cut(&object.name)),
                user = cut(&review.user.name),
                uid = review.uid.as_str(),
                dry_run = review.dry_run,
                denied = reply.annotation("denied"),
                warned = reply.annotation("warned"),
                exempted = reply.annotation("exempted"),
                reasons = joined(verdict.exempted.iter().map(|(_, reason)| reason.as_str())),
                findings = joined(reply.lines()),
                $message
            )
        };
    }
    if !verdict.is_allowed() {
        line!(Level::WARN, "denied");
    } else if !verdict.findings.is_empty() {
        line!(Level::INFO, "allowed with warnings");
    } else if !verdict.exempted.is_empty() {
        line!(Level::INFO, "allowed by exemption");
    } else {
        line!(Level::DEBUG, "allowed");
    }
}

fn cut(text: &str) -> &str {
    text.get(..text.floor_char_boundary(LOGGED_BYTES)).unwrap_or_default()
}

fn joined<'a>(parts: impl Iterator<Item = &'a str>) -> Option<String> {
    Some(Vec::from_iter(parts).join(" | ")).filter(|text| !text.is_empty())
}
