//! Reading a kubeconfig's credentials as kubectl does, where kube is stricter.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use arc_swap::ArcSwap;
use http::header::AUTHORIZATION;
use http::{HeaderValue, Request};
use kube::Config;
use kube::client::Body;
use kube::config::{AuthInfo, AuthProviderConfig};

use super::{ConnectError, is_loopback};

/// A token whose only claim is `{"exp":0}`. It is never sent, because it has expired.
const EXPIRED_ID_TOKEN: &str = "e30.eyJleHAiOjB9.";

/// Adjusts the credentials in `config`, and takes out its `tokenFile`, which the caller must then apply.
pub(super) fn prepare(config: &mut Config) -> Result<Option<TokenFile>, ConnectError> {
    let user = &mut config.auth_info;
    // Like kubectl, never send credentials over the network without TLS.
    if config.cluster_url.scheme_str() != Some("https") && !is_loopback(&config.cluster_url) {
        *user = AuthInfo::default();
    }
    if let Some(path) = user.token_file.take().filter(|path| !path.is_empty()) {
        (user.token, user.exec, user.auth_provider) = (None, None, None);
        return TokenFile::open(path.into()).map(Some);
    }
    trim_token(user)?;
    user.auth_provider.iter_mut().filter(|provider| provider.name == "oidc").for_each(complete_oidc);
    Ok(None)
}

/// kube panics on a token that cannot be a header, such as one that ends in a newline.
fn trim_token(user: &mut AuthInfo) -> Result<(), ConnectError> {
    // Serializing is the only way to see the token that kube offers by itself.
    let fields = serde_json::to_value(&*user).map_err(|_| ConnectError::InvalidToken)?;
    let token = fields.get("token").and_then(|token| token.as_str()).unwrap_or_default().trim();
    bearer(token).ok_or(ConnectError::InvalidToken)?;
    user.token = (!token.is_empty()).then(|| token.into());
    Ok(())
}

/// kubectl can refresh a login that has no ID token yet, or no client secret. kube requires both fields.
fn complete_oidc(provider: &mut AuthProviderConfig) {
    provider.config.retain(|_, value| !value.is_empty());
    provider.config.entry("id-token".into()).or_insert_with(|| EXPIRED_ID_TOKEN.into());
    provider.config.entry("client-secret".into()).or_default();
}

fn bearer(token: &str) -> Option<HeaderValue> {
    let mut header = HeaderValue::try_from(format!("Bearer {token}")).ok()?;
    header.set_sensitive(true);
    Some(header)
}

/// A `tokenFile`. kube's own reader keeps the newline at the end of the file, and then cannot send the token.
#[derive(Clone)]
pub(super) struct TokenFile {
    path: PathBuf,
    last_good: Arc<ArcSwap<HeaderValue>>,
}

impl TokenFile {
    fn open(path: PathBuf) -> Result<Self, ConnectError> {
        match read_header(&path) {
            Ok(header) => Ok(Self { path, last_good: Arc::new(ArcSwap::from_pointee(header)) }),
            Err(cause) => Err(ConnectError::TokenFile(path, cause)),
        }
    }

    /// Adds the file's current token to `request`. While the file is unreadable, the last token is used.
    pub(super) fn authorize(&self, mut request: Request<Body>) -> Request<Body> {
        if let Ok(header) = read_header(&self.path) {
            self.last_good.store(header.into());
        }
        request.headers_mut().insert(AUTHORIZATION, HeaderValue::clone(&self.last_good.load()));
        request
    }
}

fn read_header(path: &Path) -> io::Result<HeaderValue> {
    let text = fs::read_to_string(path)?;
    let header = Some(text.trim()).filter(|token| !token.is_empty()).and_then(bearer);
    header.ok_or_else(|| io::Error::other("it must hold one token on one line"))
}
