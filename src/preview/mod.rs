//! What objects mean for their users: what a role grants, what a user sees, and what a change does to both.
//!
//! Nothing here reads a file, a cluster or a clock. Answers are plain data for the command line to print.
//! A field holds users' text as it was written. A sentence holds it quoted and escaped.

pub mod access;
pub mod diff;
pub mod role;

use crate::budget::Budget;
use crate::catalog::id;
use crate::model::{Kind, Mismatch, Object};
use crate::text::{Quoted, Text};

/// Why no answer can be given. A partial answer would be misleading.
#[derive(Debug, thiserror::Error)]
pub enum Unanswerable {
    /// An object that the answer rests on could not be understood.
    #[error("{kind} {} is invalid at {path}; `rolegate check` says how to fix it", Quoted(.name))]
    Invalid {
        /// Its kind.
        kind: Kind,
        /// Its name.
        name: Text,
        /// The first invalid field.
        path: String,
    },
    /// The catalog has nothing to resolve a role against.
    #[error("the role needs {0}s and the catalog has none; add them with --catalog, or use --cluster")]
    NoneInCatalog(Kind),
    /// ClusterPulse watches one namespace, and it is not known which.
    #[error("policies are in several namespaces ({0}); name ClusterPulse's own with --policy-namespace")]
    SeveralNamespaces(String),
    /// The namespace asked about holds no policy.
    #[error("the catalog has no MonitorAccessPolicy{0}")]
    NoPolicies(String),
    /// The work budget ran out.
    #[error("the objects are too large to preview: the work limit was reached")]
    TooLarge,
}

impl Unanswerable {
    fn invalid<S>(kind: Kind, object: &Object<S>, path: impl Into<String>) -> Self {
        Self::Invalid { kind, name: id(&object.metadata.namespace, object.name()), path: path.into() }
    }
}

/// The decoder puts defaults in the place of bad fields, and a default may show more than was written.
fn require_well_formed<S>(kind: Kind, object: &Object<S>) -> Result<(), Unanswerable> {
    match object.schema_errors.iter().find(|error| !matches!(error.mismatch, Mismatch::Unknown { .. })) {
        Some(error) => Err(Unanswerable::invalid(kind, object, error.path.to_string())),
        None => Ok(()),
    }
}

/// A person is waiting for a preview, not the API server, so it may take some seconds.
fn budget() -> Budget {
    Budget::of(25 * Budget::REVIEW)
}

fn spend(budget: &Budget, steps: impl TryInto<u64>) -> Result<(), Unanswerable> {
    if budget.spend(steps) { Ok(()) } else { Err(Unanswerable::TooLarge) }
}
