//! Starts the background work, and reports when any of it ends.
//!
//! All of it is meant to run for ever. A replica that has lost a part, such as its watches, would stay ready
//! and give wrong answers, so the process exits and Kubernetes starts it again.

use std::io;
use std::mem::ManuallyDrop;

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

/// Knows of every background thread and task.
pub(crate) struct Supervisor {
    sender: UnboundedSender<anyhow::Error>,
    ended: UnboundedReceiver<anyhow::Error>,
}

/// Reports the end of some work when it is dropped, which happens after a return and after a panic.
struct EndSignal {
    name: &'static str,
    cause: Option<anyhow::Error>,
    sender: UnboundedSender<anyhow::Error>,
}

impl EndSignal {
    fn send(mut self, outcome: anyhow::Result<()>) {
        self.cause = outcome.err();
    }
}

impl Drop for EndSignal {
    fn drop(&mut self) {
        let cause = self.cause.take().unwrap_or_else(|| anyhow::anyhow!("it returned or panicked"));
        // Nobody listens once the server has stopped.
        let _ = self.sender.send(cause.context(format!("the background task {:?} has ended", self.name)));
    }
}

impl Default for Supervisor {
    fn default() -> Self {
        let (sender, ended) = unbounded_channel();
        Self { sender, ended }
    }
}

impl Supervisor {
    /// Runs `work` on the runtime that serves reviews.
    pub(crate) fn spawn_task(
        &self,
        name: &'static str,
        work: impl Future<Output = anyhow::Result<()>> + Send + 'static,
    ) {
        let signal = self.signal(name);
        tokio::spawn(async move { signal.send(work.await) });
    }

    /// Runs `work` on a thread of its own.
    pub(crate) fn spawn_thread(
        &self,
        name: &'static str,
        work: impl FnOnce() -> anyhow::Result<()> + Send + 'static,
    ) -> io::Result<()> {
        let signal = self.signal(name);
        std::thread::Builder::new().name(name.into()).spawn(move || signal.send(work())).map(drop)
    }

    /// Runs `work` on a thread and a runtime of its own, so that it and the reviews cannot delay each other.
    pub(crate) fn spawn_runtime(
        &self,
        name: &'static str,
        work: impl AsyncFnOnce() -> anyhow::Result<()> + Send + 'static,
    ) -> io::Result<()> {
        self.spawn_thread(name, || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            // Dropping the runtime would wait for a stuck DNS lookup, and so delay the report. The process exits anyway.
            ManuallyDrop::new(runtime).block_on(work())
        })
    }

    fn signal(&self, name: &'static str) -> EndSignal {
        EndSignal { name, cause: None, sender: self.sender.clone() }
    }

    /// Waits until some background work has ended, and says which and why.
    pub(super) async fn failure(mut self) -> Option<anyhow::Error> {
        self.ended.recv().await
    }
}
