//! From a request, the configuration, the catalog and the time to a verdict and a patch.
//!
//! Nothing here does I/O. If a verdict needs the cluster, the engine returns the verdict that holds if the cluster
//! never answers, together with the [`LiveQuery`]s whose answers could change it.

mod actions;
mod answers;
mod audit;
mod config;
mod confirm;
mod decide;
mod effects;
mod exemption;
mod follow_ups;
mod inherit;
mod mutate;
mod validate;
mod verdict;

use jiff::Timestamp;

pub use self::answers::Answers;
pub use self::audit::Audited;
pub use self::config::{Config, ConfigError, Mode};
pub use self::mutate::Mutation;
pub use self::verdict::{Finding, Leniency, Verdict};
use crate::catalog::Catalog;
use crate::model::{Document, JudgedKind, Metadata, User};
#[cfg(doc)]
use crate::rules::LiveQuery;

/// Everything that a review depends on, apart from the request.
#[derive(Clone, Copy, Debug)]
pub struct Engine<'a> {
    /// The configuration.
    pub config: &'a Config,
    /// The other objects.
    pub catalog: &'a Catalog,
    /// The time that policies and exemptions expire against.
    pub now: Timestamp,
}

/// A write to judge.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// The object's kind.
    pub kind: JudgedKind,
    /// What is done to it.
    pub change: Change<'a>,
    /// Who does it. Without one, the rules about rights do not run.
    pub user: Option<&'a User>,
    /// Where the object comes from.
    pub origin: Origin<'a>,
}

/// What is done to an object.
#[derive(Clone, Copy, Debug)]
pub enum Change<'a> {
    /// It is created.
    Create(&'a Document<'a>),
    /// It is replaced.
    Update {
        /// What is stored.
        old: &'a Document<'a>,
        /// What would be.
        new: &'a Document<'a>,
    },
    /// It is deleted.
    Delete(&'a Document<'a>),
}

impl<'a> Change<'a> {
    /// The metadata of the object: the new one's, unless it is being deleted.
    pub fn metadata(self) -> &'a Metadata {
        let (Self::Create(object) | Self::Update { new: object, .. } | Self::Delete(object)) = self;
        &object.metadata
    }
}

/// Where an object comes from.
#[derive(Clone, Copy, Debug)]
pub enum Origin<'a> {
    /// The API server, whose schema has let its fields through.
    Cluster,
    /// Files that are applied together. The engine's catalog is the state after all of them.
    Files {
        /// The state before any of them.
        before: &'a Catalog,
    },
}
