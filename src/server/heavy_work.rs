//! Runs long computations a few at a time, and away from the threads that serve light reviews.

use std::num::NonZero;

use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout_at};

use super::refusal::{Refusal, RefusalReason};

/// This limits the memory that heavy reviews use together.
const MOST_AT_ONCE: usize = 2;

/// The queue of heavy work.
pub(super) struct HeavyWork(Semaphore);

impl Default for HeavyWork {
    fn default() -> Self {
        // Half of the cores stay free for light reviews.
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Self(Semaphore::new((cores / 2).clamp(1, MOST_AT_ONCE)))
    }
}

impl HeavyWork {
    /// Runs `work` when its turn comes, or refuses if that is not before `deadline`.
    pub(super) async fn run<T>(&self, deadline: Instant, work: impl FnOnce() -> T) -> Result<T, Refusal> {
        let overloaded =
            |_| Refusal::new(RefusalReason::Overloaded, "too many large reviews are waiting; try again");
        let _turn = timeout_at(deadline, self.0.acquire()).await.map_err(overloaded)?;
        Ok(tokio::task::block_in_place(work))
    }
}
