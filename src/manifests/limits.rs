//! The reader's limits. Each is far above what real files need.

use std::sync::atomic::{AtomicUsize, Ordering};

/// The size of a file, as UTF-8.
pub(super) const FILE_BYTES: usize = 64 << 20;
/// The keys and values in one object. Each item of a `List` is an object of its own.
const NODES: usize = 5_000_000 / SCALE;
/// The keys and values in all the items of a `List`. This limits the memory that one document can take.
const LIST_NODES: usize = 20_000_000 / SCALE;
/// Unit tests use smaller limits, because a debug build needs a minute to parse that many values.
const SCALE: usize = if cfg!(test) { 1000 } else { 1 };
/// How deep collections can be nested, also through aliases. `serde_json` reads no more than 127 levels.
pub(super) const DEPTH: usize = 100;
/// After this many unreadable documents, the rest of a file is not read.
pub(super) const ERRORS: usize = 20;

const ALIAS_RATIO: usize = 100;
const ALIAS_BYTES: usize = 16 << 20;

/// Counts the keys and values of one document.
#[derive(Default)]
pub(super) struct NodeCount {
    in_document: usize,
    in_object: usize,
}

impl NodeCount {
    pub(super) fn start_item(&mut self) {
        self.in_object = 0;
    }

    pub(super) fn add(&mut self) -> Result<(), String> {
        self.in_document += 1;
        self.in_object += 1;
        if self.in_object > NODES {
            Err(format!("this object has more than the limit of {NODES} keys and values"))
        } else if self.in_document > LIST_NODES {
            Err(format!("this list has more than the limit of {LIST_NODES} keys and values; split it"))
        } else {
            Ok(())
        }
    }
}

/// How many more bytes the aliases of one file may expand to.
pub(super) struct AliasBudget(AtomicUsize);

impl AliasBudget {
    pub(super) fn for_file(size: usize) -> Self {
        Self(size.saturating_mul(ALIAS_RATIO).min(ALIAS_BYTES).into())
    }

    pub(super) fn spend(&self, bytes: usize) -> Result<(), String> {
        let spent = self.0.try_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(bytes));
        spent.map(drop).map_err(|_| {
            let mebibytes = ALIAS_BYTES >> 20;
            format!("aliases expand past the limit of {ALIAS_RATIO} times the file's size or {mebibytes} MiB")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifests::read_text;

    #[test]
    fn each_item_of_a_list_has_its_own_limit() {
        let error = |key: &str, items: usize, values: usize| {
            let item = format!("- {{kind: K, v: [{}]}}\n", "a,".repeat(values));
            let text = format!("{key}:\n{}kind: KList\n", item.repeat(items));
            read_text("export.yaml", &text).complete().err().map(|error| error.message)
        };
        assert_eq!(error("items", 4, NODES / 2), None);
        assert!(error("rules", 4, NODES / 2).unwrap().starts_with("this object has more"));
        assert!(error("items", 1, NODES).unwrap().starts_with("this object has more"));
        assert!(error("items", 2 * LIST_NODES / NODES, NODES / 2).unwrap().starts_with("this list has more"));
    }
}
