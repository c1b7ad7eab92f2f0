//! A bound on the work that one review may take.

use std::cell::Cell;

/// The steps that are left. One step is worth about 10 ns.
///
/// Steps are counted instead of time, so that one object gets the same verdict on every machine and under any load.
#[derive(Debug)]
pub struct Budget {
    size: u64,
    left: Cell<Option<u64>>,
}

impl Budget {
    /// What judging one object may take: about a fifth of a second, which is a thousand times any real object.
    pub const REVIEW: u64 = 20_000_000;

    /// A budget of `steps`.
    ///
    /// One that is smaller than [`Self::REVIEW`] is a trial. If a trial runs out, its caller must start again.
    pub fn of(steps: u64) -> Self {
        Self { size: steps, left: Cell::new(Some(steps)) }
    }

    /// Takes `steps`, and returns true if they were there. After a `false`, results are incomplete.
    #[must_use]
    pub fn spend(&self, steps: impl TryInto<u64>) -> bool {
        self.left.set(self.left.get().and_then(|left| left.checked_sub(steps.try_into().ok()?)));
        !self.is_exhausted()
    }

    /// Returns true if some work was left undone.
    pub fn is_exhausted(&self) -> bool {
        self.left.get().is_none()
    }

    /// Records that some work was left undone.
    pub(crate) fn exhaust(&self) {
        self.left.set(None);
    }

    /// Runs `work` on a separate budget of `steps`, so that its cost cannot use this one up.
    ///
    /// A trial shares its own steps instead, because it must stay short.
    pub(crate) fn aside<T>(&self, steps: u64, work: impl FnOnce(&Self) -> T) -> T {
        if self.size < Self::REVIEW { work(self) } else { work(&Self::of(steps)) }
    }

    /// Runs `work` on at most `steps` of this budget. If those run out, this budget is exhausted too.
    pub(crate) fn portion<T>(&self, steps: u64, work: impl FnOnce(&Self) -> T) -> T {
        let given = self.left.get().unwrap_or_default().min(steps);
        let portion = Self { size: self.size, left: Cell::new(Some(given)) };
        let result = work(&portion);
        let _ = self.spend(portion.left.get().map_or(u64::MAX, |left| given - left));
        result
    }
}

/// The steps that it takes to hash, compare or copy each of `texts` once. Any of them can be megabytes long.
pub fn weight(texts: impl IntoIterator<Item: AsRef<str>>) -> usize {
    const BYTES_PER_STEP: usize = 64;
    texts.into_iter().map(|text| 1 + text.as_ref().len() / BYTES_PER_STEP).sum()
}
