//! Manifests to a catalog.

use std::path::PathBuf;

use rayon::prelude::*;
use strum::VariantArray;

use super::{FlawSort, Object, Problem, read};
use crate::catalog::Catalog;
use crate::model::{AnyObject, Kind};
use crate::text::Listed;

/// The catalog that `paths` hold. Of two objects with one name, the later stands.
///
/// Rules take a catalog as all there is, so anything left out of it by accident is an error.
pub fn load_catalog(paths: &[PathBuf]) -> Result<Catalog, Problem> {
    let mut catalog = Catalog::of_files();
    for path in paths {
        let objects = read(std::slice::from_ref(path)).complete()?;
        objects.iter().try_for_each(Object::storable)?;
        let decoded: Vec<AnyObject> = objects.par_iter().filter_map(Object::decode).collect();
        if decoded.is_empty() {
            let kinds = Listed::first(usize::MAX, Kind::VARIANTS);
            return Err(Problem::in_file(
                &path.display().to_string(),
                format!("holds no object of these kinds: {kinds}"),
            ));
        }
        for object in decoded {
            catalog.insert(object);
        }
    }
    Ok(catalog)
}

impl Object {
    /// The object as the catalog holds it, if it is of such a kind.
    pub fn decode(&self) -> Option<AnyObject> {
        Some(AnyObject::parse(self.known_kind?, &self.json))
    }

    /// An error if no API server could be holding this object.
    pub fn storable(&self) -> Result<(), Problem> {
        self.flaws().find(|(flaw, _)| flaw.sort == FlawSort::Malformed).map_or(Ok(()), |(flaw, location)| {
            let message = format!("{}: {}", flaw.path, flaw.message);
            Err(Problem { location: Some(Box::new(location)), ..Problem::in_file(self.file(), message) })
        })
    }
}
