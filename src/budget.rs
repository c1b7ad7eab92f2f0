//! A bound on the work that one review may take.

use std::cell::Cell;

/// Steps left, each worth about 10 ns. Counting them instead of reading a clock gives one object the same
/// verdict on every machine and under any load.
#[derive(Debug)]
pub struct Budget(Cell<Option<u64>>);

impl Budget {
    /// What judging one object may take: about a fifth of a second, and a thousand times any real object.
    pub const REVIEW: u64 = 20_000_000;

    /// A budget of `steps`.
    pub fn of(steps: u64) -> Self {
        Self(Cell::new(Some(steps)))
    }

    /// Takes `steps`, and says whether they were there. After a `false`, results are incomplete.
    #[must_use]
    pub fn spend(&self, steps: impl TryInto<u64>) -> bool {
        self.0.set(self.0.get().and_then(|left| left.checked_sub(steps.try_into().ok()?)));
        !self.is_exhausted()
    }

    /// Whether some work was left undone.
    pub fn is_exhausted(&self) -> bool {
        self.0.get().is_none()
    }
}

/// The steps that it takes to hash, compare or copy each of `texts` once. Any of them can be megabytes long.
pub fn weight(texts: impl IntoIterator<Item: AsRef<str>>) -> usize {
    texts.into_iter().map(|text| 1 + text.as_ref().len() / 64).sum()
}
