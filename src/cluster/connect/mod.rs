//! Reaching the cluster that kubectl would reach.
//!
//! kube parses the kubeconfig and builds the client. This module covers the cases in which kube and kubectl
//! differ, confirms that the server is an API server, and explains failures. It never prints a credential.

mod credentials;
mod error;
mod explain;
mod groups;
mod kubeconfig;
mod proxy;
mod server;

use std::fmt;
use std::path::Path;
use std::time::Duration;

use http::Uri;
use kube::client::ClientBuilder;
use kube::{Client, Config};
use tower::util::MapRequestLayer;

use self::credentials::TokenFile;
pub use self::error::ConnectError;
pub use self::explain::explain;
pub use self::groups::{GroupsError, openshift_groups};
pub use self::server::server_time;
use crate::text::Quoted;

/// The time allowed for TCP, a proxy's tunnel and the TLS handshake together.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// Where one cluster is and how to log in to it. Its `Display` names the server, and holds no credentials.
#[derive(Clone)]
pub struct Connection {
    config: Config,
    token_file: Option<TokenFile>,
    /// The kubeconfig context, or `None` for the pod's own service account.
    context: Option<String>,
}

impl Connection {
    /// Chooses the cluster in kubectl's order: the file `kubeconfig`, the files in `KUBECONFIG`,
    /// `~/.kube/config`, and then the pod's service account. It reads files, but sends no request.
    pub fn find(kubeconfig: Option<&Path>, context: Option<&str>) -> Result<Self, ConnectError> {
        let (mut config, context) = match (kubeconfig::read(kubeconfig)?, context) {
            (Some(merged), _) => {
                let (config, context) = kubeconfig::select(merged, context)?;
                (config, Some(context))
            }
            (None, Some(context)) => return Err(ConnectError::UnknownContext(context.into())),
            (None, None) => (Config::incluster().map_err(ConnectError::outside_a_pod)?, None),
        };
        // kube's own retries can last for many minutes without reporting an error.
        config.default_retry = false;
        config.connect_timeout = Some(CONNECT_TIMEOUT);
        let token_file = if context.is_some() { credentials::prepare(&mut config)? } else { None };
        Ok(Self { config, token_file, context })
    }

    /// Makes a client with its own pool of connections, which runs on the current Tokio runtime.
    ///
    /// The client does not retry, and has no deadline for a response: see `cluster::call`. It has not yet
    /// talked to the server: see [`Self::confirm`] and [`Self::wait_for_server`].
    pub async fn client(&self) -> Result<Client, ConnectError> {
        let Self { config, token_file, .. } = self.clone();
        // Building a client runs the kubeconfig's `exec` plugin, which may wait for a person to log in.
        let build = tokio::task::spawn_blocking(move || {
            let builder = ClientBuilder::try_from(config)?;
            Ok::<_, kube::Error>(match token_file {
                Some(file) => builder.with_layer(&MapRequestLayer::new(move |it| file.authorize(it))).build(),
                None => builder.build(),
            })
        });
        let cause = match build.await {
            Ok(Ok(client)) => return Ok(client),
            Ok(Err(error)) => explain(&error),
            Err(_) => "the exec plugin returned credentials that cannot be sent".into(),
        };
        Err(ConnectError::Unreachable { server: self.to_string(), cause })
    }
}

impl fmt::Display for Connection {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} (", without_credentials(&self.config.cluster_url))?;
        match &self.context {
            Some(context) => write!(out, "context {}", Quoted(context))?,
            None => out.write_str("the pod's service account")?,
        }
        if let Some(proxy) = &self.config.proxy_url {
            write!(out, ", through the proxy {}", without_credentials(proxy))?;
        }
        out.write_str(")")
    }
}

/// Returns the URL without its user, password and query.
fn without_credentials(url: &Uri) -> String {
    let (scheme, host) = (url.scheme_str().unwrap_or_default(), url.host().unwrap_or_default());
    let port = url.port_u16().map(|port| format!(":{port}")).unwrap_or_default();
    format!("{scheme}://{host}{port}{}", url.path().trim_end_matches('/'))
}

/// Returns true if `url` names this machine.
fn is_loopback(url: &Uri) -> bool {
    let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: std::net::IpAddr| address.is_loopback())
}
