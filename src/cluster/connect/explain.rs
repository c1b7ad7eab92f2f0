//! Putting the root cause of a failed request into words.

use std::error::Error;
use std::{io, iter};

use http::StatusCode;
use itertools::Itertools;
use kube::client::oidc_errors::{Error as OidcError, RefreshError, RefreshInitError};
use kube::client::{AuthError, RustlsTlsError};
use kube::core::Status;
use kube::runtime::watcher;
use rustls::{AlertDescription, CertificateError};
use tokio::time::error::Elapsed;

use crate::text::prints;

/// How much of another program's text is shown. A gateway may answer with a whole HTML page.
const SHOWN_CHARACTERS: usize = 400;

type RootCause<'a> = &'a (dyn Error + 'static);

/// Returns the root cause of any error from kube (a `kube::Error`, a `watcher::Error`...) on one line, with the
/// fix where one is known. Use it in place of the error's own text, which can quote credentials.
pub fn explain(error: RootCause<'_>) -> String {
    causes(error).find_map(known_cause).unwrap_or_else(|| one_line(&innermost_causes(error)))
}

/// Returns `error` and everything that it wraps, from the outside in.
fn causes<'a>(error: RootCause<'a>) -> impl Iterator<Item = RootCause<'a>> {
    iter::successors(Some(error), |&error| match error.downcast_ref::<io::Error>() {
        // The `source` of an `io::Error` skips the error that it wraps.
        Some(wrapper) => wrapper.get_ref().map(|inner| inner as RootCause<'a>),
        None => error.source(),
    })
}

/// Joins the causes, without the outer ones that only name a layer of the HTTP client.
fn innermost_causes(error: RootCause<'_>) -> String {
    let is_layer = |cause: &RootCause<'_>| {
        cause.source().is_some()
            && (cause.is::<watcher::Error>()
                || cause.is::<hyper_util::client::legacy::Error>()
                || matches!(cause.downcast_ref(), Some(kube::Error::Service(_) | kube::Error::HyperError(_))))
    };
    let texts = causes(error).filter(|cause| !is_layer(cause)).map(ToString::to_string);
    let joined =
        texts.reduce(|text, next| if text.contains(&next) { text } else { format!("{text}: {next}") });
    joined.unwrap_or_default()
}

fn known_cause(error: RootCause<'_>) -> Option<String> {
    match (error.downcast_ref(), error.downcast_ref()) {
        (Some(kube::Error::Api(status)), _) | (_, Some(watcher::Error::WatchError(status))) => {
            Some(response(status))
        }
        (Some(kube::Error::RustlsTls(error)), _) => client_certificate(error),
        _ if error.is::<Elapsed>() => Some("the server did not answer in time while connecting".into()),
        _ => error.downcast_ref().and_then(login).or_else(|| error.downcast_ref().and_then(handshake)),
    }
}

fn response(status: &Status) -> String {
    let code = StatusCode::from_u16(status.code).map_or_else(|_| "an error".into(), |code| code.to_string());
    match (status.code, one_line(&status.message)) {
        (401, _) => format!("the server rejected the credentials ({code}); log in again, or renew the token"),
        (_, message) if message.is_empty() => format!("the server answered {code}"),
        (_, message) => format!("the server answered {code}: {message}"),
    }
}

fn login(error: &AuthError) -> Option<String> {
    Some(match error {
        // The plugin's standard output is never shown, because it may hold a token.
        AuthError::AuthExecRun { cmd, out } => {
            let said = one_line(&String::from_utf8_lossy(&out.stderr));
            format!("the kubeconfig's exec plugin {cmd:?} failed ({}) {said}", out.status).trim_end().into()
        }
        AuthError::AuthExecParse(_) => "the kubeconfig's exec plugin did not print an ExecCredential".into(),
        AuthError::AuthExecStart(cause) => format!("the kubeconfig's exec plugin cannot be started: {cause}"),
        AuthError::Oidc(error) => oidc(error),
        _ => return None,
    })
}

fn oidc(error: &OidcError) -> String {
    const TRUST: &str = "name the issuer's CA file in SSL_CERT_FILE (idp-certificate-authority is not read)";
    let cause = match error {
        OidcError::IdTokenMissing | OidcError::IdToken(_) => {
            return "the kubeconfig's OIDC id-token is damaged; log in again".into();
        }
        OidcError::RefreshInit(RefreshInitError::MissingField(field)) => {
            format!("the kubeconfig has no {field}; log in again")
        }
        OidcError::RefreshInit(_) => format!("this machine trusts no CA; {TRUST}"),
        OidcError::Refresh(RefreshError::AuthorizationFailure) => {
            "the issuer rejected the refresh token; log in again".into()
        }
        // The parser's message could quote the response, which holds tokens.
        OidcError::Refresh(RefreshError::InvalidTokenResponse(_)) => "the issuer sent no valid token".into(),
        OidcError::Refresh(error) => match causes(error).find_map(|cause| cause.downcast_ref()) {
            Some(rustls::Error::InvalidCertificate(_)) => {
                format!("the issuer's certificate is not trusted; {TRUST}")
            }
            _ => one_line(&causes(error).last().map(ToString::to_string).unwrap_or_default()),
        },
    };
    format!("the OIDC token has expired and cannot be refreshed: {cause}")
}

fn client_certificate(error: &RustlsTlsError) -> Option<String> {
    let cause = match error {
        RustlsTlsError::InvalidPrivateKey(rustls::Error::InvalidCertificate(cause)) => match detail(cause) {
            Some(webpki::Error::UnsupportedCertVersion) => {
                "the client certificate is X.509 version 1, which kubectl accepts but rolegate's TLS library does \
                 not; issue it again as version 3 (give `openssl x509` an -extfile with \
                 extendedKeyUsage=clientAuth), or use a token"
            }
            _ => "the client certificate is damaged, or has a critical extension that is not supported",
        },
        RustlsTlsError::InvalidPrivateKey(rustls::Error::InconsistentKeys(_)) => {
            "the client key does not belong to the client certificate"
        }
        RustlsTlsError::InvalidPrivateKey(_) => {
            "the client key is damaged, or is not RSA of 2048 bits or more, ECDSA or Ed25519"
        }
        // The message for bad PEM can quote a line of the key.
        RustlsTlsError::InvalidIdentityPem(_)
        | RustlsTlsError::MissingPrivateKey
        | RustlsTlsError::UnknownPrivateKeyFormat => "the client certificate and key must be unencrypted PEM",
        _ => return None,
    };
    Some(cause.into())
}

fn handshake(error: &rustls::Error) -> Option<String> {
    const USE_THE_CA: &str = "put that CA in the kubeconfig's certificate-authority";
    use AlertDescription::{BadCertificate, CertificateExpired, CertificateRequired, UnknownCA};
    Some(match error {
        rustls::Error::InvalidCertificate(cause) => match (cause, detail(cause)) {
            (CertificateError::UnknownIssuer | CertificateError::BadSignature, _) => format!(
                "the server's certificate is signed by a CA that is not trusted; {USE_THE_CA} (in a pod, it is the \
                 service account's ca.crt). Unlike kubectl, rolegate does not accept the server's own certificate \
                 in place of its CA"
            ),
            (_, Some(webpki::Error::CaUsedAsEndEntity)) => format!(
                "the server uses a CA certificate as its own certificate, which kubectl accepts but rolegate's TLS \
                 library does not; give the server a certificate with CA:FALSE from a separate CA, and {USE_THE_CA}"
            ),
            (CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. }, _) => format!(
                "the server's certificate is for another name ({}); correct `server` or set `tls-server-name` in \
                 the kubeconfig",
                one_line(&cause.to_string())
            ),
            (CertificateError::ExpiredContext { .. } | CertificateError::NotValidYetContext { .. }, _) => {
                "the server's certificate has expired or is not valid yet; renew it, or correct this machine's clock"
                    .into()
            }
            _ => format!("the server's certificate cannot be accepted: {}", one_line(&cause.to_string())),
        },
        rustls::Error::AlertReceived(BadCertificate | CertificateExpired | CertificateRequired | UnknownCA) => {
            "the server requires a valid client certificate; check the one in the kubeconfig".into()
        }
        rustls::Error::InvalidMessage(_) => {
            "the server does not speak TLS; check the scheme and the port of `server` in the kubeconfig".into()
        }
        _ => return None,
    })
}

/// Returns the verifier's own error, for the cases that rustls has no name for.
fn detail(error: &CertificateError) -> Option<&webpki::Error> {
    match error {
        CertificateError::Other(other) => other.0.downcast_ref(),
        _ => None,
    }
}

fn one_line(text: &str) -> String {
    let words = text.split(|it: char| it.is_whitespace() || !prints(it)).filter(|word| !word.is_empty());
    let line = words.take(SHOWN_CHARACTERS).join(" ");
    match line.char_indices().nth(SHOWN_CHARACTERS).and_then(|(end, _)| line.get(..end)) {
        Some(start) => format!("{start}..."),
        None => line,
    }
}
