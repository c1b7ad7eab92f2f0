use std::sync::{Arc, OnceLock};

use imbl::shared_ptr::DefaultSharedPtr;
use imbl::{GenericHashMap, OrdMap};

use super::Indexed;
use crate::model::{JudgedKind, Metadata, Object, id};
use crate::text::{Dictionary, Text};

/// The objects of one kind. A clone shares them, and changing it copies only a few nodes.
#[derive(Clone, Debug, Default)]
pub struct Table<S: Indexed> {
    by_id: GenericHashMap<Text, Arc<Object<S>>, foldhash::fast::RandomState, DefaultSharedPtr>,
    /// Sorted by index key and then id, so that one key's objects are one range.
    by_key: OrdMap<(Text, Text), Arc<Object<S>>>,
    names: Arc<OnceLock<Dictionary>>,
}

impl<S: Indexed> Table<S> {
    /// The object with this [`id`].
    pub fn get(&self, id: &str) -> Option<&Object<S>> {
        self.by_id.get(id).map(Arc::as_ref)
    }

    /// Every object, in no fixed order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Object<S>> {
        self.by_id.values().map(Arc::as_ref)
    }

    /// Every object, by namespace and name.
    pub fn sorted(&self) -> Vec<&Object<S>> {
        let mut objects = Vec::from_iter(self.iter());
        objects.sort_unstable_by_key(|object| (&object.metadata.namespace, &object.metadata.name));
        objects
    }

    /// The objects' names, to suggest from.
    pub fn names(&self) -> &Dictionary {
        self.names.get_or_init(|| self.iter().map(Object::name).collect())
    }

    /// The objects with an index key that is `key`, by id.
    pub(super) fn under(&self, key: Text) -> impl Iterator<Item = &Object<S>> + use<'_, S> {
        self.scan(key, |found, key| found == key)
    }

    /// The objects with an index key that starts with `prefix`.
    pub(super) fn under_prefix(&self, prefix: Text) -> impl Iterator<Item = &Object<S>> + use<'_, S> {
        self.scan(prefix, |found, prefix| found.starts_with(prefix))
    }

    fn scan(
        &self,
        start: Text,
        fits: fn(&str, &str) -> bool,
    ) -> impl Iterator<Item = &Object<S>> + use<'_, S> {
        let range = self.by_key.range((start.clone(), Text::default())..);
        range.take_while(move |((key, _), _)| fits(key, &start)).map(|(_, object)| object.as_ref())
    }

    pub(super) fn insert(&mut self, mut object: Object<S>) -> Text {
        let Metadata { name, namespace, labels, .. } = &mut object.metadata;
        if !S::KIND.is_namespaced() {
            namespace.clear();
        }
        let id = id(namespace, name);
        if let Some(labels) = labels {
            let kept = labels.iter().filter(|(key, _)| S::keeps_label(key));
            *labels = kept.map(|(key, value)| (key.clone(), value.clone())).collect();
        }
        // Keeping the old copy of an unchanged object is what keeps memory flat through a re-list. Judged
        // kinds are replaced regardless: their spelling, which equality ignores, matters to the audit.
        if JudgedKind::of(S::KIND).is_some_and(|kind| kind.registration().is_mutated)
            || self.get(&id) != Some(&object)
        {
            self.remove(&id);
            let object = Arc::new(object);
            for key in S::index_keys(&object) {
                self.by_key.insert((key, id.clone()), Arc::clone(&object));
            }
            self.by_id.insert(id.clone(), object);
            self.names = Arc::default();
        }
        id
    }
}

/// What can be done to a [`Table`] without knowing its kind.
pub(super) trait AnyTable {
    fn size(&self) -> usize;
    fn ids(&self) -> Vec<Text>;
    fn remove(&mut self, id: &str);
}

impl<S: Indexed> AnyTable for Table<S> {
    fn size(&self) -> usize {
        self.by_id.len()
    }

    fn ids(&self) -> Vec<Text> {
        self.by_id.keys().cloned().collect()
    }

    fn remove(&mut self, id: &str) {
        if let Some((id, object)) = self.by_id.remove_with_key(id) {
            for key in S::index_keys(&object) {
                self.by_key.remove(&(key, id.clone()));
            }
            self.names = Arc::default();
        }
    }
}
