//! Manifests to a catalog.

use std::path::PathBuf;

use rayon::prelude::*;
use strum::VariantArray;

use super::{FileError, Manifest, PreflightCause, read};
use crate::catalog::Catalog;
use crate::model::{AnyObject, Kind};
use crate::text::Listed;

/// The catalog that `paths` hold. Of two objects with one name, the later stands.
///
/// Rules take a catalog as all there is, so anything left out of it by accident is an error.
pub fn load_catalog(paths: &[PathBuf]) -> Result<Catalog, FileError> {
    let mut catalog = Catalog::of_files();
    for path in paths {
        let objects = read(std::slice::from_ref(path)).complete()?;
        objects.iter().try_for_each(Manifest::storable)?;
        let decoded: Vec<AnyObject> = objects.par_iter().filter_map(Manifest::decode).collect();
        if decoded.is_empty() {
            let kinds = Listed::first(usize::MAX, Kind::VARIANTS);
            return Err(FileError::in_file(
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

impl Manifest {
    /// The object as the catalog holds it, if it is of such a kind.
    pub fn decode(&self) -> Option<AnyObject> {
        Some(AnyObject::parse(self.known_kind?, &self.json))
    }

    /// An error if no API server could be holding this object.
    pub fn storable(&self) -> Result<(), FileError> {
        self.preflight_errors().find(|(flaw, _)| flaw.sort == PreflightCause::Malformed).map_or(
            Ok(()),
            |(flaw, location)| {
                let message = format!("{}: {}", flaw.path, flaw.message);
                Err(FileError {
                    location: Some(Box::new(location)),
                    ..FileError::in_file(self.file(), message)
                })
            },
        )
    }
}
