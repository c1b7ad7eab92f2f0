//! What the API server has answered during one review.

use crate::catalog::{Catalog, State};
use crate::model::AnyObject;
use crate::rbac::Permission;
use crate::rules::{LiveQuery, Lookup, RightsAnswers, Scope};

/// What the cluster has said during one review. Nothing of it is kept after that review.
#[derive(Debug, Default)]
pub struct Answers {
    pub(super) rights: RightsAnswers,
    reads: Vec<(Lookup, Vec<AnyObject>)>,
}

impl Answers {
    /// Records whether the requester holds `permission`.
    pub fn record_right(&mut self, permission: Permission, is_held: bool) {
        self.rights.insert(permission, is_held);
    }

    /// Records the objects that `lookup` found.
    pub fn record_read(&mut self, lookup: Lookup, objects: Vec<AnyObject>) {
        self.reads.push((lookup, objects));
    }

    /// Returns true if `question` has already been answered.
    pub fn settle(&self, question: &LiveQuery) -> bool {
        match question {
            LiveQuery::Holds(permissions) => permissions.iter().any(|it| self.rights.get(it) == Some(&false)),
            LiveQuery::Read(wanted) => (self.reads.iter()).any(|(done, _)| {
                done.kind == wanted.kind && (done.scope == Scope::All || done.scope == wanted.scope)
            }),
        }
    }

    /// A copy of `catalog` in which the objects that were read replace the cached ones, or `None` if nothing was read.
    pub(super) fn laid_over(&self, catalog: &Catalog) -> Option<Catalog> {
        let mut catalog = self.reads.first().map(|_| catalog.clone())?;
        for (lookup, objects) in &self.reads {
            match &lookup.scope {
                Scope::Named(name) => catalog.remove(lookup.kind, name),
                Scope::Labelled(_) => {}
                _ => catalog.retain(lookup.kind, |id| !lookup.includes(id)),
            }
            // Its CRD was installed so recently that the watch has not begun.
            if !objects.is_empty() && catalog.state(lookup.kind) == State::Absent {
                catalog.set_state(lookup.kind, State::Stale);
            }
            for object in objects {
                catalog.insert(object.clone());
            }
        }
        Some(catalog)
    }
}
