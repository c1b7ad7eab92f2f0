//! Builds a catalog from manifest files.

use std::path::PathBuf;

use foldhash::HashMap;
use rayon::prelude::*;
use strum::VariantArray;

use super::{FileError, Manifest, read};
use crate::catalog::Catalog;
use crate::model::{AnyObject, Kind};
use crate::text::Listed;

/// The catalog that `paths` hold. An object in a later path replaces the one of the same name in an earlier path.
///
/// Rules assume that the catalog is complete, so anything that would be left out by accident is an error.
pub fn load_catalog(paths: &[PathBuf]) -> Result<Catalog, FileError> {
    let mut catalog = Catalog::of_files();
    for path in paths {
        let objects =
            read(std::slice::from_ref(path)).complete().map_err(FileError::without_exclude_advice)?;
        objects.iter().try_for_each(Manifest::storable)?;
        refuse_differing_copies(&objects)?;
        let decoded: Vec<AnyObject> = objects.par_iter().filter_map(Manifest::decode).collect();
        if decoded.is_empty() {
            let kinds = Listed::first(usize::MAX, Kind::VARIANTS);
            let message = format!("holds no object of these kinds: {kinds}");
            return Err(FileError::in_file(&path.display().to_string(), message));
        }
        for object in decoded {
            catalog.insert(object);
        }
    }
    Ok(catalog)
}

fn refuse_differing_copies(objects: &[Manifest]) -> Result<(), FileError> {
    let mut seen = HashMap::default();
    for (name, object) in objects.iter().filter_map(|object| Some((object.object_ref()?, object))) {
        if let Some(earlier) = seen.insert(name.clone(), object)
            && earlier.decode() != object.decode()
        {
            let place = earlier.place();
            return Err(object.error(format!(
                "{name} has a different copy at {place}, and a lookup could mean either; \
                 give a catalog that describes one cluster"
            )));
        }
    }
    Ok(())
}
