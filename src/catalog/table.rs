//! The objects of one kind, found by name or through an index.

use std::hash::BuildHasher;
use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use foldhash::quality::RandomState;
use imbl::shared_ptr::DefaultSharedPtr;
use imbl::{GenericHashMap, OrdMap};
use itertools::Itertools;

use super::Indexed;
use super::key::Key;
use super::policies::PolicyIndexes;
use crate::model::{Metadata, Object, id};
use crate::text::{Dictionary, Text};

/// An entry of the index takes about 40 bytes, and an object can have 170,000 keys. So an object with more keys
/// than this is filed once, under [`WIDE`], and keeps its own sorted list of 8 bytes a key.
const MOST_FILED_KEYS: usize = 32;
const WIDE: u64 = 0;

/// The objects of one kind. A clone shares them, and changing it copies only a few nodes.
#[derive(Clone, Debug, Default)]
pub struct Table<S: Indexed> {
    by_id: GenericHashMap<Text, Arc<Row<S>>, foldhash::fast::RandomState, DefaultSharedPtr>,
    by_key: OrdMap<Position, Arc<Row<S>>>,
    /// It has a random seed, so nobody can write two keys with the same hash on purpose.
    hasher: RandomState,
    next_serial: u64,
    derived: Arc<Derived>,
}

/// What is worked out from all the objects on its first use, and forgotten when one of them changes.
#[derive(Debug, Default)]
struct Derived {
    names: OnceLock<Dictionary>,
    policies: PolicyIndexes,
}

#[derive(Debug)]
struct Row<S> {
    object: Object<S>,
    /// The hashes of its keys, sorted.
    keys: Box<[u64]>,
    order: u64,
}

/// The hash of a key, then a [`Row::order`]. So the objects under one key are one range, sorted by rank.
type Position = (u64, u64);

/// Makes each object's place among those of its rank unique. Objects that were added earlier come first.
const SERIAL_BITS: u32 = 48;

fn order(rank: u16, serial: u64) -> u64 {
    u64::from(rank) << SERIAL_BITS | serial & ((1 << SERIAL_BITS) - 1)
}

impl<S> Row<S> {
    fn positions(&self) -> impl Iterator<Item = Position> {
        let filed = if self.keys.len() > MOST_FILED_KEYS { &[WIDE] } else { &*self.keys };
        filed.iter().map(|key| (*key, self.order))
    }
}

/// Collects the keys that one object is found by.
pub struct Keys<'a> {
    hasher: &'a RandomState,
    hashes: Vec<u64>,
}

impl Keys<'_> {
    pub(super) fn add(&mut self, key: Key<'_>) {
        self.hashes.push(hash(self.hasher, key));
    }
}

fn hash(hasher: &RandomState, key: Key<'_>) -> u64 {
    hasher.hash_one(key).max(WIDE + 1)
}

impl<S: Indexed> Table<S> {
    /// The object with this [`id`].
    pub fn get(&self, id: &str) -> Option<&Object<S>> {
        self.by_id.get(id).map(|row| &row.object)
    }

    /// Every object, in no fixed order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Object<S>> {
        self.by_id.values().map(|row| &row.object)
    }

    /// Every object, by namespace and name.
    pub fn sorted(&self) -> Vec<&Object<S>> {
        let mut objects = Vec::from_iter(self.iter());
        objects.sort_unstable_by_key(|object| (&object.metadata.namespace, &object.metadata.name));
        objects
    }

    /// The objects' names, to suggest from.
    pub fn names(&self) -> &Dictionary {
        self.derived.names.get_or_init(|| self.iter().map(Object::name).collect())
    }

    /// The indexes that only a table of policies builds.
    pub(super) fn policy_indexes(&self) -> &PolicyIndexes {
        &self.derived.policies
    }

    /// The objects that have `key`, from the lowest rank up.
    ///
    /// Keys are compared by a hash of 64 bits. A caller that grants something by the result must look at each object.
    pub(super) fn under(&self, key: Key<'_>) -> impl Iterator<Item = &Object<S>> + use<'_, S> {
        self.under_within(key, 0..=u16::MAX)
    }

    /// Like [`Self::under`], but only for these ranks.
    pub(super) fn under_within(
        &self,
        key: Key<'_>,
        ranks: RangeInclusive<u16>,
    ) -> impl Iterator<Item = &Object<S>> + use<'_, S> {
        let (key, first, last) =
            (hash(&self.hasher, key), order(*ranks.start(), 0), order(*ranks.end(), u64::MAX));
        let filed_under = |key| {
            let from_first = self.by_key.range((key, first)..);
            from_first.take_while(move |(position, _)| **position <= (key, last)).map(|(_, row)| row)
        };
        let wide = filed_under(WIDE).filter(move |row| row.keys.binary_search(&key).is_ok());
        filed_under(key).merge_by(wide, |left, right| left.order <= right.order).map(|row| &row.object)
    }

    /// Adds `object`, or replaces the one of its name, and returns its [`id`].
    pub(crate) fn insert(&mut self, mut object: Object<S>) -> Text {
        let Metadata { name, namespace, labels, .. } = &mut object.metadata;
        if !S::KIND.is_namespaced() {
            namespace.clear();
        }
        let id = id(namespace, name);
        if let Some(labels) =
            labels.as_mut().filter(|labels| !labels.iter().all(|(key, _)| S::keeps_label(key)))
        {
            let kept = labels.iter().filter(|(key, _)| S::keeps_label(key));
            *labels = kept.map(|(key, value)| (key.clone(), value.clone())).collect();
        }
        // Keeping the old copy of an unchanged object is what keeps memory flat when everything is listed again.
        if S::HAS_OLD_SPELLINGS || self.get(&id) != Some(&object) {
            self.remove(&id);
            let row = Arc::new(self.row(object));
            for position in row.positions() {
                self.by_key.insert(position, Arc::clone(&row));
            }
            self.by_id.insert(id.clone(), row);
            self.forget_derived();
        }
        id
    }

    fn row(&mut self, object: Object<S>) -> Row<S> {
        let mut keys = Keys { hasher: &self.hasher, hashes: Vec::new() };
        S::add_keys(&object, &mut keys);
        keys.hashes.sort_unstable();
        keys.hashes.dedup();
        self.next_serial += 1;
        Row { keys: keys.hashes.into(), order: order(S::rank(&object), self.next_serial), object }
    }

    fn forget_derived(&mut self) {
        match Arc::get_mut(&mut self.derived) {
            Some(derived) => *derived = Derived::default(),
            None => self.derived = Arc::default(),
        }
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
        if let Some(row) = self.by_id.remove(id) {
            for position in row.positions() {
                self.by_key.remove(&position);
            }
            self.forget_derived();
        }
    }
}
