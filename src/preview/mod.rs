//! What objects mean for their users: what a role grants, and what a user sees under the access policies.
//!
//! Nothing here reads a file, a cluster or a clock. Answers are plain data for the command line to print:
//! fields hold users' text as written, while sentences hold it quoted and escaped.

pub mod access;
pub mod role;

use crate::budget::Budget;
use crate::catalog::id;
use crate::model::{Kind, Mismatch, Object};
use crate::text::{Quoted, Text};

/// Why no answer can be given. A partial one would mislead.
#[derive(Debug, thiserror::Error)]
pub enum Unanswerable {
    /// An object that the answer rests on could not be understood.
    #[error("{kind} {} is invalid at {path}; `rolegate check` says how to mend it", Quoted(.name))]
    Invalid {
        /// Its kind.
        kind: Kind,
        /// Its name.
        name: Text,
        /// The first field at fault.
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
    match object.schema_errors.iter().find(|fault| !matches!(fault.mismatch, Mismatch::Unknown { .. })) {
        Some(fault) => Err(Unanswerable::invalid(kind, object, fault.path.to_string())),
        None => Ok(()),
    }
}

/// Someone is waiting at a terminal rather than the API server, so a preview may take some seconds.
fn budget() -> Budget {
    Budget::of(25 * Budget::REVIEW)
}

fn spend(budget: &Budget, steps: impl TryInto<u64>) -> Result<(), Unanswerable> {
    if budget.spend(steps) { Ok(()) } else { Err(Unanswerable::TooLarge) }
}
