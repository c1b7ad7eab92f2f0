//! The whole state before and after a change.

use rayon::prelude::*;

use super::pairing::{Pair, pair_up};
use super::{Surroundings, Trees, ambiguity};
use crate::catalog::{Catalog, State};
use crate::defaults::DefaultLabels;
use crate::manifests::{FileError, Manifest};
use crate::model::{AnyObject, Document, Kind, Metadata, ObjectRef};
use crate::text::Text;

/// Two trees, laid over their surroundings.
pub(crate) struct TreeChange<'a> {
    /// There is always at least one. There are more only if several copies of one object changed, as in a
    /// repository with one folder for each cluster. Each copy then changes in a transition of its own.
    pub transitions: Vec<Transition<'a>>,
    /// One error for each object whose differing copies make the result uncertain.
    pub errors: Vec<FileError>,
    /// Is true if there is no catalog but the trees. An object that they lack may then still exist.
    pub is_partial: bool,
    pub(super) trees: &'a Trees,
    pub(super) surroundings: &'a Surroundings,
    /// The pairs of each object.
    pub(super) objects: Vec<Vec<Pair<'a>>>,
}

/// A change in which no object occurs twice.
pub(crate) struct Transition<'a> {
    pub before: Catalog,
    pub after: Catalog,
    /// The objects that are created, updated or deleted. A change to a file's layout or comments does not count.
    pub changed: Vec<Pair<'a>>,
}

impl Transition<'_> {
    pub(crate) fn changed_objects(&self) -> Vec<ObjectRef> {
        self.changed.iter().map(|pair| pair.object.clone()).collect()
    }
}

impl<'a> TreeChange<'a> {
    /// With `prune`, an object that only the old tree has is deleted, also from the surroundings.
    ///
    /// Objects get the default `labels` that the webhook would give them.
    pub(crate) fn new(
        trees: &'a Trees,
        surroundings: &'a Surroundings,
        prune: bool,
        labels: &'a DefaultLabels,
    ) -> Self {
        // An object in a file that could not be read has not been deleted.
        let objects = pair_up(trees, prune && trees.errors.is_empty());
        let is_partial = !surroundings.catalog.exists();
        let versions = Versions { surroundings, labels };

        let mut shared = surroundings.catalog.clone();
        let (mut unchanged, mut rounds) = (Vec::new(), vec![Vec::new()]);
        for pairs in &objects {
            let Some(first) = pairs.first() else { continue };
            // Some of a user's bindings are not enough to tell what rights they have.
            if !(is_partial && first.object.kind == Kind::ClusterRoleBinding) {
                shared.set_state(first.object.kind, State::Current);
            }
            let mut changed = pairs.iter().filter(|pair| pair.is_changed()).peekable();
            unchanged.extend(changed.peek().is_none().then_some(first));
            for (round, pair) in changed.enumerate() {
                match rounds.get_mut(round) {
                    Some(round) => round.push(pair.clone()),
                    None => rounds.push(vec![pair.clone()]),
                }
            }
        }
        for object in in_batches(&unchanged, |pair| versions.after(pair, None)).flatten() {
            shared.insert(object);
        }

        let mut transitions: Vec<Transition> = Vec::new();
        for changed in rounds {
            let (before, after) =
                transitions.first().map_or((&shared, &shared), |it| (&it.before, &it.after));
            let mut transition = Transition { before: before.clone(), after: after.clone(), changed };
            versions.apply(&mut transition, !transitions.is_empty());
            transitions.push(transition);
        }
        let mut comparison =
            Self { transitions, errors: Vec::new(), is_partial, trees, surroundings, objects };
        comparison.errors = ambiguity::in_lookups(&comparison);
        comparison
    }
}

/// Gives the versions of an object as the cluster holds them.
#[derive(Clone, Copy)]
pub(super) struct Versions<'a> {
    pub surroundings: &'a Surroundings,
    pub labels: &'a DefaultLabels,
}

impl<'a> Versions<'a> {
    /// The version that an update would replace. It comes from the old tree, or else from the cluster.
    pub(super) fn stored(self, pair: &Pair<'a>) -> Option<Document<'a>> {
        match pair.old {
            Some(old) => Some(self.admitted(pair.object.kind, old, None)),
            None => self.surroundings.stored(&pair.object).map(Document::parse),
        }
    }

    fn after(self, pair: &Pair<'a>, stored: Option<&Metadata>) -> Option<AnyObject> {
        let document = self.admitted(pair.object.kind, pair.new?, stored);
        Some(AnyObject::of(pair.object.kind, &document))
    }

    fn admitted(self, kind: Kind, manifest: &'a Manifest, old: Option<&Metadata>) -> Document<'a> {
        let mut document = manifest.document();
        let missing = self.labels.missing(kind, &document.metadata, old);
        let missing = Vec::from_iter(missing.into_iter().map(|(key, value)| (key.into(), value.into())));
        add_labels(&mut document.metadata, missing);
        document.metadata.name = manifest.stored_name();
        document
    }

    fn apply(self, Transition { before, after, changed }: &mut Transition<'a>, holds_other_copies: bool) {
        let decode = |pair: &Pair<'a>| {
            let stored = self.stored(pair);
            let new = self.after(pair, stored.as_ref().map(|old| &old.metadata));
            let old = stored.filter(|_| pair.old.is_some() || holds_other_copies);
            (old.map(|old| AnyObject::of(pair.object.kind, &old)), new)
        };

        for (Pair { object, .. }, (old, new)) in changed.iter().zip(in_batches(changed, decode)) {
            match old {
                Some(old) => drop(before.insert(old)),
                None if holds_other_copies => before.remove(object.kind, &object.id),
                None => {}
            }
            match new {
                Some(new) => drop(after.insert(new)),
                None => after.remove(object.kind, &object.id),
            }
        }
    }
}

/// Maps `items` in parallel, and holds only one batch of results at a time.
fn in_batches<T: Sync, R: Send>(items: &[T], map: impl Fn(&T) -> R + Sync) -> impl Iterator<Item = R> {
    const BATCH: usize = 2048;
    items.chunks(BATCH).flat_map(move |batch| batch.par_iter().map(&map).collect::<Vec<_>>())
}

pub(super) fn add_labels(metadata: &mut Metadata, labels: Vec<(Text, Text)>) {
    if !labels.is_empty() {
        let held = metadata.labels().map(|(key, value)| (key.clone(), value.clone()));
        metadata.labels = Some(held.chain(labels).collect());
    }
}
