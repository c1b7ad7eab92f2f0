//! What the API server has answered during one review.

use crate::catalog::{Catalog, State};
use crate::model::{AnyObject, Kind};
use crate::rbac::Permission;
use crate::rules::{LiveQuery, Lookup, RightsAnswers, Scope};

/// What the cluster has said during one review. Nothing of it is kept after that review.
#[derive(Debug, Default)]
pub struct Answers {
    pub(super) rights: RightsAnswers,
    reads: Vec<(Lookup, Found)>,
}

#[derive(Debug)]
enum Found {
    Objects(Vec<AnyObject>),
    WholeKind(Box<Catalog>),
}

impl Answers {
    /// Records whether the requester holds `permission`.
    pub fn record_right(&mut self, permission: Permission, is_held: bool) {
        self.rights.insert(permission, is_held);
    }

    /// Records the objects that `lookup` found.
    pub fn record_read(&mut self, lookup: Lookup, objects: Vec<AnyObject>) {
        self.reads.push((lookup, Found::Objects(objects)));
    }

    /// Records that the objects of `kind` are those in `listed`, which can share them with the cache.
    pub fn record_list(&mut self, kind: Kind, listed: Catalog) {
        self.reads.push((Lookup::all(kind), Found::WholeKind(Box::new(listed))));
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
        for (lookup, found) in &self.reads {
            match found {
                Found::WholeKind(listed) => catalog.copy_kind(lookup.kind, listed),
                Found::Objects(objects) => {
                    match &lookup.scope {
                        Scope::Named(name) => catalog.remove(lookup.kind, name),
                        Scope::Labelled(_) => {}
                        _ => catalog.retain(lookup.kind, |id| !lookup.includes(id)),
                    }
                    objects.iter().for_each(|object| drop(catalog.insert(object.clone())));
                }
            }
            // Its CRD was installed so recently that the watch has not begun.
            if catalog.count(lookup.kind) > 0 && catalog.state(lookup.kind) == State::Absent {
                catalog.set_state(lookup.kind, State::Stale);
            }
        }
        Some(catalog)
    }
}
