//! Where a command's catalog comes from: files, or a cluster.

use std::path::PathBuf;

use anyhow::ensure;
use strum::VariantArray;
use tokio::runtime::Runtime;

use super::report::note;
use crate::catalog::{Catalog, State};
use crate::cluster::connect::{ConnectError, Connection, GroupsError, openshift_groups};
use crate::model::Kind;
use crate::offline::Surroundings;
use crate::text::Listed;
use crate::{cluster, manifests};

/// The flags that say where the objects that rules look up are.
#[derive(clap::Args)]
pub(super) struct Sources {
    /// File or folder with the objects that rules look up; may be repeated
    #[arg(long, value_name = "PATH")]
    pub catalog: Vec<PathBuf>,
    /// Look those objects up in the cluster that kubectl would use
    #[arg(long, conflicts_with = "catalog")]
    pub cluster: bool,
    #[command(flatten)]
    target: ClusterArgs,
}

/// The flags that choose a cluster. They mean the same as in kubectl.
#[derive(clap::Args)]
pub(super) struct ClusterArgs {
    /// The kubeconfig to use [default: $KUBECONFIG, then ~/.kube/config, then the pod's service account]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig context to use [default: the current context]
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
}

impl Sources {
    /// Reads the catalog once. With neither `--catalog` nor `--cluster`, the catalog knows of no kind.
    pub(super) fn load(&self) -> anyhow::Result<Catalog> {
        match self.open_cluster()? {
            Some(reader) => reader.catalog(),
            None => self.load_files(),
        }
    }

    /// Like [`Self::load`], but keeps the cluster's JSON, so that a write to a stored object is judged as an update.
    pub(super) fn load_surroundings(&self) -> anyhow::Result<Surroundings> {
        match self.open_cluster()? {
            Some(reader) => reader.surroundings(),
            None => Ok(self.load_files()?.into()),
        }
    }

    /// Reads the files of `--catalog`, and never the cluster.
    pub(super) fn load_files(&self) -> anyhow::Result<Catalog> {
        Ok(if self.catalog.is_empty() { Catalog::default() } else { manifests::load_catalog(&self.catalog)? })
    }

    /// Connects to the cluster if `--cluster` was given, for a command that reads more than the catalog.
    pub(super) fn open_cluster(&self) -> anyhow::Result<Option<ClusterReader>> {
        ensure!(self.cluster || !self.names_a_cluster(), "--kubeconfig and --context need --cluster");
        self.cluster.then(|| self.target.open()).transpose()
    }

    /// Returns true if `--kubeconfig` or `--context` was given.
    pub(super) fn names_a_cluster(&self) -> bool {
        self.target.kubeconfig.is_some() || self.target.context.is_some()
    }

    /// Finds the cluster without contacting it, for `serve`.
    pub(super) fn connection(&self) -> Result<Connection, ConnectError> {
        self.target.connection()
    }
}

impl ClusterArgs {
    fn connection(&self) -> Result<Connection, ConnectError> {
        Connection::find(self.kubeconfig.as_deref(), self.context.as_deref())
    }

    /// Connects to the cluster, and says on standard error which server it is.
    pub(super) fn open(&self) -> anyhow::Result<ClusterReader> {
        let connection = self.connection()?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let client = runtime.block_on(connection.client())?;
        runtime.block_on(connection.confirm(&client))?;
        note(format!("reading the cluster at {connection}"));
        Ok(ClusterReader { connection, client, runtime })
    }
}

/// A cluster that answered, for commands that have no async runtime. Every read shares one login.
pub(super) struct ClusterReader {
    connection: Connection,
    client: kube::Client,
    runtime: Runtime,
}

impl ClusterReader {
    /// Lists every kind once.
    pub(super) fn catalog(&self) -> anyhow::Result<Catalog> {
        Ok(self.runtime.block_on(cluster::snapshot(&self.client))?)
    }

    fn surroundings(&self) -> anyhow::Result<Surroundings> {
        let read = |&kind| Ok((kind, self.runtime.block_on(cluster::read_texts(&self.client, kind))?));
        Ok(Surroundings::of_cluster(Kind::VARIANTS.iter().map(read).collect::<anyhow::Result<_>>()?))
    }

    /// Like [`Self::catalog`], but fails if the cluster has none of the vendors' CRDs. That is almost always
    /// the wrong cluster, and an audit of it would pass without checking anything.
    pub(super) fn catalog_to_audit(&self) -> anyhow::Result<Catalog> {
        let catalog = self.catalog()?;
        let is_installed = |kind: &Kind| catalog.state(*kind) != State::Absent;
        ensure!(
            Kind::VARIANTS.iter().filter(|kind| kind.group() != Kind::ClusterRole.group()).any(is_installed),
            "there is nothing to audit: {} has none of the CRDs of ACP or ClusterPulse; choose another cluster \
             with --context or --kubeconfig",
            self.connection
        );
        Ok(catalog)
    }

    /// Returns the OpenShift groups of `user`. An empty list means that they are in none.
    pub(super) fn groups_of(&self, user: &str) -> Result<Vec<String>, GroupsError> {
        self.runtime.block_on(openshift_groups(&self.client, user))
    }
}

/// Returns a note that names the rules that cannot run with `catalog`, if there are any.
pub(super) fn skipped_rules(catalog: &Catalog, requester: RequesterKnowledge) -> Option<String> {
    let absent = Vec::from_iter(Kind::VARIANTS.iter().filter(|kind| catalog.state(**kind) == State::Absent));
    let lookups = match Listed::first(usize::MAX, &absent) {
        _ if absent.is_empty() => None,
        kinds if catalog.exists() => Some(format!("look up {kinds} (no such CRD is installed)")),
        _ => Some("need a catalog of the other objects (give --catalog or --cluster)".to_owned()),
    };
    let lacking = match (requester, catalog.knows_rights()) {
        (RequesterKnowledge::Irrelevant, _) | (RequesterKnowledge::Known, true) => None,
        (RequesterKnowledge::Unnamed, true) => Some("--as"),
        (RequesterKnowledge::Known, false) => Some("--cluster or a catalog with ClusterRoleBindings"),
        (RequesterKnowledge::Unnamed, false) => {
            Some("--as, and --cluster or a catalog with ClusterRoleBindings")
        }
    };
    let lookups = lookups.map(|what| format!("the rules that {what}"));
    let rights = lacking.map(|flags| format!("the rules on the requester's rights (give {flags})"));
    let skipped = Vec::from_iter(lookups.into_iter().chain(rights));
    (!skipped.is_empty()).then(|| format!("running without {}", skipped.join(" and ")))
}

/// Whether a command knows who makes the changes that it judges.
#[derive(Clone, Copy)]
pub(super) enum RequesterKnowledge {
    /// The requester is known, from the review or from `--as`.
    Known,
    /// Somebody makes the change, but the command was not told who.
    Unnamed,
    /// The command judges stored objects, so there is no requester.
    Irrelevant,
}
