//! Refreshing an expired OIDC login.

use std::convert::Infallible;

use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

use super::{SECRET, Shell, plane};
use crate::support::Certificate;

/// Its only claim is `{"exp":1}`.
const EXPIRED: &str = "e30.eyJleHAiOjF9.c2ln";

/// An issuer that exchanges the refresh token [`SECRET`] for a JWT that the API server accepts.
struct Issuer {
    url: String,
    certificate: Certificate,
    _runtime: Runtime,
}

impl Issuer {
    fn start() -> Self {
        let metadata = json!({"namespace": "default", "name": "oidc"});
        plane()
            .api()
            .apply(&json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata}))
            .success();
        let token = plane().service_account_token("default", "oidc");

        let (certificate, runtime) = (Certificate::generate(), Runtime::new().unwrap());
        let acceptor = certificate.acceptor();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("https://{}", listener.local_addr().unwrap());
        let own_url = url.clone();
        runtime.spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let Ok(stream) = acceptor.accept(stream).await else { continue };
                let service = hyper::service::service_fn(|it| answer(it, own_url.clone(), token.clone()));
                let mut http = hyper::server::conn::http1::Builder::new();
                let _ = http.keep_alive(false).serve_connection(TokioIo::new(stream), service).await;
            }
        });
        Self { url, certificate, _runtime: runtime }
    }

    fn login(&self, patch: Value) -> Shell {
        let mut config = json!({
            "idp-issuer-url": self.url, "client-id": "cli", "client-secret": SECRET,
            "id-token": EXPIRED, "refresh-token": SECRET,
        });
        json_patch::merge(&mut config, &patch);
        let user = json!({"token": null, "auth-provider": {"name": "oidc", "config": config}});
        let shell = Shell::with(json!({}), user);
        let ca = shell.home.write("issuer.crt", &self.certificate.ca_pem);
        shell.set("SSL_CERT_FILE", ca)
    }
}

async fn answer(
    request: Request<Incoming>,
    url: String,
    token: String,
) -> Result<Response<String>, Infallible> {
    let is_discovery = request.uri().path() == "/.well-known/openid-configuration";
    let form = request.into_body().collect().await.unwrap().to_bytes();
    let (status, body) = if is_discovery {
        (200, json!({"token_endpoint": format!("{url}/token")}))
    } else if String::from_utf8_lossy(&form).contains(&format!("refresh_token={SECRET}")) {
        (200, json!({"access_token": "unused", "token_type": "Bearer", "id_token": token}))
    } else {
        (400, json!({"error": "invalid_grant"}))
    };
    Ok(Response::builder()
        .status(status)
        .header("content-type", "application/json")
        .body(body.to_string())
        .unwrap())
}

#[test]
fn refreshes_an_expired_or_missing_id_token_with_or_without_a_client_secret() {
    let issuer = Issuer::start();
    for patch in [json!({}), json!({"client-secret": null}), json!({"id-token": null})] {
        issuer.login(patch).assert_reaches(&[]);
    }
}

#[test]
fn says_why_a_refresh_failed() {
    let issuer = Issuer::start();
    issuer.login(json!({"refresh-token": "revoked"})).assert_fails(&[], "rejected the refresh token");
    issuer.login(json!({"refresh-token": null})).assert_fails(&[], "has no refresh-token");
    issuer.login(json!({"id-token": SECRET})).assert_fails(&[], "id-token is damaged");
    let wary = issuer.login(json!({}));
    wary.home.write("issuer.crt", plane().ca_pem());
    wary.assert_fails(&[], "name the issuer's CA file in SSL_CERT_FILE");
}
