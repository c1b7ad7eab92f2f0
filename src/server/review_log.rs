//! Writes the log line of a review.

use itertools::Itertools;
use tracing::Level;

use super::Reply;
use super::routes::Webhook;
use super::wire::Review;
use crate::engine::Verdict;

/// The API server sends no longer name, but any other client of the port could.
const LOGGED_BYTES: usize = 320;
/// Thousands of objects can depend on one write, so only the first are named.
const LOGGED_DEPENDENTS: usize = 20;

/// Logs a denial, a warning or the use of an exemption. Any other review is logged at the debug level.
pub(super) fn write(webhook: Webhook, review: &Review<'_>, verdict: &Verdict, reply: &Reply<'_>) {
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
                dependents = joined(dependents(verdict)),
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

/// The other objects that the write introduces faults in, each as `Kind/id`.
fn dependents(verdict: &Verdict) -> impl Iterator<Item = String> {
    let objects = verdict.findings.iter().filter_map(|finding| finding.dependent.as_ref()).unique();
    objects.take(LOGGED_DEPENDENTS).map(|object| format!("{}/{}", object.kind, object.id))
}

fn joined(mut parts: impl Iterator<Item: std::fmt::Display>) -> Option<String> {
    Some(parts.join(" | ")).filter(|text| !text.is_empty())
}
