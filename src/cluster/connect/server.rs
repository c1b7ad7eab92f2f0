//! Asking the server what it is, and what time it has.

use std::time::Duration;

use http::header::DATE;
use http::{Request, Uri};
use http_body_util::BodyExt;
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use kube::Client;
use kube::client::Body;

use super::{ConnectError, Connection};
use crate::cluster::call::{CallError, with_retries};

const RETRY_INTERVAL: Duration = Duration::from_secs(1);

impl Connection {
    /// Confirms that `client` reaches an API server. Without this check, a wrong path in the server's URL
    /// answers every list with 404, which looks like a cluster that has no CRDs.
    pub async fn confirm(&self, client: &Client) -> Result<(), ConnectError> {
        let server = self.to_string();
        let answer = match with_retries(|| client.apiserver_version()).await {
            Ok(version) if !version.git_version.is_empty() => return Ok(()),
            // A refusal that names exactly this path also proves that the URL is right.
            Err(CallError::Failed(kube::Error::Api(status)))
                if status.code == 403 && status.message.contains(r#"cannot get path "/version""#) =>
            {
                return Ok(());
            }
            Ok(_) | Err(CallError::Failed(kube::Error::SerdeError(_) | kube::Error::FromUtf8(_))) => {
                "its answer to GET /version is not a Kubernetes version".into()
            }
            Err(error) if matches!(error.status_code(), Some(400 | 403..=406)) => {
                format!("GET /version failed: {error}")
            }
            Err(error) => return Err(ConnectError::Unreachable { server, cause: error.to_string() }),
        };
        Err(ConnectError::NotAnApiServer { server, answer })
    }

    /// [`Self::confirm`] for a long-running process: it waits for as long as the server cannot be reached, and
    /// logs each new cause. It fails only if something that is not an API server answers.
    pub async fn wait_for_server(&self, client: &Client) -> Result<(), ConnectError> {
        let mut last_cause = None;
        loop {
            match self.confirm(client).await {
                Err(ConnectError::Unreachable { server, cause }) => {
                    if last_cause.as_ref() != Some(&cause) {
                        tracing::warn!(server, cause, "cannot reach the API server; retrying");
                    }
                    last_cause = Some(cause);
                }
                outcome => {
                    return outcome
                        .inspect(|()| tracing::info!(server = %self, "connected to the API server"));
                }
            }
            tokio::time::sleep(RETRY_INTERVAL).await;
        }
    }
}

/// Returns the time on the API server's clock, rounded down to a second, or `None` if it sends no `Date`.
pub async fn server_time(client: &Client) -> kube::Result<Option<Timestamp>> {
    let mut request = Request::new(Body::empty());
    *request.uri_mut() = Uri::from_static("/version");
    let (head, body) = client.send(request).await?.into_parts();
    // The connection can be used again only after the body has been read.
    body.collect().await?;
    Ok(head.headers.get(DATE).and_then(|date| DateTimeParser::new().parse_timestamp(date).ok()))
}
