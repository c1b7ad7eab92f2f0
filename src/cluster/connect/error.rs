//! The reasons why a cluster cannot be used.

use std::io;
use std::path::PathBuf;

use kube::config::{InClusterError, KubeconfigError};

use crate::text::Quoted;

/// A cluster could not be found or reached. The message is complete, and never quotes a credential.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum ConnectError {
    #[error("cannot find a cluster: there is no ~/.kube/config; set KUBECONFIG or give --kubeconfig")]
    NoCluster,
    #[error("cannot find a cluster: there is no kubeconfig, and the pod's service account is unusable: {0}")]
    ServiceAccount(InClusterError),
    #[error("cannot find a cluster: no file that KUBECONFIG names exists: {0:?}")]
    NoFileExists(Vec<PathBuf>),
    #[error("cannot read the kubeconfig {0:?}: {1}")]
    Unreadable(PathBuf, io::Error),
    #[error("the kubeconfig {0:?} is not valid{1}; `kubectl config view` may say more")]
    Invalid(PathBuf, String),
    #[error("cannot use the kubeconfig: {0}")]
    Unusable(KubeconfigError),
    #[error("cannot find a cluster: the kubeconfig has no current context; set one, or give --context")]
    NoCurrentContext,
    #[error("cannot find a cluster: no kubeconfig has a context named {}", Quoted(.0))]
    UnknownContext(String),
    #[error("cannot find a cluster: the kubeconfig has no cluster named {}", Quoted(.0))]
    UnknownCluster(String),
    #[error("the `server` of the cluster {} must be a URL such as https://HOST:6443", Quoted(.0))]
    InvalidServer(String),
    #[error("the certificate authority of the cluster {} holds no readable PEM certificate", Quoted(.0))]
    InvalidAuthority(String),
    #[error("{0} must be a URL that starts with http://, https:// or socks5://")]
    InvalidProxy(&'static str),
    #[error("{0} is a SOCKS5 proxy with a user name, which is not supported; use an HTTP proxy instead")]
    SocksLogin(&'static str),
    #[error("cannot read the tokenFile {0:?}: {1}")]
    TokenFile(PathBuf, io::Error),
    #[error("the kubeconfig's token has a line break or another control character inside it")]
    InvalidToken,
    #[error("cannot reach {server}: {cause}")]
    Unreachable { server: String, cause: String },
    #[error(
        "{server} is not a Kubernetes API server: {answer}; check the scheme, port and path of `server` in the \
         kubeconfig (on ACP, it ends in /kubernetes/CLUSTER)"
    )]
    NotAnApiServer { server: String, answer: String },
}

impl ConnectError {
    /// The error for a process that has no kubeconfig and no usable service account.
    pub(super) fn outside_a_pod(error: InClusterError) -> Self {
        match error {
            InClusterError::ReadEnvironmentVariable(_) => Self::NoCluster,
            other => Self::ServiceAccount(other),
        }
    }
}
