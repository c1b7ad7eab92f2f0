//! Remarks on the run itself. They go to standard error, whatever the format.

use std::io::Write;

use strum::VariantArray;

use super::disarm;
use crate::catalog::{Catalog, State};
use crate::model::Kind;
use crate::text::Listed;

pub fn note(message: &str) {
    // With standard error closed there is nobody to tell.
    let _ = writeln!(anstream::stderr(), "note: {}", disarm(message));
}

/// Says, in one line, which families of rules cannot run. `rights` is what those on rights lack, if anything.
pub fn note_skipped_rules(catalog: &Catalog, rights: Option<&str>) {
    let absent = Vec::from_iter(Kind::VARIANTS.iter().filter(|kind| catalog.state(**kind) == State::Absent));
    let lookups = match absent.len() {
        0 => None,
        _ if !catalog.exists() => {
            Some("the rules that look up other objects (give --catalog or --cluster)".to_owned())
        }
        _ => Some(format!(
            "the rules that look up {} (no such CRD is installed)",
            Listed::first(usize::MAX, &absent)
        )),
    };
    let rights = rights.map(|flags| format!("the rules on the requester's rights (give {flags})"));
    let skipped = Vec::from_iter(lookups.into_iter().chain(rights));
    if !skipped.is_empty() {
        note(&format!("running without {}", skipped.join(" and ")));
    }
}
