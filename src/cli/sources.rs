//! Where a command's catalog comes from.

use std::path::PathBuf;

use anyhow::Context;

use crate::catalog::{Catalog, State};
use crate::model::Kind;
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
pub fn skipped_rules(catalog: &Catalog) -> Option<&'static str> {
    if catalog.state(Kind::ClusterRole) == State::Absent {
        Some(
            "running without the rules that look up other objects or the requester's rights; add --catalog or --cluster",
        )
    } else if !catalog.knows_rights() {
        Some(
            "running without the rules about the requester's rights: the catalog holds no ClusterRoleBindings",
        )
    } else {
        None
    }
}
