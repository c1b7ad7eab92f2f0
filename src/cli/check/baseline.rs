//! What the checked objects are judged against: their older selves, and the catalog once they are applied.

use std::path::PathBuf;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::catalog::{self, Catalog};
use crate::cli::report::note;
use crate::manifests::{self, FileError, Manifest};
use crate::model::{AnyObject, Kind};
use crate::text::{Listed, Quoted, Text};

/// An object's kind and its [`catalog::id`].
type Identity = (Kind, Text);

/// Names objects as the API server would.
pub struct Names {
    pub default_namespace: Option<Text>,
}

impl Names {
    /// The API server drops the namespace of a kind that has none.
    pub fn namespace(&self, object: &Manifest) -> Option<Text> {
        let written = object.namespace.as_ref().or(self.default_namespace.as_ref());
        written.filter(|_| object.known_kind.is_some_and(Kind::is_namespaced)).cloned()
    }

    fn identity(&self, object: &Manifest) -> Option<Identity> {
        let namespace = self.namespace(object).unwrap_or_default();
        Some((object.known_kind?, catalog::id(&namespace, object.name.as_ref()?)))
    }
}

/// The objects as they were before the change.
pub struct Base(HashMap<Identity, Manifest>);

impl Base {
    pub fn read(paths: &[PathBuf], names: &Names) -> Result<Self, FileError> {
        let read = manifests::read(paths);
        for problem in read.problems {
            // The change that mends a broken file must be able to pass.
            if problem.location.is_none() {
                return Err(problem);
            }
            note(format!("left out of --base: {problem}"));
        }
        let stored = read.objects.into_iter().filter(|object| object.storable().is_ok());
        let base = Self(stored.filter_map(|object| Some((names.identity(&object)?, object))).collect());
        if base.0.is_empty() && !paths.is_empty() {
            note("--base holds no object of a known kind, so everything is judged as new");
        }
        Ok(base)
    }

    pub fn before(&self, object: &Manifest, names: &Names) -> Option<&Manifest> {
        self.0.get(&names.identity(object)?)
    }

    /// The objects that `checked` no longer has, by kind and name.
    pub fn missing_from(&self, checked: &[Manifest], names: &Names) -> Vec<&Manifest> {
        let kept: HashSet<_> = checked.iter().filter_map(|object| names.identity(object)).collect();
        let mut missing = Vec::from_iter(self.0.iter().filter(|(identity, _)| !kept.contains(identity)));
        missing.sort_unstable_by_key(|(identity, _)| *identity);
        missing.into_iter().map(|(_, object)| object).collect()
    }
}

/// Makes `catalog` what it will be after the change. Rights stay as they were, or a change could vouch for itself.
pub fn apply(catalog: &mut Catalog, checked: &[Manifest], deleted: &[&Manifest], names: &Names) {
    if !catalog.exists() {
        return;
    }
    catalog.freeze_rights();
    for (kind, id) in deleted.iter().filter_map(|object| names.identity(object)) {
        catalog.remove(kind, &id);
    }
    let decoded: Vec<_> = checked
        .par_iter()
        .filter_map(|object| Some((names.identity(object)?, object, object.decode()?)))
        .collect();
    let mut seen: HashMap<Identity, &Manifest> = HashMap::default();
    let mut contested = Vec::new();
    for (identity, object, mut decoded) in decoded {
        if seen.insert(identity.clone(), object).is_some_and(|earlier| earlier.json != object.json) {
            contested.push(format!("{} {}", identity.0, Quoted(&identity.1)));
        }
        let namespace = names.namespace(object).unwrap_or_default();
        match &mut decoded {
            AnyObject::MonitorAccessPolicy(policy) => policy.metadata.namespace = namespace,
            AnyObject::MetricSource(source) => source.metadata.namespace = namespace,
            _ => {}
        }
        catalog.insert(decoded);
    }
    if !contested.is_empty() {
        note(format!(
            "defined more than once, so other objects see the last: {}",
            Listed::first(3, &contested)
        ));
    }
}
