//! The flags of `serve` that choose its certificate.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use humantime::parse_duration;

use crate::cluster;
use crate::tls::secret::{self, Location, Schedule};
use crate::tls::{Identity, files, localhost};

/// With none of these, `serve` makes a certificate for localhost.
#[derive(clap::Args)]
#[command(next_help_heading = "TLS")]
pub struct TlsArgs {
    /// Serve this PEM certificate chain, and reload it when it changes
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,

    /// The PEM key of --tls-cert: PKCS#8, PKCS#1 or SEC1
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,

    /// Issue and renew a CA and a certificate in this Secret, and keep the webhooks' caBundle current
    #[arg(long, value_name = "NAMESPACE/NAME", value_parser = secret_name, conflicts_with_all = ["tls_cert", "tls_key"])]
    tls_secret: Option<(String, String)>,

    /// Where to write the CA of the certificate made for localhost [default: a temporary file]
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
    /// Loads or makes the certificate, and starts the tasks that keep it current.
    pub async fn start(&self) -> anyhow::Result<Identity> {
        let identity = Identity::new()?;
        if let Some(authorities) = &self.client_ca {
            files::require_client_certificates(&identity, authorities).await?;
        }
        if let (Some(chain), Some(key)) = (&self.tls_cert, &self.tls_key) {
            files::serve(&identity, chain, key).await?;
        } else if let Some((namespace, secret)) = self.tls_secret.clone() {
            let schedule = self.schedule().checked()?;
            let client = cluster::connect().await.context("--tls-secret needs a cluster")?;
            let location = Location { namespace, secret, configuration: self.webhook_configuration.clone() };
            secret::serve(&identity, client, location, schedule);
        } else {
            localhost::serve(&identity, self.tls_ca_out.as_deref())?;
        }
        Ok(identity)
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

/// Names go into request paths and field selectors as they are.
fn object_name(text: &str) -> Result<String, &'static str> {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    if text.starts_with(is_plain) && text.chars().all(|c| is_plain(c) || c == '-' || c == '.') {
        Ok(text.into())
    } else {
        Err("a name is lower-case letters and digits, with '-' and '.' between them")
    }
}
