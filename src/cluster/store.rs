//! Shares the newest catalog between the task that writes it and the reviews that read it.

use std::collections::BTreeMap;
use std::sync::Arc;

use arc_swap::ArcSwap;
use strum::VariantArray;

use crate::catalog::{Catalog, State};
use crate::model::{AnyObject, Kind};
use crate::text::Text;

/// The newest catalog. Readers take it without a lock. Only the task that follows the cluster replaces it.
#[derive(Debug)]
pub struct Store {
    catalog: ArcSwap<Catalog>,
    refusals: ArcSwap<BTreeMap<Kind, String>>,
}

impl Store {
    /// A store that starts with `catalog`.
    pub fn new(catalog: Catalog) -> Self {
        Self { catalog: ArcSwap::from_pointee(catalog), refusals: ArcSwap::default() }
    }

    /// The catalog as it is now. Later changes do not show in it.
    pub fn catalog(&self) -> Arc<Catalog> {
        self.catalog.load_full()
    }

    /// Returns true if `kind` is being watched, or its CRD is known not to be installed.
    pub fn is_up_to_date(&self, kind: Kind) -> bool {
        matches!(self.catalog.load().state(kind), State::Current | State::Absent)
    }

    /// The reasons why this replica should not get reviews yet.
    ///
    /// A broken watch is not one of them. It usually breaks on every replica at once, and reviews can still
    /// ask the API server.
    pub fn unready_reasons(&self) -> Vec<String> {
        let (catalog, refusals) = (self.catalog(), self.refusals.load());
        let reason = |kind: &Kind| {
            let is_loading = catalog.state(*kind) == State::Loading;
            refusals
                .get(kind)
                .cloned()
                .or_else(|| is_loading.then(|| format!("waiting for the first list of {}", kind.plural())))
        };
        Kind::VARIANTS.iter().filter_map(reason).collect()
    }

    pub(super) fn update<T>(&self, change: impl FnOnce(&mut Catalog) -> T) -> T {
        let mut catalog = Catalog::clone(&self.catalog.load());
        let result = change(&mut catalog);
        self.catalog.store(Arc::new(catalog));
        result
    }

    /// Adds or replaces `objects` in one update, and returns their ids.
    pub(super) fn insert_all(&self, objects: impl IntoIterator<Item = AnyObject>) -> Vec<Text> {
        self.update(|catalog| objects.into_iter().map(|object| catalog.insert(object)).collect())
    }

    pub(super) fn set_refusal(&self, kind: Kind, refusal: Option<String>) {
        let mut refusals = BTreeMap::clone(&self.refusals.load());
        refusals.remove(&kind);
        refusals.extend(refusal.map(|refusal| (kind, refusal)));
        self.refusals.store(Arc::new(refusals));
    }
}
