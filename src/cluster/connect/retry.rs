//! A deadline and a few retries for one request.

use std::error::Error;
use std::time::Duration;

use kube::client::AuthError;
use tokio::time::{sleep, timeout};

use super::explain::{causes, explain};

const DEADLINE: Duration = Duration::from_secs(10);
/// The pause before each retry.
const PAUSES: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(1)];

/// A request that failed. The message already holds the root cause.
#[derive(Debug, thiserror::Error)]
pub enum CallError {
    /// No complete response came in time.
    #[error("the API server did not answer within {DEADLINE:?}")]
    TimedOut,
    /// The connection failed, or the response was an error.
    #[error("{}", explain(.0))]
    Failed(kube::Error),
}

impl CallError {
    /// The HTTP status of the response, if there was one.
    pub fn status_code(&self) -> Option<u16> {
        match self {
            Self::Failed(kube::Error::Api(status)) => Some(status.code),
            _ => None,
        }
    }

    fn is_temporary(&self) -> bool {
        let is_lasting =
            |cause: &(dyn Error + 'static)| cause.is::<rustls::Error>() || cause.is::<AuthError>();
        match self {
            Self::TimedOut => true,
            Self::Failed(kube::Error::Api(status)) => status.code == 429 || status.code >= 500,
            Self::Failed(kube::Error::SerdeError(_) | kube::Error::FromUtf8(_)) => false,
            Self::Failed(other) => !causes(other).any(is_lasting),
        }
    }
}

/// Runs `call`, which must be safe to repeat, with a deadline. After a temporary failure it tries twice more.
pub async fn with_retries<T, F>(mut call: impl FnMut() -> F) -> Result<T, CallError>
where
    F: Future<Output = kube::Result<T>>,
{
    let mut pauses = PAUSES.into_iter();
    loop {
        let error = match timeout(DEADLINE, call()).await {
            Ok(Ok(value)) => return Ok(value),
            Ok(Err(error)) => CallError::Failed(error),
            Err(_) => CallError::TimedOut,
        };
        match pauses.next() {
            Some(pause) if error.is_temporary() => sleep(pause).await,
            _ => return Err(error),
        }
    }
}
