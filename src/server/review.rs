//! One review: decode, judge, ask the cluster if need be, answer.

use std::num::NonZero;

use jiff::Timestamp;
use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout_at};

use super::body::LARGE_BODY;
use super::refusal::{Reason, Refusal};
use super::routes::Webhook;
use super::wire::Review;
use super::{Reply, Server};
use crate::budget::Budget;
use crate::engine::{Answers, Engine, Mutation, Request, Verdict};

/// The work that a review may do on a thread that serves others: a few milliseconds.
const LIGHT_STEPS: u64 = 400_000;

/// Runs long computations off the threads that serve, a few at a time.
pub struct HeavyWork(Semaphore);

impl Default for HeavyWork {
    fn default() -> Self {
        // Half the cores stay free for light reviews. The cap bounds the memory that heavy ones take together.
        Self(Semaphore::new((std::thread::available_parallelism().map_or(1, NonZero::get) / 2).clamp(1, 2)))
    }
}

impl HeavyWork {
    async fn run<T>(&self, deadline: Instant, work: impl FnOnce() -> T) -> Result<T, Refusal> {
        let overloaded =
            |_| Refusal::new(Reason::Overloaded, "too many large reviews are waiting; try again");
        let _turn = timeout_at(deadline, self.0.acquire()).await.map_err(overloaded)?;
        Ok(tokio::task::block_in_place(work))
    }
}

/// A review in progress.
struct Job<'a> {
    server: &'a Server,
    deadline: Instant,
    is_large: bool,
}

impl Server {
    pub(super) async fn review(
        &self,
        webhook: Webhook,
        body: &[u8],
        deadline: Instant,
    ) -> Result<Vec<u8>, Refusal> {
        let started = Instant::now();
        let job = Job { server: self, deadline, is_large: body.len() > LARGE_BODY };
        let review = job
            .run(|| Review::decode(body))
            .await?
            .map_err(|cause| Refusal::new(Reason::Malformed, cause))?;
        let request = review.request();
        let Mutation { patch, labels, verdict } = match (&request, webhook) {
            (None, _) => Mutation::default(),
            (Some(request), Webhook::Mutate) => {
                job.run(|| self.with_engine(|engine| engine.mutate(request))).await?
            }
            (Some(request), Webhook::Validate) => {
                Mutation { verdict: job.validate(&review, request).await?, ..Mutation::default() }
            }
        };
        let reply = match &request {
            Some(request) => Reply::of(&review.uid, request, &verdict),
            None => Reply::allowing(&review.uid),
        };
        super::record::log(webhook, &review, &verdict, &reply);
        let body = reply.with_patch(&patch).and_then(|reply| reply.encode());
        self.metrics.count_review(webhook, &review, &verdict, labels.len(), started.elapsed());
        body.map_err(|cause| Refusal::new(Reason::Malformed, cause))
    }

    pub(super) fn with_engine<T>(&self, work: impl FnOnce(Engine<'_>) -> T) -> T {
        let (config, catalog) = (self.parts.config.current(), self.parts.store.catalog());
        work(Engine { config: &config, catalog: &catalog, now: Timestamp::now() })
    }
}

impl Job<'_> {
    async fn run<T>(&self, work: impl FnOnce() -> T) -> Result<T, Refusal> {
        if self.is_large { self.server.heavy_work.run(self.deadline, work).await } else { Ok(work()) }
    }

    async fn validate(&self, review: &Review<'_>, request: &Request<'_>) -> Result<Verdict, Refusal> {
        let mut answers = Answers::default();
        loop {
            let verdict = self.judge(request, &answers).await?;
            let Some(live) = self.server.parts.live.as_ref().filter(|_| !verdict.questions.is_empty()) else {
                return Ok(verdict);
            };
            let asking =
                async { anyhow::Ok(live.ask(&verdict.questions, &review.subject()?, &mut answers).await?) };
            // Boxed, or every review would carry the state of the few that ask.
            let cause = match timeout_at(self.deadline, Box::pin(asking)).await {
                Ok(Ok(())) => None,
                Ok(Err(error)) => Some(error.to_string()),
                Err(_) => Some("no answer in time".to_owned()),
            };
            self.server.metrics.count_live_check(cause.is_none());
            if let Some(cause) = cause {
                tracing::warn!(uid = %review.uid, cause, "cannot confirm a verdict with the API server");
                return Ok(verdict);
            }
        }
    }

    /// A small body can still be a lot of work, and that shows only by trying.
    async fn judge(&self, request: &Request<'_>, answers: &Answers) -> Result<Verdict, Refusal> {
        let within = |steps| {
            let budget = Budget::of(steps);
            (
                self.server.with_engine(|engine| engine.validate_within(request, answers, &budget)),
                budget.is_exhausted(),
            )
        };
        if !self.is_large
            && let (verdict, false) = within(LIGHT_STEPS)
        {
            return Ok(verdict);
        }
        self.server.heavy_work.run(self.deadline, || within(Budget::REVIEW).0).await
    }
}
