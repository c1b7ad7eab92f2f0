//! Finding the kubeconfig files, and choosing a context from them.

use std::env;
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::{Path, PathBuf};

use http::Uri;
use kube::Config;
use kube::config::{AuthInfo, Cluster, ExecAuthCluster, Kubeconfig, KubeconfigError};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

use super::{ConnectError, proxy};

/// Reads and merges the kubeconfig files. Returns `None` only if none was named and there is no default file,
/// because a kubeconfig that fails to load must not lead to the pod's own cluster.
pub(super) fn read(named: Option<&Path>) -> Result<Option<Kubeconfig>, ConnectError> {
    if let Some(path) = named {
        return read_file(path).map(Some);
    }
    let list = env::var_os("KUBECONFIG").unwrap_or_default();
    let listed: Vec<_> = env::split_paths(&list).filter(|path| !path.as_os_str().is_empty()).collect();
    if listed.is_empty() {
        return merge_existing(env::home_dir().map(|home| home.join(".kube/config")).as_slice());
    }
    merge_existing(&listed)?.ok_or(ConnectError::NoFileExists(listed)).map(Some)
}

fn merge_existing(paths: &[PathBuf]) -> Result<Option<Kubeconfig>, ConnectError> {
    let mut merged: Option<Kubeconfig> = None;
    for path in paths {
        match read_file(path) {
            Err(ConnectError::Unreadable(_, error)) if matches!(error.kind(), NotFound | NotADirectory) => {}
            next => merged = Some(merged.unwrap_or_default().merge(next?).map_err(ConnectError::Unusable)?),
        }
    }
    Ok(merged)
}

fn read_file(path: &Path) -> Result<Kubeconfig, ConnectError> {
    let mut kubeconfig = Kubeconfig::read_from(path).map_err(|error| match error {
        KubeconfigError::ReadConfig(cause, path) => ConnectError::Unreadable(path, cause),
        // The parser's message quotes lines of the file, and they may hold a token.
        KubeconfigError::Parse(cause) => {
            let place = cause.location().map(|at| format!(" at line {}, column {}", at.line(), at.column()));
            ConnectError::Invalid(path.into(), place.unwrap_or_default())
        }
        other => ConnectError::Unusable(other),
    })?;
    // kubectl writes `current-context: ""`, which must not hide the current context of a later file.
    kubeconfig.current_context.take_if(|name| name.is_empty());
    Ok(kubeconfig)
}

/// Returns the settings and the name of the context `wanted`, or else of the current context.
///
/// `Config::from_custom_kubeconfig` is not used, because it also chooses the proxy, and fails on values of
/// `NO_PROXY` that kubectl accepts, such as one that ends in a comma.
pub(super) fn select(kubeconfig: Kubeconfig, wanted: Option<&str>) -> Result<(Config, String), ConnectError> {
    let Kubeconfig { contexts, clusters, auth_infos, current_context, .. } = kubeconfig;
    let wanted = wanted.filter(|name| !name.is_empty()).map(String::from);
    let name = wanted.or(current_context).ok_or(ConnectError::NoCurrentContext)?;
    let context = contexts.into_iter().find(|it| it.name == name).and_then(|it| it.context);
    let context = context.ok_or_else(|| ConnectError::UnknownContext(name.clone()))?;
    let cluster = clusters.into_iter().find(|it| it.name == context.cluster).and_then(|it| it.cluster);
    let cluster = cluster.ok_or_else(|| ConnectError::UnknownCluster(context.cluster.clone()))?;
    let user = auth_infos.into_iter().find(|it| Some(&it.name) == context.user.as_ref());
    Ok((settings(&context.cluster, cluster, user.and_then(|it| it.auth_info).unwrap_or_default())?, name))
}

fn settings(name: &str, cluster: Cluster, user: AuthInfo) -> Result<Config, ConnectError> {
    let server = cluster.server.as_deref().and_then(|server| server.parse::<Uri>().ok());
    let server = server.filter(|url| matches!(url.scheme_str(), Some("https" | "http")));
    let mut config = Config::new(server.ok_or_else(|| ConnectError::InvalidServer(name.into()))?);
    // This conversion loads the CA, from the file or from the inline data.
    let loaded = ExecAuthCluster::try_from(&cluster).map_err(ConnectError::Unusable)?;
    if let Some(pem) = loaded.certificate_authority_data.as_ref().filter(|pem| !pem.is_empty()) {
        let all = CertificateDer::pem_slice_iter(pem).filter_map(Result::ok).map(|der| der.to_vec());
        let all = Some(Vec::from_iter(all)).filter(|all| !all.is_empty());
        config.root_cert = Some(all.ok_or_else(|| ConnectError::InvalidAuthority(name.into()))?);
    }
    config.accept_invalid_certs = cluster.insecure_skip_tls_verify.unwrap_or(false);
    config.tls_server_name = cluster.tls_server_name.filter(|name| !name.is_empty());
    config.proxy_url = proxy::choose(&config.cluster_url, cluster.proxy_url, |name| env::var(name).ok())?;
    config.auth_info = user;
    if let Some(plugin) = config.auth_info.exec.as_mut().filter(|plugin| plugin.provide_cluster_info) {
        plugin.cluster = Some(loaded);
    }
    Ok(config)
}
