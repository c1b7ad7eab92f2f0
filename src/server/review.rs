//! One review: decode it, judge it, ask the API server if that is needed, and answer.

use tokio::time::{Instant, timeout_at};
use tracing::Instrument;

use super::body::LARGE_BODY;
use super::refusal::{Refusal, RefusalReason};
use super::routes::Webhook;
use super::wire::Review;
use super::{Reply, Server, review_log};
use crate::budget::Budget;
use crate::cluster::{Inquiry, Live};
use crate::engine::{Mutation, Request, Verdict};
use crate::rules::LiveQuery;

/// The work that a review may do on a thread that also serves others. It takes a few milliseconds.
const LIGHT_STEPS: u64 = 400_000;

/// Answers the AdmissionReview in `body`.
pub(super) async fn handle(
    server: &Server,
    webhook: Webhook,
    body: &[u8],
    deadline: Instant,
) -> Result<Vec<u8>, Refusal> {
    let started = Instant::now();
    let job = Job { server, deadline, is_large: body.len() > LARGE_BODY };
    let review = job.run(|| Review::decode(body)).await?.map_err(malformed)?;
    let request = review.request();

    // At the usual log level this span is disabled and costs nothing.
    let span = tracing::debug_span!("review", uid = review.uid.as_str());
    let Mutation { patch, labels, verdict } = match (&request, webhook) {
        (None, _) => Mutation::default(),
        (Some(request), Webhook::Mutate) => {
            job.run(|| server.with_engine(|engine| engine.mutate(request))).await?
        }
        (Some(request), Webhook::Validate) => Mutation {
            verdict: job.validate(&review, request).instrument(span).await?,
            ..Mutation::default()
        },
    };

    let reply = match &request {
        Some(request) => Reply::of(&review.uid, request, &verdict),
        None => Reply::allowing(&review.uid),
    };
    review_log::write(webhook, &review, &verdict, &reply);
    let body = reply.with_patch(&patch).and_then(|reply| reply.encode()).map_err(malformed)?;
    server.metrics.count_review(webhook, &review, &verdict, labels.len(), started.elapsed());
    Ok(body)
}

fn malformed(cause: impl std::fmt::Display) -> Refusal {
    Refusal::new(RefusalReason::Malformed, cause)
}

/// A review in progress.
struct Job<'a> {
    server: &'a Server,
    deadline: Instant,
    is_large: bool,
}

impl Job<'_> {
    /// Runs `work`, whose cost depends only on the size of the body.
    async fn run<T>(&self, work: impl FnOnce() -> T) -> Result<T, Refusal> {
        if self.is_large { self.server.heavy_work.run(self.deadline, work).await } else { Ok(work()) }
    }

    /// Judges the request again with each round of answers, until the verdict needs no more of them.
    async fn validate(&self, review: &Review<'_>, request: &Request<'_>) -> Result<Verdict, Refusal> {
        let mut inquiry = Inquiry::default();
        loop {
            let verdict = self.judge(request, &inquiry).await?;
            let Some(live) = self.server.parts.live.as_ref().filter(|_| !verdict.questions.is_empty()) else {
                return Ok(verdict);
            };
            // Few reviews get here. Without the box, every review would carry the state of this future.
            let outcome = Box::pin(self.ask(live, &verdict.questions, review, &mut inquiry)).await;
            self.server.metrics.count_live_check(outcome.is_ok());
            if let Err(cause) = outcome {
                let (uid, cause) = (review.uid.as_str(), cause.to_string());
                tracing::warn!(uid, cause, "cannot confirm a verdict with the API server");
                return Ok(verdict);
            }
        }
    }

    async fn ask<'a>(
        &self,
        live: &'a Live,
        queries: &[LiveQuery],
        review: &Review<'_>,
        inquiry: &mut Inquiry<'a>,
    ) -> anyhow::Result<()> {
        tracing::debug!(queries = queries.len(), "asking the API server");
        let outcome = timeout_at(self.deadline, live.ask(queries, &review.subject()?, inquiry)).await;
        Ok(outcome
            .map_err(|_| anyhow::anyhow!("the API server did not answer before the review's deadline"))??)
    }

    /// A small body can still be a lot of work. The only way to find out is to try with a small budget first.
    async fn judge(&self, request: &Request<'_>, inquiry: &Inquiry<'_>) -> Result<Verdict, Refusal> {
        let within = |steps| {
            let budget = Budget::of(steps);
            let verdict =
                self.server.with_engine(|engine| engine.validate_within(request, &inquiry.answers, &budget));
            (verdict, budget.is_exhausted())
        };
        // Putting the objects that were read into the catalog is work that no budget counts.
        if !self.is_large
            && !inquiry.is_large()
            && let (verdict, false) = within(LIGHT_STEPS)
        {
            return Ok(verdict);
        }
        self.server.heavy_work.run(self.deadline, || within(Budget::REVIEW).0).await
    }
}
