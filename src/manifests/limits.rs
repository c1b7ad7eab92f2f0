//! The reader's limits. Each is far above what real files need.

use std::sync::atomic::{AtomicUsize, Ordering};

/// The size of a file, as UTF-8.
pub const FILE_BYTES: usize = 64 << 20;
/// The keys and values in one object. Each item of a `List` is an object of its own.
pub const NODES: usize = 5_000_000;
/// The keys and values in all the items of a `List`. This limits the memory that one document can take.
pub const LIST_NODES: usize = 20_000_000;
/// How deep collections can be nested, also through aliases. `serde_json` reads no more than 127 levels.
pub const DEPTH: usize = 100;
/// After this many unreadable documents, the rest of a file is not read.
pub const ERRORS: usize = 20;

const ALIAS_RATIO: usize = 100;
const ALIAS_BYTES: usize = 16 << 20;

/// How many more bytes the aliases of one file may expand to.
pub struct AliasBudget(AtomicUsize);

impl AliasBudget {
    pub fn for_file(size: usize) -> Self {
        Self(size.saturating_mul(ALIAS_RATIO).min(ALIAS_BYTES).into())
    }

    pub fn spend(&self, bytes: usize) -> Result<(), String> {
        let spent = self.0.try_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(bytes));
        spent.map(drop).map_err(|_| {
            let mebibytes = ALIAS_BYTES >> 20;
            format!("aliases expand past the limit of {ALIAS_RATIO} times the file's size or {mebibytes} MiB")
        })
    }
}
