//! The objects that exist apart from the files that are compared.

use foldhash::HashMap;
use rayon::prelude::*;

use crate::catalog::{Catalog, State};
use crate::model::{AnyObject, Kind, ObjectRef};

/// What `--catalog` or `--cluster` gives. Both trees are laid over it.
#[derive(Default)]
pub(crate) struct Surroundings {
    pub catalog: Catalog,
    /// The JSON of each object in the cluster. The webhook would judge a write to one of them as an update.
    stored: HashMap<ObjectRef, String>,
}

impl From<Catalog> for Surroundings {
    fn from(catalog: Catalog) -> Self {
        Self { catalog, stored: HashMap::default() }
    }
}

impl Surroundings {
    /// Takes the JSON of every object of each kind in a cluster. `None` means that the CRD is not installed.
    pub(crate) fn of_cluster(kinds: Vec<(Kind, Option<Vec<String>>)>) -> Self {
        let mut this = Self::from(Catalog::of_files());
        for (kind, texts) in kinds {
            let Some(texts) = texts else {
                this.catalog.set_state(kind, State::Absent);
                continue;
            };
            let objects: Vec<_> = texts.par_iter().map(|json| AnyObject::parse(kind, json)).collect();
            for (object, json) in objects.into_iter().zip(texts) {
                this.stored.insert(ObjectRef { kind, id: this.catalog.insert(object) }, json);
            }
        }
        this
    }

    /// The JSON of `object`, if it was read from a cluster.
    pub(crate) fn stored(&self, object: &ObjectRef) -> Option<&str> {
        self.stored.get(object).map(String::as_str)
    }
}
