//! Reads a request's body within the limits on size, time and total memory.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use http_body_util::BodyExt;
use hyper::body::{Body as _, Incoming};

use super::refusal::{Refusal, RefusalReason};

const MIB: usize = 1024 * 1024;
/// An update holds two objects. This is more than twice the size of the largest two that etcd stores.
const MAX_BODY: usize = 8 * MIB;
/// A body above this size counts as large. An update of the largest role of ACP is half as large.
pub(super) const LARGE_BODY: usize = 128 * 1024;
const MAX_IN_FLIGHT: usize = 64 * MIB;
/// Large bodies are refused earlier, so that they cannot crowd out the usual ones.
const MAX_IN_FLIGHT_FOR_LARGE: usize = 48 * MIB;
const BODY_TIMEOUT: Duration = Duration::from_secs(10);

/// Counts the bytes of all bodies in memory.
#[derive(Debug, Default)]
pub(super) struct Allowance(AtomicUsize);

/// A body, which counts against the [`Allowance`] until it is dropped.
pub(super) struct RequestBody<'a> {
    pub bytes: Vec<u8>,
    allowance: &'a Allowance,
}

impl Allowance {
    pub(super) async fn read(&self, incoming: Incoming) -> Result<RequestBody<'_>, Refusal> {
        let too_slow = |_| {
            Refusal::new(
                RefusalReason::SlowBody,
                format_args!("the body took over {BODY_TIMEOUT:?} to arrive"),
            )
        };
        tokio::time::timeout(BODY_TIMEOUT, self.read_frames(incoming)).await.map_err(too_slow)?
    }

    async fn read_frames(&self, mut incoming: Incoming) -> Result<RequestBody<'_>, Refusal> {
        let announced = within_limit(usize::try_from(incoming.size_hint().lower()).unwrap_or(usize::MAX))?;
        // Only bytes that have arrived are counted, so a client cannot use up the allowance by announcing a body.
        let mut body = RequestBody { bytes: Vec::with_capacity(announced.min(LARGE_BODY)), allowance: self };
        while let Some(frame) = incoming.frame().await {
            let frame = frame.map_err(|error| {
                Refusal::new(RefusalReason::Malformed, format_args!("the body ended early: {error}"))
            })?;
            let Some(data) = frame.data_ref() else { continue };
            let size = within_limit(body.bytes.len() + data.len())?;
            let limit =
                if size.max(announced) > LARGE_BODY { MAX_IN_FLIGHT_FOR_LARGE } else { MAX_IN_FLIGHT };
            self.0
                .fetch_update(Relaxed, Relaxed, |held| {
                    Some(held + data.len()).filter(|total| *total <= limit)
                })
                .map_err(|_| {
                    Refusal::new(RefusalReason::Overloaded, "too many bytes are in flight; try again")
                })?;
            body.bytes.extend_from_slice(data);
        }
        Ok(body)
    }
}

fn within_limit(size: usize) -> Result<usize, Refusal> {
    if size > MAX_BODY {
        return Err(Refusal::new(
            RefusalReason::TooLarge,
            format_args!("the body is over the limit of {} MiB", MAX_BODY / MIB),
        ));
    }
    Ok(size)
}

impl Drop for RequestBody<'_> {
    fn drop(&mut self) {
        self.allowance.0.fetch_sub(self.bytes.len(), Relaxed);
    }
}
