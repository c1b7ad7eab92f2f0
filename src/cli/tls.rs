//! The flags of `serve` that choose its certificate.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, ensure};
use futures_util::future::{BoxFuture, FutureExt, pending, select_all};
use humantime::parse_duration;

use super::sources::Sources;
use crate::tls::secret::{self, Schedule, SecretLocation};
use crate::tls::{Identity, files, localhost};

/// Without any of these flags, `serve` makes a certificate for localhost.
#[derive(clap::Args)]
#[command(next_help_heading = "TLS")]
pub(super) struct TlsArgs {
    /// Serve this PEM certificate chain, and reload it when it changes
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,

    /// The PEM key of --tls-cert: PKCS#8, PKCS#1 or SEC1
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,

    /// Issue and renew a CA and a certificate in this Secret, and keep the webhooks' caBundle current
    #[arg(long, value_name = "NAMESPACE/NAME", value_parser = secret_name, conflicts_with_all = ["tls_cert", "tls_key"])]
    tls_secret: Option<(String, String)>,

    /// Where to write the CA of the certificate made for localhost [default: a temporary file, or else the log]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["tls_cert", "tls_key", "tls_secret"])]
    tls_ca_out: Option<PathBuf>,

    /// Admit only clients with a certificate from a CA in this PEM file, and reload it when it changes
    #[arg(long, value_name = "FILE")]
    client_ca: Option<PathBuf>,

    /// With --tls-secret: the name of the mutating and of the validating webhook configuration
    #[arg(long, value_name = "NAME", default_value = "rolegate", value_parser = object_name, requires = "tls_secret")]
    webhook_configuration: String,

    /// With --tls-secret: how long a CA lasts. It is replaced when a third is left
    #[arg(long, value_name = "DURATION", default_value = "3650d", value_parser = parse_duration, requires = "tls_secret")]
    tls_ca_validity: Duration,

    /// With --tls-secret: how long a certificate lasts. It is replaced when a third is left
    #[arg(long, value_name = "DURATION", default_value = "90d", value_parser = parse_duration, requires = "tls_secret")]
    tls_leaf_validity: Duration,

    /// With --tls-secret: how long a CA must have been in both caBundles before its certificates are served
    #[arg(long, value_name = "DURATION", default_value = "3s", value_parser = parse_duration, requires = "tls_secret")]
    tls_trust_delay: Duration,

    /// With --tls-secret: how long the old CA stays trusted once the new one is in use
    #[arg(long, value_name = "DURATION", default_value = "1h", value_parser = parse_duration, requires = "tls_secret")]
    tls_ca_overlap: Duration,
}

impl TlsArgs {
    /// Loads or makes the certificate. The returned future keeps it current, so the caller must run it. That
    /// future ends only if the process has to exit, and gives the reason.
    pub(super) async fn open(
        &self,
        sources: &Sources,
    ) -> anyhow::Result<(Identity, impl Future<Output = anyhow::Error> + Send + use<>)> {
        ensure!(
            sources.cluster || self.tls_secret.is_some() || !sources.names_a_cluster(),
            "--kubeconfig and --context need --cluster or --tls-secret"
        );
        let identity = Identity::new()?;
        let mut tasks = Vec::new();
        if let Some(authorities) = &self.client_ca {
            let reload = files::require_client_certificates(&identity, authorities).await?;
            tasks.push(reload.map(Into::into).boxed());
        }
        tasks.push(self.open_source(&identity, sources).await?);
        Ok((identity, select_all(tasks).map(|(reason, ..)| reason)))
    }

    async fn open_source(
        &self,
        identity: &Identity,
        sources: &Sources,
    ) -> anyhow::Result<BoxFuture<'static, anyhow::Error>> {
        if let (Some(chain), Some(key)) = (&self.tls_cert, &self.tls_key) {
            return Ok(files::serve(identity, chain, key).await?.map(Into::into).boxed());
        }
        let Some((namespace, secret)) = self.tls_secret.clone() else {
            let ca_file = localhost::serve(identity, self.tls_ca_out.as_deref())?;
            return Ok(Box::pin(async move {
                // The file is removed when this future is dropped at exit.
                let _ca_file = ca_file;
                pending().await
            }));
        };
        let (identity, schedule) = (identity.clone(), self.schedule().checked()?);
        let location =
            SecretLocation { namespace, secret, configuration: self.webhook_configuration.clone() };
        let connection = sources.connection().context("--tls-secret needs a cluster")?;
        let client = connection.client().await?;
        Ok(Box::pin(async move {
            match connection.wait_for_server(&client).await {
                Ok(()) => secret::reconcile(identity, client, location, schedule).await.into(),
                Err(error) => error.into(),
            }
        }))
    }

    fn schedule(&self) -> Schedule {
        Schedule {
            ca_validity: self.tls_ca_validity,
            leaf_validity: self.tls_leaf_validity,
            trust_delay: self.tls_trust_delay,
            ca_overlap: self.tls_ca_overlap,
        }
    }
}

fn secret_name(text: &str) -> Result<(String, String), &'static str> {
    let (namespace, name) = text.split_once('/').ok_or("expected NAMESPACE/NAME")?;
    Ok((object_name(namespace)?, object_name(name)?))
}

/// Only plain names are accepted, because they go into request paths and field selectors without escaping.
fn object_name(text: &str) -> Result<String, &'static str> {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    if text.starts_with(is_plain) && text.chars().all(|c| is_plain(c) || c == '-' || c == '.') {
        Ok(text.into())
    } else {
        Err("a name is lower-case letters and digits, with '-' and '.' between them")
    }
}
