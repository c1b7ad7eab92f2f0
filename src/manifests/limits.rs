//! The reader's limits, each far above anything real.

/// The size of a file, as UTF-8.
pub const FILE_BYTES: usize = 64 << 20;
/// Keys and values in one document.
pub const NODES: usize = 5_000_000;
/// Collections inside one another, through aliases too. `serde_json` reads no more than 127.
pub const DEPTH: usize = 100;
/// Unreadable documents after which a file is given up.
pub const PROBLEMS: usize = 20;

const ALIAS_RATIO: usize = 100;
const ALIAS_BYTES: usize = 16 << 20;

/// How many more bytes the aliases of one file may stand for.
pub struct AliasBudget(usize);

impl AliasBudget {
    pub fn for_file(size: usize) -> Self {
        Self(size.saturating_mul(ALIAS_RATIO).min(ALIAS_BYTES))
    }

    pub fn spend(&mut self, bytes: usize) -> Result<(), String> {
        self.0 = self.0.checked_sub(bytes).ok_or_else(|| {
            let mebibytes = ALIAS_BYTES >> 20;
            format!("aliases expand past the limit of {ALIAS_RATIO} times the file's size or {mebibytes} MiB")
        })?;
        Ok(())
    }
}
