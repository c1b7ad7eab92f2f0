//! Choosing a proxy by kubectl's rules.

use http::Uri;
use hyper_util::client::proxy::matcher::Matcher;
use itertools::Itertools;

use super::{ConnectError, is_loopback};

/// Returns the proxy for `server`. The kubeconfig's `proxy-url` always applies. A proxy from the environment
/// applies unless the server is on this machine or `NO_PROXY` lists it.
pub(super) fn choose(
    server: &Uri,
    proxy_url: Option<String>,
    environment: impl Fn(&str) -> Option<String>,
) -> Result<Option<Uri>, ConnectError> {
    if let Some(url) = proxy_url.filter(|url| !url.is_empty()) {
        return parse("the kubeconfig's proxy-url", &url).map(Some);
    }
    let variable = |name: &str| {
        [name.into(), name.to_lowercase()]
            .iter()
            .filter_map(|name| environment(name))
            .find(|it| !it.is_empty())
    };
    if is_loopback(server) || is_listed(server, &variable("NO_PROXY").unwrap_or_default()) {
        return Ok(None);
    }
    let name = if is_https(server) { "HTTPS_PROXY" } else { "HTTP_PROXY" };
    variable(name).map(|url| parse(name, &url)).transpose()
}

fn is_https(server: &Uri) -> bool {
    server.scheme_str() == Some("https")
}

fn is_listed(server: &Uri, no_proxy: &str) -> bool {
    // The matcher knows names, addresses and ranges. Go also accepts `*.NAME` and `HOST:PORT`.
    let port = format!(":{}", server.port_u16().unwrap_or(if is_https(server) { 443 } else { 80 }));
    let mut entries = no_proxy.split(',').map(str::trim).map(|entry| {
        let host = entry.strip_suffix(&port).unwrap_or(entry).trim_matches(['[', ']']);
        host.strip_prefix('*').filter(|domain| domain.starts_with('.')).unwrap_or(host)
    });
    Matcher::builder().all("any-proxy").no(entries.join(",")).build_lossy().intercept(server).is_none()
}

/// The error names only the `setting`, because the URL may hold a password.
fn parse(setting: &'static str, url: &str) -> Result<Uri, ConnectError> {
    let url = if url.contains("://") { url.parse() } else { format!("http://{url}").parse() };
    let url: Uri = url.map_err(|_| ConnectError::InvalidProxy(setting))?;
    let has_login = url.authority().is_some_and(|authority| authority.as_str().contains('@'));
    match url.scheme_str() {
        Some("socks5" | "socks5h") if has_login => Err(ConnectError::SocksLogin(setting)),
        Some("http" | "https" | "socks5" | "socks5h") => Ok(url),
        _ => Err(ConnectError::InvalidProxy(setting)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_proxied(server: &str, no_proxy: &str) -> bool {
        let environment = |name: &str| match name {
            "https_proxy" => Some("proxy.test:3128".into()),
            "NO_PROXY" => Some(no_proxy.into()),
            _ => None,
        };
        choose(&server.parse().unwrap(), None, environment).unwrap().is_some()
    }

    #[test]
    fn reads_no_proxy_as_go_does() {
        let server = "https://api.corp.test:6443/kubernetes/global";
        for listed in ["*", "corp.test", ".corp.test", "*.corp.test", "API.corp.test:6443", ",a, corp.test,"]
        {
            assert!(!is_proxied(server, listed), "{listed}");
        }
        for other in ["", ",", "orp.test", "api.corp.test:443", "a.api.corp.test", "10.0.0.0/8", "<local>"] {
            assert!(is_proxied(server, other), "{other}");
        }
        assert!(
            !is_proxied("https://10.1.2.3", "10.0.0.0/8") && !is_proxied("https://10.1.2.3", "10.1.2.3:443")
        );
        assert!(!is_proxied("https://[fd00::1]:6443", "[fd00::1]:6443"));
    }

    #[test]
    fn https_proxy_is_not_used_for_this_machine_or_for_plain_http() {
        for server in ["https://localhost", "https://127.0.0.2:6443", "https://[::1]", "http://api.corp.test"]
        {
            assert!(!is_proxied(server, ""), "{server}");
        }
    }
}
