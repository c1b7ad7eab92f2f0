//! HTTP and SOCKS5 proxies. Each case counts the tunnels of rolegate and of kubectl.

use serde_json::{Value, json};

use super::super::forwarder::{Forwarder, Protocol};
use super::{SECRET, Shell, plane};
use crate::support::Certificate;

/// The shared API server under an address that reaches it directly too, but does not count as loopback.
fn remote(proxy_url: Value) -> Shell {
    let server = format!("https://0.0.0.0:{}", plane().address().port());
    Shell::with(json!({"server": server, "tls-server-name": "localhost", "proxy-url": proxy_url}), json!({}))
}

#[track_caller]
fn is_proxied(shell: &Shell, proxy: &Forwarder) -> bool {
    let audit = shell.rolegate(&["audit"]).success();
    let is_proxied = proxy.new_tunnels() > 0;
    assert_eq!(audit.stderr.contains("through the proxy"), is_proxied, "{audit:?}");
    shell.kubectl(&[]).success();
    assert_eq!(proxy.new_tunnels() > 0, is_proxied, "kubectl chose the other way");
    is_proxied
}

#[test]
fn https_proxy_applies_unless_the_server_is_exempt() {
    let proxy = Forwarder::start(Protocol::Connect(None));
    let (bare, url) = (proxy.address.to_string(), format!("http://{}", proxy.address));
    let behind_it = || remote(Value::Null).set("HTTPS_PROXY", &url);
    assert!(is_proxied(&behind_it(), &proxy));
    assert!(is_proxied(&remote(Value::Null).set("https_proxy", bare), &proxy));
    assert!(is_proxied(&behind_it().set("NO_PROXY", ",other.test, 10.0.0.0/8,"), &proxy));
    for exempt in ["*", "other.test,0.0.0.0,", "0.0.0.0/8"] {
        assert!(!is_proxied(&behind_it().set("NO_PROXY", exempt), &proxy), "{exempt}");
    }
    assert!(!is_proxied(&Shell::with(json!({}), json!({})).set("HTTPS_PROXY", &url), &proxy));
}

#[test]
fn proxy_url_applies_whatever_the_environment_says() {
    for (scheme, protocol) in [("http", Protocol::Connect(None)), ("socks5", Protocol::Socks5)] {
        let proxy = Forwarder::start(protocol);
        let url = format!("{scheme}://{}", proxy.address);
        assert!(is_proxied(&remote(json!(url)).set("NO_PROXY", "*"), &proxy), "{scheme}");
        assert!(is_proxied(&remote(Value::Null).set("HTTPS_PROXY", url), &proxy), "{scheme}");
    }
}

#[test]
fn a_proxy_may_use_tls_itself() {
    let certificate = Certificate::generate();
    let proxy = Forwarder::start_behind(Some(certificate.acceptor()), Protocol::Connect(None));
    let shell = remote(json!(format!("https://{}", proxy.address)));
    shell.home.write("ca.crt", [plane().ca_pem(), &certificate.ca_pem].concat());
    assert!(is_proxied(&shell, &proxy));
}

#[test]
fn a_proxy_password_is_sent_and_never_shown() {
    let proxy = Forwarder::start(Protocol::Connect(Some("alice:hunter2")));
    let through = |start: &str| remote(json!(format!("{start}:{SECRET}@{}", proxy.address)));
    assert!(is_proxied(&through("http://alice"), &proxy));
    through("http://bob").assert_fails(&[], "proxy authorization required");
    through("ftp://alice").assert_fails(&[], "proxy-url must be a URL that starts with");
    through("socks5://alice").assert_fails(&[], "SOCKS5 proxy with a user name");
}
