//! Where a command's catalog comes from.

use std::path::PathBuf;

use anyhow::Context;
use strum::VariantArray;

use crate::catalog::{Catalog, State};
use crate::model::Kind;
use crate::text::Listed;
use crate::{cluster, manifests};

/// The flags that name the other objects.
#[derive(clap::Args)]
pub struct Sources {
    /// File or folder with the objects that rules look up; may be repeated
    #[arg(long, value_name = "PATH")]
    pub catalog: Vec<PathBuf>,
    /// Look those objects up in the cluster, through KUBECONFIG or the pod's service account
    #[arg(long, conflicts_with = "catalog")]
    pub cluster: bool,
}

impl Sources {
    /// The catalog as it is now. With neither flag, it knows of no kind.
    pub fn load(&self) -> anyhow::Result<Catalog> {
        if self.cluster {
            block_on(async { Ok(cluster::snapshot(&connect().await?).await?) })
        } else if self.catalog.is_empty() {
            Ok(Catalog::default())
        } else {
            Ok(manifests::load_catalog(&self.catalog)?)
        }
    }
}

/// Runs the one asynchronous step of a command that has no runtime.
pub fn block_on<T>(step: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(step)
}

pub async fn connect() -> anyhow::Result<kube::Client> {
    cluster::connect().await.context("cannot find a cluster; set KUBECONFIG")
}

/// Says which families of rules cannot run with `catalog`, if any.
pub fn skipped_rules(catalog: &Catalog, requester: Requester) -> Option<String> {
    let absent = Vec::from_iter(Kind::VARIANTS.iter().filter(|kind| catalog.state(**kind) == State::Absent));
    let lookups = match Listed::first(usize::MAX, &absent) {
        _ if absent.is_empty() => None,
        kinds if catalog.exists() => Some(format!("look up {kinds} (no such CRD is installed)")),
        _ => Some("look up other objects (give --catalog or --cluster)".to_owned()),
    };
    let lacking = match (requester, catalog.knows_rights()) {
        (Requester::Irrelevant, _) | (Requester::Known, true) => None,
        (Requester::Unnamed, true) => Some("--as"),
        (Requester::Known, false) => Some("--cluster or a catalog with ClusterRoleBindings"),
        (Requester::Unnamed, false) => Some("--as, and --cluster or a catalog with ClusterRoleBindings"),
    };
    let lookups = lookups.map(|what| format!("the rules that {what}"));
    let rights = lacking.map(|flags| format!("the rules on the requester's rights (give {flags})"));
    let skipped = Vec::from_iter(lookups.into_iter().chain(rights));
    (!skipped.is_empty()).then(|| format!("running without {}", skipped.join(" and ")))
}

/// Whether a command knows who makes the changes that it judges.
#[derive(Clone, Copy)]
pub enum Requester {
    Known,
    Unnamed,
    /// It judges what is stored, which nobody is asking for.
    Irrelevant,
}
