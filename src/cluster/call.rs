//! Deadlines and retries for calls to the API server. kube's client has no deadline of its own.

use std::time::Duration;

use tokio::time::{sleep, timeout};

/// How long a call waits for the API server, unless it is the first attempt.
pub(crate) const PATIENCE: Duration = Duration::from_secs(10);
/// The first attempt gives up early, so that a review whose connection has died still has time for another.
const FIRST_PATIENCE: Duration = Duration::from_secs(3);
/// The pause before each further attempt. A busy API server asks its clients to wait for one second.
const PAUSES: [Duration; 2] = [Duration::from_millis(100), Duration::from_secs(1)];

/// Why a call to the API server gave no result.
#[derive(Debug, thiserror::Error)]
pub enum CallError {
    /// The request failed or was refused.
    #[error("{}", super::connect::explain(.0))]
    Failed(kube::Error),
    /// The answer began, but did not end.
    #[error("the connection broke in the middle of the answer ({})", .0.kind())]
    Broken(std::io::Error),
    /// The deadline passed.
    #[error("the API server did not answer within {0:?}")]
    TimedOut(Duration),
    /// The answer is not what an API server sends.
    #[error("{0}")]
    Unexpected(String),
    /// The API server has confirmed that it does not serve the kind.
    #[error("the CRD is not installed")]
    NotInstalled,
}

impl From<kube::Error> for CallError {
    fn from(error: kube::Error) -> Self {
        Self::Failed(error)
    }
}

impl From<std::io::Error> for CallError {
    fn from(error: std::io::Error) -> Self {
        Self::Broken(error)
    }
}

impl From<kube::core::request::Error> for CallError {
    fn from(error: kube::core::request::Error) -> Self {
        Self::Failed(kube::Error::BuildRequest(error))
    }
}

impl CallError {
    pub(super) fn unreadable(cause: impl std::fmt::Display) -> Self {
        Self::Unexpected(format!("the answer is not one that a Kubernetes API server sends: {cause}"))
    }

    /// The HTTP status, if the call was answered with an error.
    pub(super) fn status_code(&self) -> Option<u16> {
        match self {
            Self::Failed(kube::Error::Api(status)) => Some(status.code),
            _ => None,
        }
    }

    fn is_worth_retrying(&self) -> bool {
        matches!(self, Self::Failed(_) | Self::Broken(_) | Self::TimedOut(_))
            && self.status_code().is_none_or(|code| code == 429 || code >= 500)
    }
}

/// Waits for `step`, but no longer than `patience`.
pub(crate) async fn within<T, E: Into<CallError>>(
    patience: Duration,
    step: impl Future<Output = Result<T, E>>,
) -> Result<T, CallError> {
    timeout(patience, step).await.map_err(|_| CallError::TimedOut(patience))?.map_err(Into::into)
}

/// Makes a call that is safe to repeat, with a deadline. After a temporary failure it tries twice more.
pub(crate) async fn with_retries<T, F: Future<Output = kube::Result<T>>>(
    call: impl Fn() -> F,
) -> Result<T, CallError> {
    retried(|patience| within(patience, call())).await
}

/// Makes up to three attempts at a call that is safe to repeat. Each is told how long it may wait.
pub(crate) async fn retried<T, F: Future<Output = Result<T, CallError>>>(
    attempt: impl Fn(Duration) -> F,
) -> Result<T, CallError> {
    let mut patience = FIRST_PATIENCE;
    for pause in PAUSES {
        match attempt(patience).await {
            Err(error) if error.is_worth_retrying() => {
                tracing::debug!(cause = error.to_string(), "a call to the API server failed; retrying");
            }
            outcome => return outcome,
        }
        sleep(pause).await;
        patience = PATIENCE;
    }
    attempt(patience).await
}
